//! Shows a job as it is followed: its progress on standard error, and its rows in the output.

use std::io;
use std::ops::ControlFlow::{Break, Continue};

use plymill_client::follow::{self, RowsWanted};
use plymill_client::{Client, Error};
use plymill_job_api::{Job, JobSelector, JobState, words};

use crate::exit::{Exit, note};
use crate::output::{Output, Writer};
use crate::progress::Progress;

/// Shows progress until the job has ended, and then its summary.
pub(crate) async fn watch(client: &Client, job: &Job) -> Result<(), Exit> {
    conclude(client, &wait(client, job).await?)
}

/// Shows progress until the job has ended, and gives the job as it is then.
pub(crate) async fn wait(client: &Client, job: &Job) -> Result<Job, Error> {
    until_ended(client, job, Progress::start(job, client.kinds())).await
}

/// Which of a job's rows a command is to write.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Rows {
    /// Those up to the first that is not ready.
    Ready,
    /// Those that it has once it has ended.
    Finished,
    /// One for each record of the input. If the job fails, no output file appears.
    All,
    /// The same, but the job is left as soon as `--first` has its rows.
    Chosen,
}

/// Writes the job's rows as they become ready, and then its summary.
pub(crate) async fn rows(client: &Client, job: &Job, output: Output, rows: Rows) -> Result<(), Exit> {
    let progress = Progress::start(job, client.kinds());
    let written = write_rows(client, job, output, rows, progress.clone());
    let (output, job) = match rows {
        Rows::Ready => {
            drop(progress);
            (written.await?, job.clone())
        }
        Rows::Finished | Rows::All => tokio::try_join!(written, until_ended(client, job, progress))?,
        Rows::Chosen => tokio::select! {
            output = written => (output?, client.job(JobSelector::Id(job.id)).await?),
            Err(error) = until_ended(client, job, progress) => return Err(error.into()),
        },
    };
    if matches!(rows, Rows::All | Rows::Chosen) && job.state == JobState::Failed && output.draft.is_some() {
        note(format_args!(
            "The output file is not written, as it would lack rows. `plymill job results {}` gives those that there are.",
            job.id
        ));
        return conclude(client, &job);
    }
    let flagged = output.finish().map_err(Exit::of_output)?;
    conclude(client, &job)?;
    if flagged { Err(Exit::Flagged) } else { Ok(()) }
}

async fn until_ended(client: &Client, job: &Job, mut progress: Progress) -> Result<Job, Error> {
    follow::until_ended(client, job.id, |job| progress.show(job)).await
}

async fn write_rows(
    client: &Client,
    job: &Job,
    output: Output,
    rows: Rows,
    progress: Progress,
) -> Result<Output, Error> {
    let wait = rows != Rows::Ready;
    let writer = match output.writer {
        Writer::Solved(writer) => {
            let wanted = RowsWanted { wait, trees: writer.wants_trees() };
            let mut lender = Lender::new(writer, progress);
            let write = async |batch| lender.lend(|writer| writer.write(batch)).await;
            follow::rows(client, job.id, wanted, write).await?;
            Writer::Solved(lender.take())
        }
        Writer::Mined(writer) => {
            let mut lender = Lender::new(writer, progress);
            let write = async |batch| {
                let is_full = lender.lend(|writer| writer.write(batch).map(|()| writer.is_full())).await?;
                Ok(if is_full && rows == Rows::Chosen { Break(()) } else { Continue(()) })
            };
            follow::finds(client, job.id, wait, write).await?;
            Writer::Mined(lender.take())
        }
        Writer::Problems(writer) => {
            let mut lender = Lender::new(writer, progress);
            let write = async |batch| lender.lend(|writer| writer.write(batch)).await;
            follow::problem_rows(client, job.id, wait, write).await?;
            Writer::Problems(lender.take())
        }
    };
    Ok(Output { writer, ..output })
}

/// Has another thread make each write, since a slow reader of the output must not stall the search, or Ctrl-C.
struct Lender<W> {
    writer: Option<W>,
    progress: Progress,
}

impl<W: Send + 'static> Lender<W> {
    fn new(writer: W, progress: Progress) -> Self {
        Self { writer: Some(writer), progress }
    }

    async fn lend<T: Send + 'static>(
        &mut self,
        write: impl FnOnce(&mut W) -> io::Result<T> + Send + 'static,
    ) -> Result<T, Error> {
        let (mut writer, progress) = (self.take(), self.progress.clone());
        let written = tokio::task::spawn_blocking(move || (progress.aside(|| write(&mut writer)), writer));
        let (outcome, writer) = written.await?;
        self.writer = Some(writer);
        outcome.map_err(Error::Output)
    }

    fn take(&mut self) -> W {
        self.writer.take().expect("each write gives the writer back")
    }
}

fn conclude(client: &Client, job: &Job) -> Result<(), Exit> {
    note(words::line(client.kinds(), job));
    Ok(follow::fail_if_unsuccessful(job)?)
}
