//! A job of one item that answers one request, and is then deleted.

use std::time::Duration;

use plymill_job_api::{Chunk, Job, JobId, JobSelector, NewJob, Spec};
use plymill_proto::PRIORITIES;
use tonic::Status;

use crate::{Answer, Refusal, Visit, new_job};

const LONGEST_WAIT: Duration = Duration::from_secs(30);

/// `read` is given the job as it ended, or as it was when the wait ran out. Its kind knows it by its title and
/// priority, and has it deleted at a restart. There is no `input` for a kind whose jobs are whole from the start.
pub(crate) async fn run<T: Send + 'static>(
    visit: Visit,
    title: &str,
    spec: Spec,
    input: Option<Vec<u8>>,
    read: impl FnOnce(&Visit, Job) -> Answer<T> + Send + 'static,
) -> Answer<T> {
    let new = NewJob { priority: *PRIORITIES.end(), ..new_job(title, spec) };
    // In a task of its own, so that a browser that leaves does not leave the job behind.
    let task = tokio::spawn(async move {
        let id = visit.jobs().create(&visit.caller, new).await?.id;
        let answer = match wait(&visit, id, input).await {
            Ok(job) => {
                let reader = visit.clone();
                visit.read(move || read(&reader, job)).await
            }
            Err(refusal) => Err(refusal),
        };
        // It is refused if the job has ended.
        visit.jobs().cancel(&visit.caller, JobSelector::Id(id)).await.ok();
        visit.jobs().delete(&visit.caller, JobSelector::Id(id)).await?;
        answer
    });
    task.await.map_err(Refusal::internal)?
}

async fn wait(visit: &Visit, job: JobId, input: Option<Vec<u8>>) -> Answer<Job> {
    if let Some(input) = input {
        visit.jobs().append(&visit.caller, Chunk { job, number: 0, inputs: vec![input] }).await?;
        visit.jobs().seal(&visit.caller, job, false).await?;
    }
    let mut watched = visit.watch(job).await?;
    tokio::time::timeout(LONGEST_WAIT, watched.wait_for(Job::has_ended)).await.ok();
    Ok(watched.borrow().clone())
}

pub(crate) fn unanswered(job: Job) -> Refusal {
    Status::unavailable(job.failure.unwrap_or_else(|| "no worker has answered in time".into())).into()
}
