//! A person's game against a network. The page holds the game, and each reply is a move job.

use std::time::Duration;

use axum::Json;
use axum::extract::Query;
use plymill_job_api::{Job, JobSelector, NewJob};
use plymill_job_games::best_move;
use plymill_proto::v1;
use serde::Deserialize;
use serde_json::{Value, json};
use tonic::Status;

use crate::games::{of_move, of_position, of_thought};
use crate::{Answer, Refusal, Visit, moves_in, new_job};

const SIMULATIONS: u64 = 10_000;
/// A residual network would take minutes over as many simulations as a flat one.
const MOST_MILLISECONDS: u64 = 3000;
const LONGEST_WAIT: Duration = Duration::from_secs(30);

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
        visit.watch(lender.id).await?;
    }
    let spec = game.spec();
    let position = *best_move::checked_line(&spec).map_err(Refusal::invalid)?.position();
    // In a task of its own, so that a browser that leaves does not leave the job behind.
    let job = tokio::spawn(async move { run_and_delete(&visit, spec).await });
    let job = job.await.map_err(Refusal::internal)??;
    let answer = job.summary.as_ref().and_then(best_move::answer_in);
    let Some((answer, played)) = answer.and_then(|answer| Some((answer, position.parse_move(&answer.uci)?)))
    else {
        let cause = job.failure.unwrap_or_else(|| "no worker has answered in time".into());
        return Err(Status::unavailable(cause).into());
    };
    let weighted = |legal| Some((legal, *answer.policy.get(&ToString::to_string(&legal))?));
    let mut fields =
        of_thought(&position, played, answer.value, position.moves().into_iter().filter_map(weighted));
    fields["simulations"] = answer.simulations.into();
    fields["proven_plies"] = answer.proven_plies.into();
    Ok(Json(fields))
}

/// Gives the job as it ended, or as it was when the wait ran out.
async fn run_and_delete(visit: &Visit, spec: v1::MoveSpec) -> Answer<Job> {
    let new = NewJob {
        priority: best_move::PAGE_PRIORITY,
        ..new_job(best_move::PAGE_TITLE, best_move::spec(spec))
    };
    let id = visit.jobs().create(&visit.caller, new).await?.id;
    let mut watched = visit.watch(id).await?;
    if tokio::time::timeout(LONGEST_WAIT, watched.wait_for(Job::has_ended)).await.is_err() {
        // It may have ended meanwhile.
        visit.jobs().cancel(&visit.caller, JobSelector::Id(id)).await.ok();
    }
    let job = watched.borrow().clone();
    visit.jobs().delete(&visit.caller, JobSelector::Id(id)).await?;
    Ok(job)
}
