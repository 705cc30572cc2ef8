//! `plymill solve`

use std::cell::Cell;
use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, ValueEnum};
use plymill_mate::MAX_DISTANCE;
use plymill_proto::v1::{self, job_spec};

use crate::cluster::{Client, Cluster, Location, Resources};
use crate::exit::{Exit, note, print};
use crate::follow;
use crate::output::OutputArgs;
use crate::upload::Inputs;

/// How long a command that is ending spends on telling the coordinator that its input is cut off.
const FAREWELL: Duration = Duration::from_secs(2);

/// Find the shortest mate and every key of each puzzle
#[derive(Args)]
#[command(after_help = "\
Examples:
  plymill solve examples/puzzles.epd
  plymill solve --fen '6k1/5ppp/8/8/8/8/8/R3K3 w - -' --mate 1
  plymill solve lichess_db_puzzle.csv.zst --only cooked,no_mate --output faults.csv")]
pub(crate) struct Solve {
    /// FEN or EPD lines, or a Lichess puzzle table; plain, .gz or .zst; - for standard input
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    /// A position to solve; may be repeated
    #[arg(long)]
    fen: Vec<String>,
    /// Search this many moves, whatever a record claims; negative if the side to move gets mated
    #[arg(long, value_name = "N", allow_negative_numbers = true, value_parser = distance)]
    mate: Option<i32>,
    /// How much to prove
    #[arg(long, ignore_case = true, default_value = "keys")]
    goal: Goal,
    /// Search time for each puzzle; 0 for no limit
    #[arg(long, value_name = "SECONDS", default_value = "60", value_parser = seconds)]
    time: f64,
    /// Nodes for each puzzle [default: no limit]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    nodes: Option<u64>,
    /// When a puzzle is shared out by its first moves
    #[arg(long, ignore_case = true, default_value = "auto")]
    split: Split,
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    location: Location,
    /// Submit the job, print its id and leave it running
    #[arg(long, requires = "server", conflicts_with_all = ["format", "output", "only", "fail_on"])]
    detach: bool,
    #[command(flatten)]
    resources: Resources,
}

#[derive(Clone, Copy, ValueEnum)]
enum Goal {
    /// The shortest distance, and every first move that mates within N
    Keys,
    /// The shortest distance, and one key
    Shortest,
    /// One mate within N
    Any,
}

#[derive(Clone, Copy, ValueEnum)]
enum Split {
    /// When it is hard and threads are idle
    Auto,
    Always,
    Never,
}

fn distance(text: &str) -> Result<i32, String> {
    let moves =
        text.parse().ok().filter(|moves: &i32| (1..=MAX_DISTANCE.into()).contains(&moves.unsigned_abs()));
    moves.ok_or_else(|| format!("expected a number of moves from 1 to {MAX_DISTANCE}"))
}

fn seconds(text: &str) -> Result<f64, &'static str> {
    let seconds = text.parse().ok().filter(|seconds| Duration::try_from_secs_f64(*seconds).is_ok());
    seconds.ok_or("expected a number of seconds, such as 10 or 0.5")
}

impl Solve {
    pub(super) async fn run(self) -> Result<(), Exit> {
        self.output.refuse_to_overwrite(&self.files)?;
        let inputs = Inputs::open(&self.files, &self.fen)?;
        let output = (!self.detach).then(|| self.output.open()).transpose()?;
        let mut cluster = Cluster::open(&self.location)?;

        let (created, sealed) = (Cell::new(None), Cell::new(false));
        let solve = async |client: &Client| {
            let job = self.create_job(client, inputs.title.clone()).await?;
            created.set(Some(job.id));
            let upload = async { inputs.upload(client, job.id).await.map(|()| sealed.set(true)) };
            match output {
                Some(output) => tokio::try_join!(upload, follow::rows(client, &job, output, true)).map(drop),
                None => upload.await.and_then(|()| print(job.id)),
            }
        };
        let outcome = cluster.run(Some(&self.resources), solve).await;

        if let Some(job) = created.get() {
            // Left unsealed, the job would wait for the rest of its input for ever.
            let cut_off = if sealed.get() {
                None
            } else {
                tokio::time::timeout(FAREWELL, cluster.client.seal(job, true)).await.ok()
            };
            if matches!(outcome, Err(Exit::Interrupted)) {
                if let Some(Ok(v1::Job { failure: Some(_), total, .. })) = cut_off {
                    note(format_args!("Only the first {total} records were submitted."));
                }
                self.location.explain_interruption(job);
            }
        }
        cluster.close(outcome)
    }

    async fn create_job(&self, client: &Client, title: String) -> Result<v1::Job, Exit> {
        let goal = match self.goal {
            Goal::Keys => v1::Goal::Keys,
            Goal::Shortest => v1::Goal::Shortest,
            Goal::Any => v1::Goal::Any,
        };
        let split = match self.split {
            Split::Auto => v1::Split::Auto,
            Split::Always => v1::Split::Always,
            Split::Never => v1::Split::Never,
        };
        let (mate, seconds, nodes) = (self.mate, Some(self.time), self.nodes);
        let spec = v1::SolveSpec { mate, goal: goal.into(), seconds, nodes, split: split.into() };
        let spec = Some(v1::JobSpec { kind: Some(job_spec::Kind::Solve(spec)) });
        let request = v1::CreateJobRequest { key: uuid::Uuid::new_v4().to_string(), title, spec };
        let job = client.call(request, async |mut jobs, request| jobs.create_job(request).await).await?;
        if self.location.server.is_some() && client.cluster().await?.workers.is_empty() {
            note(format_args!("Job {} is waiting for a worker: none is connected.", job.id));
        }
        Ok(job)
    }
}
