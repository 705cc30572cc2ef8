//! Starts a job that is filled from inputs, and sees to it if the command ends early.

use std::cell::Cell;
use std::time::Duration;

use clap::{Args, ValueEnum};
use plymill_client::{Client, Inputs, Location};
use plymill_job_api::{Job, JobSelector, Spec};
use plymill_proto::v1;
use tokio::time::timeout;

use crate::exit::{Exit, note, print};
use crate::flags::JobFlags;
use crate::follow::{self, Rows};
use crate::notices;
use crate::output::{Output, OutputArgs};
use crate::session::Session;

/// How long a command that ends early spends on the job that it leaves.
pub(crate) const FAREWELL: Duration = Duration::from_secs(2);

/// The flags of every command that starts a job of puzzles or problems.
#[derive(Args)]
pub(crate) struct Submission {
    /// When to share the search of one position among several threads
    #[arg(long, ignore_case = true, default_value = "auto", help_heading = "Cluster")]
    split: Split,
    #[command(flatten)]
    pub job: JobFlags,
}

#[derive(Clone, Copy, ValueEnum)]
enum Split {
    /// When it is hard and threads are idle
    Auto,
    /// For every position
    Always,
    /// For none
    Never,
}

impl Submission {
    /// Has the job work out what the output shows, and opens that.
    pub(crate) fn open_output(
        &self,
        output: &OutputArgs,
        spec: &mut v1::SolveSpec,
    ) -> Result<Option<Output>, Exit> {
        output.ask_in(spec, self.job.is_kept())?;
        self.job.open_output(output.asks_for_output(), || output.open_solved(spec.mate))
    }

    /// As [`JobFlags::write_rows`].
    pub(crate) async fn write_rows(
        &self,
        session: Session,
        spec: v1::SolveSpec,
        inputs: Inputs,
        output: Option<Output>,
    ) -> Result<(), Exit> {
        self.job.write_rows(session, self.spec(spec), inputs, output, Rows::All).await
    }

    /// As [`JobFlags::run`].
    pub(crate) async fn run<T>(
        &self,
        session: Session,
        spec: v1::SolveSpec,
        inputs: Inputs,
        follow: impl AsyncFnOnce(&Client, &Job) -> Result<T, Exit>,
    ) -> Result<Option<T>, Exit> {
        self.job.run(session, self.spec(spec), inputs, follow).await
    }

    fn spec(&self, settings: v1::SolveSpec) -> Spec {
        plymill_job_solve::spec(v1::SolveSpec { split: self.split().into(), ..settings })
    }

    pub(crate) fn split(&self) -> v1::Split {
        match self.split {
            Split::Auto => v1::Split::Auto,
            Split::Always => v1::Split::Always,
            Split::Never => v1::Split::Never,
        }
    }
}

impl JobFlags {
    pub(crate) fn open_session(&self) -> Result<Session, Exit> {
        Session::open(&self.cluster.location(), &self.cluster.setup())
    }

    /// Whether the job outlasts the command, so that its rows can be asked for in any format later.
    pub(crate) fn is_kept(&self) -> bool {
        self.cluster.location() != Location::Temporary
    }

    /// A detached job has none.
    pub(crate) fn open_output(
        &self,
        is_asked_for: bool,
        open: impl FnOnce() -> Result<Output, Exit>,
    ) -> Result<Option<Output>, Exit> {
        if self.detach && is_asked_for {
            note("note: a detached job writes nothing; give the output flags to `job results`");
        }
        (!self.detach).then(open).transpose()
    }

    /// Starts a job, and writes its rows unless it is detached.
    pub(crate) async fn write_rows(
        &self,
        session: Session,
        spec: Spec,
        inputs: Inputs,
        output: Option<Output>,
        rows: Rows,
    ) -> Result<(), Exit> {
        let follow = async |client: &_, job: &_| {
            follow::rows(client, job, output.expect("it is not detached"), rows).await
        };
        self.run(session, spec, inputs, follow).await.map(drop)
    }

    /// Runs `follow` while the inputs are being sent. A detached job is not followed, and gives `None`.
    pub(crate) async fn run<T>(
        &self,
        mut session: Session,
        spec: Spec,
        inputs: Inputs,
        follow: impl AsyncFnOnce(&Client, &Job) -> Result<T, Exit>,
    ) -> Result<Option<T>, Exit> {
        let Self { cluster, detach, resources, .. } = self;
        let location = cluster.location();
        let inputs = if location == Location::Temporary { inputs.without_origin() } else { inputs };
        let created = Cell::new(None);
        let sent = Cell::new(false);
        let submit = async |client: &Client| {
            let job = inputs.create_job(client, self.terms(), spec).await?;
            created.set(Some(job.clone()));
            client.check_for_worker(&job).await?;
            let upload =
                async { inputs.upload(client, &job).await.map(|()| sent.set(true)).map_err(Exit::from) };
            if *detach {
                return upload.await.and_then(|()| print(job.id)).map(|()| None);
            }
            // It may have seen enough before all is sent.
            tokio::select! {
                biased;
                Err(exit) = upload => Err(exit),
                followed = follow(client, &job) => followed.map(Some),
            }
        };
        let outcome = session.run(Some(resources), submit).await;

        if let Some(mut job) = created.take() {
            let interrupted = matches!(outcome, Err(Exit::Interrupted));
            if sent.get() {
                job.sealed = true;
            } else if interrupted && job.origin.is_some() {
                job = last_look(session.client(), job).await;
            } else if let Ok(Ok(cut)) = timeout(FAREWELL, session.client().cut_off(job.id)).await {
                // Left unsealed, it would wait for the rest of its input for ever.
                job = cut;
            }
            if interrupted {
                notices::explain_interruption(&location, &job);
            }
        }
        session.close(outcome)
    }
}

/// The job as it is now, if the coordinator says so soon.
pub(crate) async fn last_look(client: &Client, job: Job) -> Job {
    timeout(FAREWELL, client.job(JobSelector::Id(job.id))).await.ok().and_then(Result::ok).unwrap_or(job)
}
