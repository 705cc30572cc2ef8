//! `plymill solve`

use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::time::Duration;

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use clap::{Args, ValueEnum};
use plymill_chess::{MAX_DISTANCE, MateIn};
use plymill_client::Inputs;
use plymill_job_solve::wire::encode_extent;
use plymill_proto::v1;
use plymill_puzzles::{Format, ReadOptions};
use plymill_tree::Extent;

use crate::exit::Exit;
use crate::flags::InputFlags;
use crate::flags::values::{self, Expected, expected};
use crate::output::OutputArgs;
use crate::submit::Submission;

/// Find the shortest mate and every key of each puzzle
#[derive(Args)]
#[command(after_help = "\
Examples:
  plymill solve examples/puzzles.epd
  plymill solve --fen '6k1/5ppp/8/8/8/8/8/R3K3 w - -' --mate 1
  plymill solve examples/puzzles.epd --trees trees
  plymill solve examples/problems.olv --format text
  plymill solve examples/lesson.pgn --slack 1 --output report.html
  plymill solve lichess_db_puzzle.csv.zst --only cooked,no_mate --output faults.csv
  plymill solve dump.csv --except cooked,dual,wrong_line,no_mate,short --format same --output clean.csv")]
pub(crate) struct Solve {
    /// EPD, PGN, CSV, xlsx, JSON, Olive or text with FENs; plain, .gz, .zst, .bz2 or .zip; a folder; - for standard input
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    /// A position to solve; may be repeated
    #[arg(long)]
    fen: Vec<String>,
    /// Search this many moves, whatever a record claims; negative if the side to move gets mated
    #[arg(long, value_name = "N", allow_negative_numbers = true, value_parser = distance)]
    mate: Option<MateIn>,
    /// Search so many moves further, to find the slower mates that a solver might play
    #[arg(long, value_name = "K", default_value = "0", value_parser = clap::value_parser!(u8).range(..i64::from(MAX_DISTANCE)))]
    slack: u8,
    /// How much to prove
    #[arg(long, ignore_case = true, default_value = "keys")]
    goal: Goal,
    /// Search time for each puzzle, such as 10, 500ms or 5m; 0 for no limit
    #[arg(long, value_name = "SECONDS", default_value = "60", value_parser = values::duration)]
    time: Duration,
    /// Nodes for each puzzle [default: no limit]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    nodes: Option<u64>,
    /// Build a tree of this extent for each mate [default with --trees: proof]
    #[arg(long, ignore_case = true, value_parser = extent_parser())]
    extent: Option<Extent>,
    /// Time for each tree, after which its row gets the finding no_tree [default: no limit]
    #[arg(long, value_name = "SECONDS", value_parser = values::duration)]
    tree_time: Option<Duration>,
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

fn extent_parser() -> impl TypedValueParser<Value = Extent> {
    let choice = |extent: Extent| {
        PossibleValue::new(extent.name()).help(match extent {
            Extent::Proof => "Each key, every defence, and one answer to each",
            Extent::Fastest => "Each key, every defence, and every fastest answer to each",
            Extent::Wins => "Every attacking move that still mates within N, and every defence",
            Extent::Full => "Every move of both sides down to N",
        })
    };
    PossibleValuesParser::new(Extent::ALL.map(choice)).try_map(|name| {
        Extent::ALL.into_iter().find(|extent| extent.name().eq_ignore_ascii_case(&name)).ok_or("unknown")
    })
}

fn distance(text: &str) -> Result<MateIn, Expected> {
    let mate = text.parse().ok().and_then(MateIn::from_signed).filter(|mate| mate.distance().is_some());
    mate.ok_or_else(|| expected(format!("a number of moves from 1 to {MAX_DISTANCE}")))
}

impl Solve {
    pub(super) async fn run(self) -> Result<(), Exit> {
        self.output.destination.refuse_to_overwrite(&self.files)?;
        if self.files.is_empty() && self.fen.is_empty() && io::stdin().is_terminal() {
            return Err(Exit::usage("nothing to solve: give a file, --fen, or - for standard input"));
        }
        let keeps_originals = self.output.needs_originals()? || self.submission.job.is_kept();
        let options = ReadOptions { mate: self.mate, keeps_originals, ..self.input.options() };
        let inputs = Inputs::open(&self.files, &self.fen, &options)?;
        if self.output.format()? == Format::Same {
            inputs.require_one_format()?;
        }
        let mut spec = self.spec();
        let output = self.submission.open_output(&self.output, &mut spec)?;
        self.submission.write_rows(self.submission.job.open_session()?, spec, inputs, output).await
    }

    fn spec(&self) -> v1::SolveSpec {
        let goal = match self.goal {
            Goal::Keys => v1::Goal::Keys,
            Goal::Shortest => v1::Goal::Shortest,
            Goal::Any => v1::Goal::Any,
        };
        v1::SolveSpec {
            mate: self.mate.map(MateIn::signed),
            slack: self.slack.into(),
            goal: goal.into(),
            seconds: Some(self.time.as_secs_f64()),
            nodes: self.nodes,
            trees: self.extent.map(|extent| encode_extent(extent).into()),
            tree_seconds: self.tree_time.unwrap_or_default().as_secs_f64(),
            ..v1::SolveSpec::default()
        }
    }
}
