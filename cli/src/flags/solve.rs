//! The flags that say what a solve job reads and proves.

use std::path::PathBuf;
use std::time::Duration;

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use clap::{Args, ValueEnum};
use plymill_chess::{MAX_DISTANCE, MateIn};
use plymill_job_solve::wire::encode_extent;
use plymill_proto::v1;
use plymill_puzzles::ReadOptions;
use plymill_tree::Extent;

use super::InputFlags;
use super::values::{self, Expected, expected};

#[derive(Args)]
pub(crate) struct SolveFlags {
    /// EPD, PGN, CSV, xlsx, JSON, Olive or text with FENs; plain, .gz, .zst, .bz2 or .zip; a folder; - for standard input
    #[arg(value_name = "FILE")]
    pub files: Vec<PathBuf>,
    /// A position to solve; may be repeated
    #[arg(long)]
    pub fen: Vec<String>,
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

impl SolveFlags {
    pub(crate) fn options(&self) -> ReadOptions {
        ReadOptions { mate: self.mate, ..self.input.options() }
    }

    pub(crate) fn spec(&self) -> v1::SolveSpec {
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
