//! Starts a solve job.

use axum::body::Body;
use plymill_chess::MateIn;
use plymill_coordinator::off_runtime;
use plymill_job_solve::chunk_of;
use plymill_proto::v1;
use plymill_puzzles::{ColumnChoices, InputFormat, Puzzle, ReadOptions, Reader};
use plymill_rows::Chunks;
use serde::Deserialize;

use super::spool::spool;
use super::{Objection, Records, checked, encoding, file_name, start};
use crate::extract::{Query, one_of};
use crate::{Answer, Refusal, Visit};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Settings {
    name: Option<String>,
    mate: Option<i32>,
    slack: Option<u32>,
    goal: Option<String>,
    time: Option<f64>,
    extent: Option<String>,
    tree_time: Option<f64>,
    input_format: Option<String>,
    encoding: Option<String>,
    opponent_first: Option<bool>,
    fen_column: Option<String>,
    id_column: Option<String>,
    claim_column: Option<String>,
    solution_column: Option<String>,
    /// An input with nothing to solve is refused.
    #[serde(default)]
    check: bool,
}

impl Settings {
    fn spec(&self) -> Answer<v1::SolveSpec> {
        let goal = |word: &str| {
            v1::Goal::from_str_name(&format!("GOAL_{}", word.to_uppercase()))
                .ok_or_else(|| Refusal::invalid("the goal is keys, shortest or any"))
        };
        let extent = |word: &str| {
            v1::Extent::from_str_name(&format!("EXTENT_{}", word.to_uppercase()))
                .ok_or_else(|| Refusal::invalid("the extent is proof, fastest, wins or full"))
        };
        Ok(v1::SolveSpec {
            mate: self.mate,
            slack: self.slack.unwrap_or_default(),
            goal: self.goal.as_deref().map(goal).transpose()?.unwrap_or_default().into(),
            seconds: self.time,
            trees: self.extent.as_deref().map(extent).transpose()?.map(Into::into),
            tree_seconds: self.tree_time.unwrap_or_default(),
            ..Default::default()
        })
    }

    fn options(&self) -> Answer<ReadOptions> {
        let format = |given: &str| one_of("input format", given, &InputFormat::NAMES, |(name, _)| name);
        let [fen, id, claim, solution] =
            [&self.fen_column, &self.id_column, &self.claim_column, &self.solution_column].map(Clone::clone);
        Ok(ReadOptions {
            format: self.input_format.as_deref().map(format).transpose()?.map(|(_, format)| format),
            encoding: encoding(self.encoding.as_deref())?,
            columns: ColumnChoices { fen, id, claim, solution },
            opponent_first: self.opponent_first.unwrap_or_default(),
            mate: self.mate.and_then(MateIn::from_signed),
            keeps_originals: true,
            ..ReadOptions::default()
        })
    }
}

pub(crate) async fn solve(visit: Visit, Query(settings): Query<Settings>, body: Body) -> Answer {
    let file = spool(body).await?;
    let (name, spec, options) = (file_name(settings.name.as_deref()), settings.spec()?, settings.options()?);
    let title = name.clone();
    let open = move || -> Answer<Box<dyn Iterator<Item = Puzzle> + Send>> {
        let reader = Reader::of_stream(&name, file, &options).map_err(Refusal::invalid)?;
        Ok(if settings.check { Box::new(checked(&name, reader, objection)?) } else { Box::new(reader) })
    };
    let puzzles = off_runtime(open).await??.map(plymill_rows::encode_puzzle);
    let feed = |job| Records { chunks: Chunks::new(job, 0, puzzles), chunk_of };
    start(visit, &title, plymill_job_solve::spec(spec), feed).await
}

fn objection(puzzle: &Puzzle) -> Option<Objection> {
    Some(Objection { rejection: puzzle.admit().err()?.rejection, source: puzzle.source.clone() })
}
