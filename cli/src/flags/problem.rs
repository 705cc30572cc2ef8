//! The flags that say what a problem job reads and works out.

use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, value_parser};
use encoding_rs::Encoding;
use plymill_client::{InputError, Inputs};
use plymill_job_problem::{DEFAULT_MAX_SOLUTIONS, MOST_SOLUTIONS};
use plymill_proto::v1;
use plymill_puzzles::ReadOptions;

use super::values;

#[derive(Args)]
pub(crate) struct ProblemFlags {
    /// Files of problems (Olive, Popeye's input, piece lists, EPD or PGN), which may be compressed; a folder
    /// of them; or - for standard input
    #[arg(value_name = "FILE")]
    pub files: Vec<PathBuf>,
    /// A position to solve, as a FEN or a piece list; may be repeated
    #[arg(long)]
    pub fen: Vec<String>,
    /// What is asked in the positions of --fen, such as '#2', 's#3', 'h#2.5' or 'ser-h=7'
    #[arg(long, requires = "fen")]
    stipulation: Option<String>,
    /// The longest search for each problem, such as 10, 500ms or 5m; 0 for no limit
    #[arg(long, value_name = "SECONDS", default_value = "60", value_parser = values::duration)]
    time: Duration,
    /// Stop searching a problem once it has more solutions than this; at most 1000000
    #[arg(long, value_name = "N", default_value_t = DEFAULT_MAX_SOLUTIONS)]
    #[arg(value_parser = value_parser!(u32).range(1..=i64::from(MOST_SOLUTIONS)))]
    max_solutions: u32,
    /// Work out set play, tries, threats and variations; the formats text, pgn and html imply it
    #[arg(long)]
    play: bool,
    /// The text encoding of the input, such as latin1 or windows-1251 [default: UTF-8, or what a byte order
    /// mark says]
    #[arg(long, value_name = "LABEL", value_parser = values::encoding)]
    encoding: Option<&'static Encoding>,
    /// End each slice of a search after about so many nodes, to test splitting
    #[arg(long, value_name = "N", hide = true)]
    slice_nodes: Option<u64>,
}

impl ProblemFlags {
    pub(crate) fn spec(&self) -> v1::ProblemSpec {
        v1::ProblemSpec {
            seconds: Some(self.time.as_secs_f64()),
            max_solutions: Some(self.max_solutions),
            play: self.play,
            slice_nodes: self.slice_nodes,
            ..v1::ProblemSpec::default()
        }
    }

    pub(crate) fn inputs(&self) -> Result<Inputs, InputError> {
        let options = ReadOptions { encoding: self.encoding, ..ReadOptions::default() };
        Inputs::of_problem_files(
            &self.files,
            &self.fen,
            self.stipulation.as_deref().unwrap_or_default(),
            &options,
        )
    }
}
