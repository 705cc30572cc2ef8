//! Follows a job: its progress to standard error, and its rows to the output.

use plymill_proto::v1::{self, JobState};

use crate::cluster::{Client, Jobs};
use crate::exit::{Exit, note};
use crate::output::Output;
use crate::progress::Progress;
use crate::summary;

/// Shows progress until the job has ended, and then its summary.
pub(crate) async fn watch(client: &Client, job: &v1::Job) -> Result<(), Exit> {
    let ended = wait(client, job).await?;
    conclude(&ended)
}

/// Shows progress until the job has ended, and gives the job as it is then.
pub(crate) async fn wait(client: &Client, job: &v1::Job) -> Result<v1::Job, Exit> {
    until_ended(client, job, Progress::start(job)).await
}

/// Writes the job's rows as they become ready, and then its summary.
/// Without `wait`, stops at the first row that is not ready.
pub(crate) async fn rows(client: &Client, job: &v1::Job, output: Output, wait: bool) -> Result<(), Exit> {
    let progress = Progress::start(job);
    let written = write_rows(client, job.id, output, wait, progress.clone());
    let (output, job) = if wait {
        tokio::try_join!(written, until_ended(client, job, progress))?
    } else {
        drop(progress);
        (written.await?, job.clone())
    };
    let flagged = output.finish().map_err(Exit::of_output)?;
    conclude(&job)?;
    if flagged { Err(Exit::Flagged) } else { Ok(()) }
}

async fn until_ended(client: &Client, job: &v1::Job, progress: Progress) -> Result<v1::Job, Exit> {
    let mut latest = job.clone();
    let open = async |mut jobs: Jobs, request| jobs.watch_job(request).await;
    let show = async |job: v1::Job, _: &mut _| {
        progress.show(&job);
        latest = job;
        Ok(())
    };
    client.stream(v1::JobSelector::id(job.id), open, show).await?;
    Ok(latest)
}

async fn write_rows(
    client: &Client,
    job: u64,
    output: Output,
    wait: bool,
    progress: Progress,
) -> Result<Output, Exit> {
    let request = v1::StreamRowsRequest { job, after: 0, no_wait: !wait, trees: output.wants_trees() };
    let mut output = Some(output);
    let open = async |mut jobs: Jobs, request| jobs.stream_rows(request).await;
    let write = async |batch: v1::RowBatch, request: &mut v1::StreamRowsRequest| {
        request.after = batch.rows.last().map_or(request.after, |row| row.index);
        // A slow reader of the output must not stall the search, or Ctrl-C.
        let (mut lent, progress) =
            (output.take().expect("each write gives the output back"), progress.clone());
        let written =
            tokio::task::spawn_blocking(move || progress.aside(|| lent.write(batch)).map(|()| lent));
        output = Some(written.await.map_err(Exit::failed)?.map_err(Exit::of_output)?);
        Ok(())
    };
    client.stream(request, open, write).await?;
    Ok(output.expect("each write gives the output back"))
}

fn conclude(job: &v1::Job) -> Result<(), Exit> {
    note(summary::line(job));
    fail_if_unsuccessful(job)
}

pub(crate) fn fail_if_unsuccessful(job: &v1::Job) -> Result<(), Exit> {
    match job.state() {
        JobState::Cancelled => Err(Exit::Failed(format!("job {} was cancelled", job.id))),
        JobState::Failed => Err(Exit::Failed(format!("job {} failed: {}", job.id, job.failure()))),
        JobState::Running | JobState::Paused | JobState::Done => Ok(()),
    }
}
