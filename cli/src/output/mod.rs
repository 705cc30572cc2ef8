//! Where a job's rows go, in what form, and which of them.

mod destination;
mod problems;
mod puzzles;

use std::io;
use std::path::Path;

use clap::Args;
use plymill_client::RowJob;
use plymill_client::draft::Draft;
use plymill_job_api::Job;
use plymill_job_solve::NO_ROWS;

use self::problems::NotationFlags;
pub(crate) use self::problems::{ProblemOutputArgs, ProblemRows};
pub(crate) use self::puzzles::{OutputArgs, PuzzleRows};
use crate::exit::Exit;

const FORMAT_OF_ANY_JOB: &str =
    "The format of the rows [default: from the extension of --output, else table, or text for a problem job]";

/// For a job that exists already, and may be of any kind.
#[derive(Args)]
#[command(mut_arg("format", |arg| arg.help(FORMAT_OF_ANY_JOB)))]
pub(crate) struct JobOutputArgs {
    #[command(flatten)]
    rows: OutputArgs,
    #[command(flatten, next_help_heading = "Output of a problem job")]
    notation: NotationFlags,
}

impl JobOutputArgs {
    pub(crate) fn asks_for_output(&self) -> bool {
        self.rows.asks_for_output() || self.notation.are_set()
    }

    pub(crate) fn open(&self, Job { id, spec, .. }: &Job) -> Result<Output, Exit> {
        let kind = RowJob::of(spec).ok_or_else(|| match plymill_job_games::numbers(spec) {
            Some(_) => {
                Exit::Usage(format!("job {id} has games, not rows; write them with `plymill export {id}`"))
            }
            None => Exit::Usage(format!("job {id} {NO_ROWS}")),
        })?;
        if self.rows.asks_for_trees()
            && plymill_job_solve::settings(spec).is_none_or(|spec| spec.trees.is_none())
        {
            return Err(Exit::Usage(format!(
                "job {id} has no trees: it was submitted without --trees or --extent"
            )));
        }
        match kind {
            RowJob::Problem => self.rows.for_problems(self.notation)?.open(),
            _ if self.notation.are_set() => Err(Exit::Usage(format!(
                "--notation and --no-trivial-tries are for a problem job, and job {id} is none"
            ))),
            RowJob::Solve => {
                self.rows.open_solved(plymill_job_solve::settings(spec).and_then(|spec| spec.mate))
            }
            RowJob::Mine => self.rows.open_mined(),
        }
    }
}

pub(crate) struct Output {
    pub writer: Writer,
    /// If it is a file that appears only when it is finished.
    pub draft: Option<Draft>,
}

/// Each kind of job has a stream of its own.
pub(crate) enum Writer {
    Solved(Box<PuzzleRows>),
    Mined(Box<PuzzleRows>),
    Problems(Box<ProblemRows>),
}

impl Output {
    /// Completes the output, and says whether a row matched `--fail-on`.
    pub(crate) fn finish(self) -> io::Result<bool> {
        let flagged = match self.writer {
            Writer::Solved(rows) | Writer::Mined(rows) => rows.finish()?,
            Writer::Problems(rows) => rows.finish()?,
        };
        self.draft.map_or(Ok(()), Draft::publish).map(|()| flagged)
    }
}

pub(crate) fn no_format(path: &Path) -> Exit {
    Exit::Usage(format!("the extension of {} names no format; choose one with --format", path.display()))
}
