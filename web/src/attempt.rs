//! Judges a move that a person has tried in a puzzle. The coordinator searches nothing, so that is a job.

use axum::Json;
use plymill_chess::fen_text;
use plymill_job_solve::ATTEMPT_TITLE;
use plymill_proto::v1;
use plymill_puzzles::{Puzzle, Status};
use prost::Message;
use serde::Deserialize;
use serde_json::json;

use crate::chess::Line;
use crate::extract::Query;
use crate::filter::{Block, Filter};
use crate::fleeting::{self, unanswered};
use crate::{Answer, Visit};

const MOST_SECONDS: f64 = 10.0;

#[derive(Deserialize)]
pub(crate) struct Within {
    mate: u8,
}

/// Whether the side that is to move after the line gets mated within so many moves, and the best play if so.
/// `mates` is null if that is not known in time.
pub(crate) async fn judge(visit: Visit, line: Query<Line>, within: Query<Within>) -> Answer {
    let puzzle = Puzzle { fen: fen_text(&line.replay(|_, _| {})?), ..Puzzle::default() };
    let spec = plymill_job_solve::spec(v1::SolveSpec {
        mate: Some(-i32::from(within.mate)),
        goal: v1::Goal::Shortest.into(),
        seconds: Some(MOST_SECONDS),
        ..v1::SolveSpec::default()
    });
    let input = plymill_rows::encode_puzzle(puzzle).encode_to_vec();
    let verdict = fleeting::run(visit, ATTEMPT_TITLE, spec, Some(input), |visit, job| {
        let row = visit.rows(job.id.0, Block(1..=1), &Filter::default()).next().transpose()?;
        Ok(row.ok_or_else(|| unanswered(job))?.verdict)
    })
    .await?;
    let mates = (verdict.status != Status::Unknown).then_some(verdict.status == Status::Mate);
    Ok(Json(json!({ "mates": mates, "line": verdict.line })))
}
