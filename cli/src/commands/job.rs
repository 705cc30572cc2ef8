//! `plymill job`

mod resume;
mod retry;

use std::cell::Cell;

use clap::{Args, Subcommand};
use plymill_client::Client;
use plymill_job_api::fields::{details, outline};
use plymill_job_api::{Job, JobSelector};
use plymill_job_games::matches;

use crate::exit::{Exit, note};
use crate::flags::values::job_selector;
use crate::flags::{ClusterFlags, Resources};
use crate::follow::{self, Rows};
use crate::listing::Listing;
use crate::output::JobOutputArgs;
use crate::session::Session;
use crate::{notices, submit};

/// List, follow and control jobs
#[derive(Subcommand)]
#[command(after_help = "\
Examples:
  plymill job list --server localhost
  plymill job results last --server localhost --output results.jsonl")]
pub(crate) enum JobCommand {
    /// List the jobs
    #[command(after_help = "Example:\n  plymill job list --server localhost --json")]
    List {
        #[command(flatten)]
        cluster: ClusterFlags,
        #[command(flatten)]
        listing: Listing,
    },
    /// Show a job's settings, progress and counts
    #[command(after_help = "Example:\n  plymill job show 3 --server localhost")]
    Show {
        #[command(flatten)]
        target: Target,
        #[command(flatten)]
        listing: Listing,
    },
    /// Show a job's progress until it ends
    #[command(after_help = "Example:\n  plymill job watch last --server localhost")]
    Watch(Target),
    /// Write a job's rows, waiting for those that are not ready
    #[command(
        after_help = "Example:\n  plymill job results 3 --server localhost --only cooked --output cooked.csv"
    )]
    Results {
        /// Stop at the first row that is not ready
        #[arg(long)]
        no_wait: bool,
        #[command(flatten)]
        target: Target,
        #[command(flatten)]
        output: JobOutputArgs,
    },
    /// Stop work on a job until it is resumed
    #[command(after_help = "Example:\n  plymill job pause 3 --server localhost")]
    Pause(Target),
    /// Continue a paused or interrupted job
    #[command(after_help = "\
It sends any input that the job lacks. With --data or an output flag, it also writes the job's rows.

Example:
  plymill job resume last --data store --output results.csv")]
    Resume {
        #[command(flatten)]
        target: Target,
        #[command(flatten)]
        output: JobOutputArgs,
        #[command(flatten)]
        resources: Resources,
    },
    /// Give more time to the puzzles that a limit cut short, in a new job that builds on the old
    #[command(after_help = "Example:\n  plymill job retry last --data store --time 10m --output more.csv")]
    Retry(Box<retry::Retry>),
    /// End a job for good, keeping the rows or games that are finished
    #[command(after_help = "Example:\n  plymill job cancel last --server localhost")]
    Cancel(Target),
    /// Remove a job that has ended, with its rows or games
    #[command(after_help = "Example:\n  plymill job delete 3 --server localhost")]
    Delete(Target),
}

#[derive(Args)]
pub(crate) struct Target {
    /// A job's id, or "last" for your own latest
    #[arg(value_parser = job_selector)]
    job: JobSelector,
    #[command(flatten)]
    cluster: ClusterFlags,
}

impl JobCommand {
    pub(super) async fn run(self) -> Result<(), Exit> {
        let (cluster, resources) = match self {
            Self::Retry(retry) => return retry.run().await,
            Self::List { ref cluster, .. } => (cluster, None),
            Self::Resume { ref target, ref resources, .. } => (&target.cluster, Some(resources)),
            Self::Show { ref target, .. } | Self::Results { ref target, .. } => (&target.cluster, None),
            Self::Watch(ref target)
            | Self::Pause(ref target)
            | Self::Cancel(ref target)
            | Self::Delete(ref target) => (&target.cluster, None),
        };
        let location = cluster.location();
        let mut session = Session::open_existing(&location, &cluster.setup())?;
        let followed = Cell::new(None);
        let outcome = session.run(resources, async |client| self.call(client, &followed).await).await;
        if let (Err(Exit::Interrupted), Some(job)) = (&outcome, followed.take()) {
            let job = if job.sealed { job } else { submit::last_look(session.client(), job).await };
            notices::explain_interruption(&location, &job);
        }
        session.close(outcome)
    }

    async fn call(&self, client: &Client, followed: &Cell<Option<Job>>) -> Result<(), Exit> {
        let served = client.is_remote();
        let kinds = client.kinds();
        // "last" is looked up once, so that a repeated call cannot hit a newer job.
        let find = async |target: &Target| {
            let job = client.job(target.job).await?;
            followed.set((!job.has_ended()).then(|| job.clone()));
            Ok::<_, Exit>(job)
        };
        match self {
            Self::List { listing, .. } => {
                listing.print(&client.list().await?.iter().map(|job| outline(kinds, job, served)).collect())
            }
            Self::Show { target, listing } => listing.print(&details(kinds, &find(target).await?, served)),
            Self::Watch(target) => match find(target).await? {
                job if served || job.has_ended() => {
                    if matches::settings(&job.spec).is_some() {
                        client.check_for_worker(&job).await?;
                    }
                    follow::watch(client, &job).await
                }
                job => Err(Exit::Usage(format!(
                    "nothing is working on job {}; continue it with `job resume`",
                    job.id
                ))),
            },
            Self::Results { target, output, no_wait } => {
                let job = find(target).await?;
                follow::rows(
                    client,
                    &job,
                    output.open(&job)?,
                    if served && !no_wait { Rows::Finished } else { Rows::Ready },
                )
                .await
            }
            Self::Pause(target) => confirm(client.pause(find(target).await?.id).await?),
            Self::Resume { target, output, resources } => {
                resume::resume(client, find(target).await?, output, resources).await
            }
            Self::Retry(_) => unreachable!("it has a session of its own"),
            Self::Cancel(target) => confirm(client.cancel(find(target).await?.id).await?),
            Self::Delete(target) => {
                let job = find(target).await?;
                client.delete(job.id).await?;
                note(format_args!("Job {} is deleted.", job.id));
                Ok(())
            }
        }
    }
}

fn confirm(job: Job) -> Result<(), Exit> {
    note(format_args!("Job {} is {}.", job.id, job.state.name()));
    Ok(())
}
