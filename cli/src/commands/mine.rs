//! `plymill mine`

use std::io::{self, IsTerminal};

use clap::Args;

use crate::exit::Exit;
use crate::flags::{JobFlags, MineFlags};
use crate::follow::Rows;
use crate::help;
use crate::output::OutputArgs;

/// Find the forced mates in games, and grade them as puzzles
#[derive(Args)]
#[command(mut_args = help::hide(help::NOT_FOR_CHESS))]
#[command(mut_arg("trees", |arg| arg.hide(true)), mut_arg("grade", |arg| arg.hide(true)))]
#[command(after_help = "\
Examples:
  plymill mine examples/games.pgn
  plymill mine my-games.pgn --player me --missed --sort easiest --first 12 --output sheet.html
  plymill mine twic1600g.zip --theme sacrifice --length 3- --output study.pgn
  plymill mine lichess_db_standard_rated_2024-01.pgn.zst --format lichess --output puzzles.csv")]
pub(crate) struct Mine {
    #[command(flatten)]
    task: MineFlags,
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    job: JobFlags,
}

impl Mine {
    pub(super) async fn run(self) -> Result<(), Exit> {
        self.output.destination.refuse_to_overwrite(&self.task.files)?;
        if self.task.files.is_empty() && io::stdin().is_terminal() {
            return Err(Exit::usage("nothing to mine: give a file of games, or - for standard input"));
        }
        let inputs = self.task.inputs()?;
        let output = self.job.open_output(self.output.asks_for_output(), || self.output.open_mined())?;
        // Nobody could ask for the other rows later.
        let rows = if self.job.is_kept() { Rows::All } else { Rows::Chosen };
        self.job.write_rows(self.job.open_session()?, self.task.spec(), inputs, output, rows).await
    }
}
