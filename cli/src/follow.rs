//! Shows a job as it is followed: its progress on standard error, and its rows in the output.

use plymill_client::follow::{self, RowsWanted};
use plymill_client::{Client, Error};
use plymill_job_api::{Job, words};

use crate::exit::{Exit, note};
use crate::output::Output;
use crate::progress::Progress;

/// Shows progress until the job has ended, and then its summary.
pub(crate) async fn watch(client: &Client, job: &Job) -> Result<(), Exit> {
    conclude(client, &wait(client, job).await?)
}

/// Shows progress until the job has ended, and gives the job as it is then.
pub(crate) async fn wait(client: &Client, job: &Job) -> Result<Job, Error> {
    until_ended(client, job, Progress::start(job)).await
}

/// Writes the job's rows as they become ready, and then its summary.
/// Without `wait`, stops at the first row that is not ready.
pub(crate) async fn rows(client: &Client, job: &Job, output: Output, wait: bool) -> Result<(), Exit> {
    let progress = Progress::start(job);
    let written = write_rows(client, job, output, wait, progress.clone());
    let (output, job) = if wait {
        tokio::try_join!(written, until_ended(client, job, progress))?
    } else {
        drop(progress);
        (written.await?, job.clone())
    };
    let flagged = output.finish().map_err(Exit::of_output)?;
    conclude(client, &job)?;
    if flagged { Err(Exit::Flagged) } else { Ok(()) }
}

async fn until_ended(client: &Client, job: &Job, progress: Progress) -> Result<Job, Error> {
    follow::until_ended(client, job.id, |job| progress.show(job)).await
}

async fn write_rows(
    client: &Client,
    job: &Job,
    output: Output,
    wait: bool,
    progress: Progress,
) -> Result<Output, Error> {
    let wanted = RowsWanted { wait, trees: output.wants_trees() };
    let mut output = Some(output);
    let write = async |batch| {
        // A slow reader of the output must not stall the search, or Ctrl-C.
        let mut lent = output.take().expect("each write gives the output back");
        let progress = progress.clone();
        let written =
            tokio::task::spawn_blocking(move || progress.aside(|| lent.write(batch)).map(|()| lent));
        output = Some(written.await?.map_err(Error::Output)?);
        Ok(())
    };
    follow::rows(client, job.id, wanted, write).await?;
    Ok(output.expect("each write gives the output back"))
}

fn conclude(client: &Client, job: &Job) -> Result<(), Exit> {
    note(words::line(client.kinds(), job));
    Ok(follow::fail_if_unsuccessful(job)?)
}
