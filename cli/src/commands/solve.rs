//! `plymill solve`

use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, ValueEnum};
use plymill_mate::MAX_DISTANCE;
use plymill_proto::v1;
use plymill_puzzles::Format;

use crate::duration;
use crate::exit::{Exit, note};
use crate::follow;
use crate::input_flags::InputFlags;
use crate::output::OutputArgs;
use crate::submit::Submission;
use crate::upload::Inputs;

/// Find the shortest mate and every key of each puzzle
#[derive(Args)]
#[command(after_help = "\
Examples:
  plymill solve examples/puzzles.epd
  plymill solve --fen '6k1/5ppp/8/8/8/8/8/R3K3 w - -' --mate 1
  plymill solve examples/puzzles.epd --trees trees
  plymill solve examples/problems.olv --format text
  plymill solve examples/lesson.pgn --slack 1 --output report.html
  plymill solve lichess_db_puzzle.csv.zst --only cooked,no_mate --output faults.csv")]
pub(crate) struct Solve {
    /// EPD, PGN, CSV, Olive or text with FENs; plain, .gz or .zst; a folder; - for standard input
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    /// A position to solve; may be repeated
    #[arg(long)]
    fen: Vec<String>,
    /// Search this many moves, whatever a record claims; negative if the side to move gets mated
    #[arg(long, value_name = "N", allow_negative_numbers = true, value_parser = distance)]
    mate: Option<i32>,
    /// Search so many moves further, to find the slower mates that a solver might play
    #[arg(long, value_name = "K", default_value = "0", value_parser = clap::value_parser!(u8).range(..i64::from(MAX_DISTANCE)))]
    slack: u8,
    /// How much to prove
    #[arg(long, ignore_case = true, default_value = "keys")]
    goal: Goal,
    /// Search time for each puzzle, such as 10, 500ms or 5m; 0 for no limit
    #[arg(long, value_name = "SECONDS", default_value = "60", value_parser = duration::parse)]
    time: Duration,
    /// Nodes for each puzzle [default: no limit]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    nodes: Option<u64>,
    /// Build a tree of this extent for each mate [default with --trees: proof]
    #[arg(long, ignore_case = true)]
    extent: Option<Extent>,
    #[command(flatten)]
    input: InputFlags,
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    submission: Submission,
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
enum Extent {
    /// Each key, every defence, and one answer to each
    Proof,
    /// Every attacking move that still mates within N, and every defence
    Wins,
    /// Every move of both sides down to N
    Full,
}

fn distance(text: &str) -> Result<i32, String> {
    let moves =
        text.parse().ok().filter(|moves: &i32| (1..=MAX_DISTANCE.into()).contains(&moves.unsigned_abs()));
    moves.ok_or_else(|| format!("expected a number of moves from 1 to {MAX_DISTANCE}"))
}

impl Solve {
    pub(super) async fn run(self) -> Result<(), Exit> {
        self.output.refuse_to_overwrite(&self.files)?;
        let inputs = Inputs::open(&self.files, &self.fen, &self.input.options())?;
        let output = if self.submission.job.detach {
            if self.output.asks_for_output() {
                note("note: a detached job writes nothing; give the output flags to `job results`");
            }
            None
        } else {
            Some(self.output.open()?)
        };
        let follow = async |client: &_, job: &_| {
            follow::rows(client, job, output.expect("it is not detached"), true).await
        };
        self.submission.run(self.spec(self.output.format()?), inputs, follow).await.map(drop)
    }

    fn spec(&self, format: Format) -> v1::SolveSpec {
        let goal = match self.goal {
            Goal::Keys => v1::Goal::Keys,
            Goal::Shortest => v1::Goal::Shortest,
            Goal::Any => v1::Goal::Any,
        };
        let extent = match self.extent {
            Some(Extent::Proof) => Some(v1::Extent::Proof),
            Some(Extent::Wins) => Some(v1::Extent::Wins),
            Some(Extent::Full) => Some(v1::Extent::Full),
            None => self.output.asks_for_trees().then_some(v1::Extent::Proof),
        };
        let study = match format {
            Format::Text => v1::Study::Phases,
            Format::Pgn | Format::Html => v1::Study::Variations,
            Format::Table | Format::Jsonl | Format::Csv | Format::Epd => v1::Study::None,
        };
        v1::SolveSpec {
            mate: self.mate,
            slack: self.slack.into(),
            study: study.into(),
            goal: goal.into(),
            seconds: Some(self.time.as_secs_f64()),
            nodes: self.nodes,
            trees: extent.map(i32::from),
            ..v1::SolveSpec::default()
        }
    }
}
