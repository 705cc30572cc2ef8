//! Starts a job of puzzles, and sees to it if the command ends early.

use std::cell::Cell;
use std::time::Duration;

use clap::{Args, ValueEnum};
use plymill_proto::v1::{self, job_spec};

use crate::cluster::{Client, Cluster, JobFlags};
use crate::exit::{Exit, note, print};
use crate::upload::Inputs;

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
        spec: v1::SolveSpec,
        inputs: Inputs,
        follow: impl AsyncFnOnce(&Client, &v1::Job) -> Result<T, Exit>,
    ) -> Result<Option<T>, Exit> {
        let JobFlags { location, detach, resources, .. } = &self.job;
        let mut cluster = Cluster::open(location)?;
        let (created, sealed) = (Cell::new(None), Cell::new(false));
        let submit = async |client: &Client| {
            let job = self.create_job(client, spec, inputs.title.clone()).await?;
            created.set(Some(job.clone()));
            if location.server.is_some() {
                client.note_if_unattended(job.id).await?;
            }
            let upload = async { inputs.upload(client, job.id).await.map(|()| sealed.set(true)) };
            if *detach {
                return upload.await.and_then(|()| print(job.id)).map(|()| None);
            }
            tokio::try_join!(upload, follow(client, &job)).map(|((), followed)| Some(followed))
        };
        let outcome = cluster.run(Some(resources), submit).await;

        if let Some(job) = created.take() {
            let interrupted = matches!(outcome, Err(Exit::Interrupted));
            // Left unsealed, the job would wait for the rest of its input for ever.
            if !sealed.get()
                && let Ok(Ok(job)) = tokio::time::timeout(FAREWELL, cluster.client.seal(job.id, true)).await
                && interrupted
                && job.failure.is_some()
            {
                note(format_args!("Only the first {} records were submitted.", job.total));
            }
            if interrupted {
                location.explain_interruption(&job);
            }
        }
        cluster.close(outcome)
    }

    async fn create_job(
        &self,
        client: &Client,
        mut spec: v1::SolveSpec,
        title: String,
    ) -> Result<v1::Job, Exit> {
        spec.set_split(match self.split {
            Split::Auto => v1::Split::Auto,
            Split::Always => v1::Split::Always,
            Split::Never => v1::Split::Never,
        });
        let spec = Some(v1::JobSpec { kind: Some(job_spec::Kind::Solve(spec)) });
        let request =
            v1::CreateJobRequest { spec, ..self.job.request(uuid::Uuid::new_v4().to_string(), title) };
        client.call(request, async |mut jobs, request| jobs.create_job(request).await).await
    }
}
