//! `plymill problem`

use std::io::{self, IsTerminal};

use clap::Args;

use crate::exit::Exit;
use crate::flags::ProblemFlags;
use crate::follow::Rows;
use crate::help;
use crate::output::ProblemOutputArgs;
use crate::submit::Submission;

/// Solve composed problems, such as helpmates and selfmates, with their twins
#[derive(Args)]
#[command(mut_args = help::hide(help::NOT_FOR_CHESS))]
#[command(after_help = "\
It solves directmates, selfmates, reflexmates, helpmates and series-movers.

Examples:
  plymill problem examples/problems.olv
  plymill problem --fen 'White: Kc8, Ra1, Pb6 Black: Ka8, Bb8, Pa7, Pb7' --stipulation '#2'
  plymill problem originals.inp --notation german --no-trivial-tries --output column.html
  plymill problem helpmates.epd --time 10m --except sound --format table")]
pub(crate) struct Solve {
    #[command(flatten)]
    task: ProblemFlags,
    #[command(flatten)]
    output: ProblemOutputArgs,
    #[command(flatten)]
    submission: Submission,
}

impl Solve {
    pub(super) async fn run(self) -> Result<(), Exit> {
        self.output.destination.refuse_to_overwrite(&self.task.files)?;
        if self.task.files.is_empty() && self.task.fen.is_empty() && io::stdin().is_terminal() {
            return Err(Exit::usage(
                "nothing to solve: give a file, --fen with --stipulation, or - for standard input",
            ));
        }
        let mut spec = self.task.spec();
        spec.play |= self.output.format()?.implies_play();
        spec.set_split(self.submission.split());
        let (spec, inputs) = (plymill_job_problem::spec(spec), self.task.inputs()?);
        let job = &self.submission.job;
        let output = job.open_output(self.output.asks_for_output(), || self.output.open())?;
        job.write_rows(job.open_session()?, spec, inputs, output, Rows::All).await
    }
}
