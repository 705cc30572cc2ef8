//! `plymill solve`

use std::io::{self, IsTerminal};

use clap::Args;
use plymill_client::Inputs;
use plymill_puzzles::{Format, ReadOptions};

use crate::exit::Exit;
use crate::flags::SolveFlags;
use crate::help;
use crate::output::OutputArgs;
use crate::submit::Submission;

/// Prove the mate in each puzzle, and find every first move that forces it
#[derive(Args)]
#[command(mut_args = help::hide(help::NOT_FOR_CHESS))]
#[command(after_help = "\
Each puzzle gives one row. Its status, such as mate or no_mate, is the verdict. Its findings are the
faults of the puzzle: cooked, for one, means that more than one first move works.

Examples:
  plymill solve examples/puzzles.epd
  plymill solve --fen '6k1/5ppp/8/8/8/8/8/R3K3 w - -' --mate 1
  plymill solve examples/puzzles.epd --trees trees
  plymill solve examples/problems.olv --format text
  plymill solve examples/lesson.pgn --slack 1 --output report.html
  plymill solve lichess_db_puzzle.csv.zst --only cooked,no_mate --output faults.csv
  plymill solve dump.csv --only sound --format same --output clean.csv")]
pub(crate) struct Solve {
    #[command(flatten)]
    task: SolveFlags,
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    submission: Submission,
}

impl Solve {
    pub(super) async fn run(self) -> Result<(), Exit> {
        self.output.destination.refuse_to_overwrite(&self.task.files)?;
        if self.task.files.is_empty() && self.task.fen.is_empty() && io::stdin().is_terminal() {
            return Err(Exit::usage("nothing to solve: give a file, --fen, or - for standard input"));
        }
        let keeps_originals = self.output.needs_originals()? || self.submission.job.is_kept();
        let options = ReadOptions { keeps_originals, ..self.task.options() };
        let inputs = Inputs::open(&self.task.files, &self.task.fen, &options)?;
        if self.output.format()? == Format::Same {
            inputs.require_one_format()?;
        }
        let mut spec = self.task.spec();
        let output = self.submission.open_output(&self.output, &mut spec)?;
        self.submission.write_rows(self.submission.job.open_session()?, spec, inputs, output).await
    }
}
