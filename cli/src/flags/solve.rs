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
    /// Files of puzzles (EPD, PGN, CSV, xlsx, JSON, Olive or any text with FENs), which may be compressed
    /// (.gz, .zst, .bz2, .zip); a folder of them; or - for standard input
    #[arg(value_name = "FILE")]
    pub files: Vec<PathBuf>,
    /// A position to solve, as a FEN; may be repeated
    #[arg(long)]
    pub fen: Vec<String>,
    /// Look for mates within this many moves, whatever a puzzle claims; negative if the side to move gets
    /// mated
    #[arg(long, value_name = "N", allow_negative_numbers = true, value_parser = distance)]
    mate: Option<MateIn>,
    /// Search this many moves further, to find the slower mates that a solver might play
    #[arg(long, value_name = "N", default_value = "0", value_parser = clap::value_parser!(u8).range(..i64::from(MAX_DISTANCE)))]
    slack: u8,
    /// How much to prove; a key is a first move that forces mate
    #[arg(long, ignore_case = true, default_value = "keys")]
    goal: Goal,
    /// The longest search for each puzzle, such as 10, 500ms or 5m; 0 for no limit
    #[arg(long, value_name = "SECONDS", default_value = "60", value_parser = values::duration)]
    time: Duration,
    /// The most nodes (positions) to search for each puzzle [default: no limit]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    nodes: Option<u64>,
    /// Build a tree of the variations of each mate, with this much in it [default with --trees: proof]
    #[arg(long, ignore_case = true, value_parser = extent_parser())]
    extent: Option<Extent>,
    /// The longest time for each tree, after which its row gets the finding no_tree [default: no limit]
    #[arg(long, value_name = "SECONDS", value_parser = values::duration)]
    tree_time: Option<Duration>,
    #[command(flatten)]
    input: InputFlags,
}

#[derive(Clone, Copy, ValueEnum)]
enum Goal {
    /// The length of the shortest mate, and every key within the moves searched
    Keys,
    /// The length of the shortest mate, and one key
    Shortest,
    /// Any one mate within the moves searched, which is far quicker for long mates
    Any,
}

fn extent_parser() -> impl TypedValueParser<Value = Extent> {
    let choice = |extent: Extent| {
        PossibleValue::new(extent.name()).help(match extent {
            Extent::Proof => "Each key, every defence, and one answer to each",
            Extent::Fastest => "Each key, every defence, and every fastest answer to each",
            Extent::Wins => "Every attacking move that still mates in time, and every defence",
            Extent::Full => "Every move of both sides, as deep as the search went",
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
