//! `plymill job retry`

use std::time::Duration;

use clap::Args;
use plymill_client::follow::{self, RowsWanted};
use plymill_client::{Client, Inputs, RowJob};
use plymill_job_api::{Job, JobSelector, words};
use plymill_job_solve::{NO_ROWS, retry_of};
use plymill_proto::v1;

use crate::exit::{Exit, note};
use crate::flags::values::{self, job_selector};
use crate::help;
use crate::output::OutputArgs;
use crate::session::Session;
use crate::submit::Submission;

#[derive(Args)]
#[command(mut_args = help::hide(help::NOT_FOR_CHESS))]
pub(crate) struct Retry {
    /// A job's id, or "last" for your own latest
    #[arg(value_parser = job_selector)]
    job: JobSelector,
    /// The further search time for each puzzle, such as 600 or 2h; 0 for no limit
    #[arg(long, value_name = "SECONDS", value_parser = values::duration)]
    time: Duration,
    /// The most further nodes (positions) to search for each puzzle [default: no limit]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    nodes: Option<u64>,
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    submission: Submission,
}

impl Retry {
    pub(super) async fn run(mut self) -> Result<(), Exit> {
        let cluster = &self.submission.job.cluster;
        let mut session = Session::open_existing(&cluster.location(), &cluster.setup())?;
        let found = session.run(None, async |client| self.cut_short(client).await).await;
        let (job, settings, puzzles) = match found {
            Ok(found) => found,
            Err(exit) => return session.close(Err(exit)),
        };

        let recheck = self.recheck(&job);
        self.submission.job.recheck = recheck;
        let count = words::count(puzzles.len() as u64, "row");
        let afresh = if recheck > 0.0 {
            " A rechecked job takes nothing on trust, so each search starts again."
        } else {
            ""
        };
        note(format_args!("A limit cut short {count} of job {}.{afresh}", job.id));
        let mut spec =
            v1::SolveSpec { seconds: Some(self.time.as_secs_f64()), nodes: self.nodes, ..settings };
        let inputs = Inputs::of_puzzles(format!("retry of job {}", job.id), puzzles);
        match self.submission.open_output(&self.output, &mut spec) {
            Ok(output) => self.submission.write_rows(session, spec, inputs, output).await,
            Err(exit) => session.close(Err(exit)),
        }
    }

    fn recheck(&self, earlier: &Job) -> f64 {
        self.submission.job.recheck.max(earlier.recheck)
    }

    async fn cut_short(&self, client: &Client) -> Result<(Job, v1::SolveSpec, Vec<v1::Puzzle>), Exit> {
        let job = client.job(self.job).await?;
        let id = job.id;
        let Some(settings) = plymill_job_solve::settings(&job.spec).cloned() else {
            let cause = match RowJob::of(&job.spec) {
                Some(RowJob::Mine) => "mines games, and has no limit that a retry could raise",
                Some(RowJob::Problem) => {
                    "solves composed problems; give those to `plymill problem` again with a higher limit"
                }
                Some(RowJob::Solve) | None => NO_ROWS,
            };
            return Err(Exit::Usage(format!("job {id} {cause}")));
        };
        if !job.has_ended() {
            return Err(Exit::Usage(format!("job {id} has not ended; let it finish, or cancel it, first")));
        }
        let head_start = self.recheck(&job) == 0.0;
        let mut puzzles = Vec::new();
        let keep = async |batch: v1::RowBatch| {
            puzzles.extend(batch.rows.into_iter().filter_map(|row| retry_of(row, head_start)));
            Ok(())
        };
        follow::rows(client, id, RowsWanted { wait: false, trees: false }, keep).await?;
        Ok((job, settings, puzzles))
    }
}
