//! `plymill job`

use std::cell::Cell;

use clap::{Args, Subcommand};
use plymill_proto::fields::{details, outline};
use plymill_proto::v1;

use crate::cluster::{Client, Cluster, Jobs, Location, Resources, job_selector};
use crate::exit::{Exit, note};
use crate::listing::Listing;
use crate::output::{Output, OutputArgs};
use crate::{follow, matches};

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
        location: Location,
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
        output: OutputArgs,
    },
    /// Stop working on a job for now
    #[command(after_help = "Example:\n  plymill job pause 3 --server localhost")]
    Pause(Target),
    /// Continue a paused or interrupted job; with --data or an output flag, also write its rows
    #[command(after_help = "Example:\n  plymill job resume last --data store --output results.csv")]
    Resume {
        #[command(flatten)]
        target: Target,
        #[command(flatten)]
        output: OutputArgs,
        #[command(flatten)]
        resources: Resources,
    },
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
    job: v1::JobSelector,
    #[command(flatten)]
    location: Location,
}

impl JobCommand {
    pub(super) async fn run(self) -> Result<(), Exit> {
        let (location, resources) = match &self {
            Self::List { location, .. } => (location, None),
            Self::Resume { target, resources, .. } => (&target.location, Some(resources)),
            Self::Show { target, .. } | Self::Results { target, .. } => (&target.location, None),
            Self::Watch(target) | Self::Pause(target) | Self::Cancel(target) | Self::Delete(target) => {
                (&target.location, None)
            }
        };
        let mut cluster = Cluster::open_existing(location)?;
        let (served, followed) = (location.server.is_some(), Cell::new(None));
        let outcome = cluster.run(resources, async |client| self.call(client, served, &followed).await).await;
        if let (Err(Exit::Interrupted), Some(job)) = (&outcome, followed.take()) {
            location.explain_interruption(&job);
        }
        cluster.close(outcome)
    }

    /// Unless `served`, nothing works on the store's jobs but this command.
    async fn call(
        &self,
        client: &Client,
        served: bool,
        followed: &Cell<Option<v1::Job>>,
    ) -> Result<(), Exit> {
        // "last" is looked up once, so that a repeated call cannot hit a newer job.
        let find = async |target: &Target| {
            let job = client.job(target.job).await?;
            followed.set((!job.has_ended()).then(|| job.clone()));
            Ok::<_, Exit>((v1::JobSelector::id(job.id), job))
        };
        let confirm = |job: v1::Job| note(format_args!("Job {} is {}.", job.id, job.state().name()));
        match self {
            Self::List { listing, .. } => {
                listing.print(&client.list().await?.iter().map(|job| outline(job, served)).collect())
            }
            Self::Show { target, listing } => listing.print(&details(&find(target).await?.1, served)),
            Self::Watch(target) => match find(target).await?.1 {
                job if served || job.has_ended() => {
                    matches::note_if_unequipped(client, &job).await?;
                    follow::watch(client, &job).await
                }
                job => Err(Exit::Usage(format!(
                    "nothing is working on job {}; continue it with `job resume`",
                    job.id
                ))),
            },
            Self::Results { target, output, no_wait } => {
                let job = find(target).await?.1;
                follow::rows(client, &job, open_for(&job, output)?, served && !no_wait).await
            }
            Self::Pause(target) => {
                let pause = async |mut jobs: Jobs, request| jobs.pause_job(request).await;
                client.call(find(target).await?.0, pause).await.map(confirm)
            }
            Self::Resume { target, output, resources } => {
                let job = find(target).await?.1;
                if let Some(spec) = job.match_spec().filter(|_| !served && !job.has_ended()) {
                    resources.engines.require(spec)?;
                }
                let writes_rows = output.asks_for_output() || (!served && job.solve_spec().is_some());
                let output = writes_rows.then(|| open_for(&job, output)).transpose()?;
                if !served && !job.sealed {
                    client.seal(job.id, true).await?;
                }
                let job = client.resume(job.id).await?;
                match output {
                    Some(output) => return follow::rows(client, &job, output, true).await,
                    None if !served => return follow::watch(client, &job).await,
                    None => confirm(job),
                }
                Ok(())
            }
            Self::Cancel(target) => {
                let cancel = async |mut jobs: Jobs, request| jobs.cancel_job(request).await;
                client.call(find(target).await?.0, cancel).await.map(confirm)
            }
            Self::Delete(target) => {
                let job = find(target).await?.1;
                client.delete(job.id).await?;
                note(format_args!("Job {} is deleted.", job.id));
                Ok(())
            }
        }
    }
}

fn open_for(job: &v1::Job, output: &OutputArgs) -> Result<Output, Exit> {
    if job.game_numbers().is_some() {
        let id = job.id;
        return Err(Exit::Usage(format!(
            "job {id} has games, not rows; write them with `plymill export {id}`"
        )));
    }
    if output.asks_for_trees() && job.solve_spec().is_none_or(|spec| spec.trees.is_none()) {
        return Err(Exit::Usage(format!(
            "job {} has no trees: it was submitted without --trees or --extent",
            job.id
        )));
    }
    output.open()
}
