//! `plymill problem`

use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, value_parser};
use encoding_rs::Encoding;
use plymill_client::Inputs;
use plymill_job_problem::{DEFAULT_MAX_SOLUTIONS, MOST_SOLUTIONS};
use plymill_proto::v1;
use plymill_puzzles::ReadOptions;

use crate::exit::Exit;
use crate::flags::values;
use crate::follow::Rows;
use crate::output::ProblemOutputArgs;
use crate::submit::Submission;

/// Solve composed problems: directmates, selfmates, reflexmates, helpmates, series-movers and their twins
#[derive(Args)]
#[command(after_help = "\
Examples:
  plymill problem examples/problems.olv
  plymill problem --fen 'White: Kc8, Ra1, Pb6 Black: Ka8, Bb8, Pa7, Pb7' --stipulation '#2'
  plymill problem originals.inp --notation german --no-trivial-tries --output column.html
  plymill problem helpmates.epd --time 10m --except sound --format table")]
pub(crate) struct Solve {
    /// Olive, Popeye input, piece lists, EPD or PGN; plain, .gz, .zst, .bz2 or .zip; a folder; - for standard input
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    /// A position to solve, as a FEN or a piece list; may be repeated
    #[arg(long)]
    fen: Vec<String>,
    /// What is asked in the positions of --fen, such as '#2', 's#3', 'h#2.5' or 'ser-h=7'
    #[arg(long, value_name = "S", requires = "fen")]
    stipulation: Option<String>,
    /// Search time for each problem, such as 10, 500ms or 5m; 0 for no limit
    #[arg(long, value_name = "SECONDS", default_value = "60", value_parser = values::duration)]
    time: Duration,
    /// End a problem that has more solutions or keys than this; at most 1000000
    #[arg(long, value_name = "N", default_value_t = DEFAULT_MAX_SOLUTIONS)]
    #[arg(value_parser = value_parser!(u32).range(1..=i64::from(MOST_SOLUTIONS)))]
    max_solutions: u32,
    /// Work out set play, tries, threats and variations; the formats text, pgn and html imply it
    #[arg(long)]
    play: bool,
    /// Such as latin1 or windows-1251 [default: UTF-8, or what a byte order mark says]
    #[arg(long, value_name = "LABEL", value_parser = values::encoding)]
    encoding: Option<&'static Encoding>,
    /// End each slice of a search after about so many nodes, to test splitting
    #[arg(long, value_name = "N", hide = true)]
    slice_nodes: Option<u64>,
    #[command(flatten)]
    output: ProblemOutputArgs,
    #[command(flatten)]
    submission: Submission,
}

impl Solve {
    pub(super) async fn run(self) -> Result<(), Exit> {
        self.output.destination.refuse_to_overwrite(&self.files)?;
        if self.files.is_empty() && self.fen.is_empty() && io::stdin().is_terminal() {
            return Err(Exit::usage(
                "nothing to solve: give a file, --fen with --stipulation, or - for standard input",
            ));
        }
        let spec = plymill_job_problem::spec(v1::ProblemSpec {
            seconds: Some(self.time.as_secs_f64()),
            max_solutions: Some(self.max_solutions),
            play: self.output.format()?.implies_play() || self.play,
            split: self.submission.split().into(),
            slice_nodes: self.slice_nodes,
        });
        let options = ReadOptions { encoding: self.encoding, ..ReadOptions::default() };
        let stipulation = self.stipulation.unwrap_or_default();
        let inputs = Inputs::of_problem_files(&self.files, &self.fen, &stipulation, &options)?;
        let job = &self.submission.job;
        let output = job.open_output(self.output.asks_for_output(), || self.output.open())?;
        job.write_rows(job.open_session()?, spec, inputs, output, Rows::All).await
    }
}
