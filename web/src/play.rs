//! A person's game against a network. The page holds the game, and each reply is a move job.

use axum::Json;
use plymill_job_api::JobSelector;
use plymill_job_games::best_move;
use plymill_proto::v1;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::extract::Query;
use crate::fleeting::{self, unanswered};
use crate::games::{of_move, of_position, of_thought};
use crate::{Answer, Refusal, Visit, moves_in};

const SIMULATIONS: u64 = 10_000;
/// A residual network would take minutes over as many simulations as a flat one.
const MOST_MILLISECONDS: u64 = 3000;

#[derive(Deserialize)]
pub(crate) struct Game {
    #[serde(default)]
    fen: String,
    #[serde(default)]
    moves: String,
    /// Whose network plays; 0 for the built-in one.
    #[serde(default)]
    job: u64,
    simulations: Option<u64>,
    /// On unless it is given.
    exact_endings: Option<bool>,
}

impl Game {
    fn spec(&self) -> v1::MoveSpec {
        v1::MoveSpec {
            fen: self.fen.trim().into(),
            moves: moves_in(&self.moves).map(String::from).collect(),
            network_job: self.job,
            simulations: self.simulations.unwrap_or(SIMULATIONS),
            milliseconds: MOST_MILLISECONDS,
            exact_endings: self.exact_endings.unwrap_or(true),
            ..v1::MoveSpec::default()
        }
    }
}

pub(crate) async fn position(game: Query<Game>) -> Answer {
    let mut history = Vec::new();
    let line = best_move::replay(&game.spec(), |position, played| {
        history.push(json!({ "fen": position.to_string(), "played": of_move(position, played) }));
    });
    let line = line.map_err(Refusal::invalid)?;
    let position = line.position();
    let ending = line.ending();
    let legal = position.moves().into_iter().filter(|_| ending.is_none());
    let mut fields = of_position(position);
    fields["history"] = history.into();
    fields["legal"] = legal.map(|legal| of_move(position, legal)).collect::<Value>();
    fields["ending"] = ending.map(|ending| ending.name()).into();
    fields["winner"] =
        ending.and_then(|ending| ending.winner(position)).map(|winner| winner.to_string()).into();
    Ok(Json(fields))
}

pub(crate) async fn reply(visit: Visit, game: Query<Game>) -> Answer {
    if let Some(lender) = visit.caller.meant_job {
        visit.jobs().watch(&visit.caller.reading(), JobSelector::Id(lender.id)).await?;
    }
    let spec = game.spec();
    let position = *best_move::checked_line(&spec).map_err(Refusal::invalid)?.position();
    let job =
        fleeting::run(visit, best_move::PAGE_TITLE, best_move::spec(spec), None, |_, job| Ok(job)).await?;
    let answer = job.summary.as_ref().and_then(best_move::answer_in);
    let Some((answer, played)) = answer.and_then(|answer| Some((answer, position.parse_move(&answer.uci)?)))
    else {
        return Err(unanswered(job));
    };
    let weighted = |legal| Some((legal, *answer.policy.get(&ToString::to_string(&legal))?));
    let mut fields =
        of_thought(&position, played, answer.value, position.moves().into_iter().filter_map(weighted));
    fields["simulations"] = answer.simulations.into();
    fields["proven_plies"] = answer.proven_plies.into();
    Ok(Json(fields))
}
