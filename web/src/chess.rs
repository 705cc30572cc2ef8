//! The rules of chess, for the pages, which know none.

use axum::Json;
use plymill_chess::{Stipulation, after, excerpt, fen_text, legal_move, parse_position, pass, uci_text};
use plymill_problems::Problem;
use plymill_puzzles::{Puzzle, ReadOptions};
use serde::Deserialize;
use serde_json::{Value, json};
use shakmaty::san::SanPlus;
use shakmaty::{Chess, Position};

use crate::extract::Query;
use crate::{Answer, Refusal, moves_in};

const PASS: &str = "0000";

#[derive(Deserialize)]
pub(crate) struct Line {
    fen: String,
    #[serde(default)]
    moves: String,
}

impl Line {
    /// Where it ends. `visit` is given each position that a move was played in, and that move.
    pub(crate) fn replay(&self, mut visit: impl FnMut(&Chess, shakmaty::Move)) -> Answer<Chess> {
        let (start, _) = parse_position(&self.fen).map_err(Refusal::invalid)?;
        moves_in(&self.moves).try_fold(start, |position, uci| {
            let next = match uci {
                PASS => pass(&position),
                _ => legal_move(&position, uci)
                    .inspect(|&played| visit(&position, played))
                    .map(|played| after(&position, played)),
            };
            next.ok_or_else(|| Refusal::invalid(format!("{} is not a legal move", excerpt(uci))))
        })
    }
}

fn of_move(position: &Chess, played: shakmaty::Move) -> Value {
    json!({ "uci": uci_text(played), "san": SanPlus::from_move(position.clone(), played) })
}

pub(crate) async fn position(line: Query<Line>) -> Answer {
    let mut history = Vec::new();
    let position = line.replay(|position, played| {
        history.push(json!({ "fen": fen_text(position), "played": of_move(position, played) }));
    })?;
    let legal = Value::from_iter(position.legal_moves().into_iter().map(|legal| of_move(&position, legal)));
    Ok(Json(json!({
        "fen": fen_text(&position),
        "check": position.is_check(),
        "history": history,
        "legal": legal,
    })))
}

#[derive(Deserialize)]
pub(crate) struct SetUp {
    fen: String,
    #[serde(default)]
    stipulation: String,
}

/// Why a position that is being set up cannot be solved yet, and who begins under its stipulation by convention.
pub(crate) async fn set_up(Query(SetUp { fen, stipulation }): Query<SetUp>) -> Json<Value> {
    let (refused, starter) = if stipulation.trim().is_empty() {
        (Puzzle::from_argument(&fen, &ReadOptions::default()).admit().err(), None)
    } else {
        let diagram = Problem::all_from_arguments(&fen, &stipulation).into_iter().next().unwrap_or_default();
        (diagram.admit().err(), diagram.stipulation.parse().ok().map(Stipulation::starter))
    };
    Json(json!({
        "cause": refused.map(|refused| refused.rejection.into_cause()),
        "starter": starter.map(|side| side.to_string()),
    }))
}
