//! `plymill job resume`

use plymill_client::{Client, Inputs, RowJob};
use plymill_job_api::{Job, JobState};

use super::confirm;
use crate::exit::{Exit, note};
use crate::flags::Resources;
use crate::follow::{self, Rows};
use crate::notices;
use crate::output::JobOutputArgs;

pub(super) async fn resume(
    client: &Client,
    job: Job,
    output: &JobOutputArgs,
    resources: &Resources,
) -> Result<(), Exit> {
    let served = client.is_remote();
    if !served && !job.has_ended() {
        resources.require(&job.spec)?;
    }
    let writes_rows = output.asks_for_output() || (!served && RowJob::of(&job.spec).is_some());
    let output = writes_rows.then(|| output.open(&job)).transpose()?;
    let rest = if job.sealed || job.has_ended() { None } else { rest_of_input(client, &job).await? };
    let job = client.resume(job.id).await?;
    let upload = async {
        match rest {
            Some(inputs) => inputs.upload(client, &job).await.map_err(Exit::from),
            None => Ok(()),
        }
    };
    match output {
        Some(output) => tokio::try_join!(upload, follow::rows(client, &job, output, Rows::All)).map(drop),
        None if !served => follow::watch(client, &job).await,
        None => upload.await.and_then(|()| confirm(job)),
    }
}

/// For a job that is not sealed. `None` if it is to go on without.
async fn rest_of_input(client: &Client, job: &Job) -> Result<Option<Inputs>, Exit> {
    let id = job.id;
    let arrived = format!("job {id} has only {} of its input", notices::arrived(job));
    match job.origin.as_deref().map(|origin| Inputs::reopen(origin, &job.spec)) {
        Some(Ok(inputs)) => Ok(Some(inputs)),
        // The command that began it may still be sending.
        Some(Err(_)) if client.is_remote() && job.state == JobState::Paused => Ok(None),
        Some(Err(cause)) => Err(Exit::Usage(format!(
            "{arrived}, and the rest cannot be read from its files: {cause}. Resume it where they are unchanged, \
             or else end it with `job cancel {id}`, take its finished rows with `job results {id}`, and submit the files again"
        ))),
        None if client.is_remote() => {
            note(format_args!(
                "note: so far {arrived}. If its command has ended, cancel it and submit the input again."
            ));
            Ok(None)
        }
        None => {
            note(format_args!(
                "note: {arrived}, and the rest cannot be read again. Submit that as a new job."
            ));
            client.cut_off(id).await?;
            Ok(None)
        }
    }
}
