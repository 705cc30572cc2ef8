//! Starts a problem job.

use std::fs::File;
use std::io::Read;

use axum::body::Body;
use plymill_coordinator::off_runtime;
use plymill_job_problem::{chunk_of, encode_problem};
use plymill_problems::{Problem, ProblemReader};
use plymill_proto::v1;
use plymill_puzzles::{LONGEST_LINE, ReadOptions};
use plymill_rows::Chunks;
use serde::Deserialize;

use super::spool::spool;
use super::{Objection, Records, checked, encoding, file_name, start};
use crate::extract::Query;
use crate::{Answer, Refusal, Visit};

type Problems = Box<dyn Iterator<Item = Problem> + Send>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Settings {
    name: Option<String>,
    /// The body is then one position.
    stipulation: Option<String>,
    time: Option<f64>,
    max_solutions: Option<u32>,
    /// On unless it is given.
    play: Option<bool>,
    encoding: Option<String>,
}

impl Settings {
    fn read(&self, name: &str, file: File) -> Answer<Problems> {
        let Some(stipulation) = &self.stipulation else {
            let options =
                ReadOptions { encoding: encoding(self.encoding.as_deref())?, ..ReadOptions::default() };
            let reader = ProblemReader::of_stream(name, file, &options).map_err(Refusal::invalid)?;
            return Ok(Box::new(reader.map(|problem| problem.unwrap_or_else(Problem::from))));
        };
        let position = std::io::read_to_string(file.take(LONGEST_LINE as u64 + 1)).ok();
        let position = position.filter(|text| text.len() <= LONGEST_LINE).ok_or_else(|| {
            Refusal::invalid("a stipulation goes with one position; a file must state its own")
        })?;
        let name = name.to_owned();
        let problems = Problem::all_from_arguments(&position, stipulation).into_iter();
        Ok(Box::new(problems.map(move |problem| Problem { source: name.clone(), ..problem })))
    }
}

pub(crate) async fn solve(visit: Visit, Query(settings): Query<Settings>, body: Body) -> Answer {
    let (file, name) = (spool(body).await?, file_name(settings.name.as_deref()));
    let spec = v1::ProblemSpec {
        seconds: settings.time,
        max_solutions: settings.max_solutions,
        play: settings.play.unwrap_or(true),
        ..v1::ProblemSpec::default()
    };
    let title = name.clone();
    let problems = off_runtime(move || checked(&name, settings.read(&name, file)?, objection)).await??;
    let feed = |job| Records { chunks: Chunks::new(job, 0, problems.map(encode_problem)), chunk_of };
    start(visit, &title, plymill_job_problem::spec(spec), feed).await
}

fn objection(problem: &Problem) -> Option<Objection> {
    Some(Objection { rejection: problem.admit().err()?.rejection, source: problem.source.clone() })
}
