//! Starts a job of puzzles, and sees to it if the command ends early.

use std::cell::Cell;
use std::time::Duration;

use clap::{Args, ValueEnum};
use plymill_client::{Client, Inputs};
use plymill_job_api::Job;
use plymill_proto::v1;

use crate::exit::{Exit, note, print};
use crate::flags::JobFlags;
use crate::notices;
use crate::session::Session;

/// How long a command that is ending spends on telling the coordinator that its input is cut off.
const FAREWELL: Duration = Duration::from_secs(2);

/// The flags of every command that starts a job of puzzles.
#[derive(Args)]
pub(crate) struct Submission {
    /// When a puzzle is shared out by its first moves
    #[arg(long, ignore_case = true, default_value = "auto", help_heading = "Cluster")]
    split: Split,
    #[command(flatten)]
    pub job: JobFlags,
}

#[derive(Clone, Copy, ValueEnum)]
enum Split {
    /// When it is hard and threads are idle
    Auto,
    Always,
    Never,
}

impl Submission {
    /// Runs `follow` while the inputs are being sent. A detached job is not followed, and gives `None`.
    pub(crate) async fn run<T>(
        &self,
        mut spec: v1::SolveSpec,
        inputs: Inputs,
        follow: impl AsyncFnOnce(&Client, &Job) -> Result<T, Exit>,
    ) -> Result<Option<T>, Exit> {
        spec.set_split(match self.split {
            Split::Auto => v1::Split::Auto,
            Split::Always => v1::Split::Always,
            Split::Never => v1::Split::Never,
        });
        let JobFlags { cluster, detach, resources, .. } = &self.job;
        let location = cluster.location();
        let mut session = Session::open(&location, &cluster.setup())?;
        let created = Cell::new(None);
        let sealed = Cell::new(false);
        let submit = async |client: &Client| {
            let job = inputs.create_job(client, self.job.terms(), spec).await?;
            created.set(Some(job.clone()));
            client.check_for_worker(&job).await?;
            let upload =
                async { inputs.upload(client, job.id).await.map(|()| sealed.set(true)).map_err(Exit::from) };
            if *detach {
                return upload.await.and_then(|()| print(job.id)).map(|()| None);
            }
            tokio::try_join!(upload, follow(client, &job)).map(|((), followed)| Some(followed))
        };
        let outcome = session.run(Some(resources), submit).await;

        if let Some(job) = created.take() {
            let interrupted = matches!(outcome, Err(Exit::Interrupted));
            // Left unsealed, the job would wait for the rest of its input for ever.
            if !sealed.get()
                && let Ok(Ok(job)) = tokio::time::timeout(FAREWELL, session.client().seal(job.id, true)).await
                && interrupted
                && job.failure.is_some()
            {
                note(format_args!("Only the first {} records were submitted.", job.total));
            }
            if interrupted {
                notices::explain_interruption(&location, &job);
            }
        }
        session.close(outcome)
    }
}
