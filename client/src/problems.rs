//! Solves a list of problems as one job, for a program that writes the rows in a form of its own.

use std::io;

use plymill_job_api::JobSelector;
use plymill_job_problem::RowDecoder;
use plymill_problems::{Problem, Row};
use plymill_proto::v1;

use crate::{Client, Error, Inputs, JobTerms, follow};

/// Passes `take` each row in order, as soon as it is ready.
pub async fn solve(
    client: &Client,
    settings: v1::ProblemSpec,
    problems: Vec<Problem>,
    mut take: impl FnMut(Row) -> io::Result<()>,
) -> Result<(), Error> {
    let inputs = Inputs::of_problems("problems".into(), problems);
    let job = inputs.create_job(client, JobTerms::default(), plymill_job_problem::spec(settings)).await?;
    let mut decoder = RowDecoder::default();
    let read = async |batch| {
        decoder.take(batch).try_for_each(|row| take(row.map_err(io::Error::other)?)).map_err(Error::Output)
    };
    tokio::try_join!(inputs.upload(client, &job), follow::problem_rows(client, job.id, true, read))?;
    follow::fail_if_unsuccessful(&client.job(JobSelector::Id(job.id)).await?)
}
