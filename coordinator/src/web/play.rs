//! A person's game against a network. The page holds the game, and each reply is a move job.

use std::time::Duration;

use axum::extract::Query;
use axum::{Extension, Json};
use plymill_proto::PRIORITIES;
use plymill_proto::v1::{self, JobSelector, job::Summary, job_spec::Kind, jobs_server::Jobs};
use serde::Deserialize;
use serde_json::{Value, json};
use tonic::Status;

use super::games::{of_move, of_position, of_thought};
use super::{Answer, Refusal, Site, State, call, moves_in, new_job};
use crate::access::Identity;

const SIMULATIONS: u64 = 10_000;
/// A residual network would take minutes over as many simulations as a flat one.
const MOST_MILLISECONDS: u64 = 3000;
const LONGEST_WAIT: Duration = Duration::from_secs(30);

#[derive(Deserialize)]
pub(super) struct Game {
    #[serde(default)]
    fen: String,
    #[serde(default)]
    moves: String,
    /// Whose network plays; 0 for the built-in one.
    #[serde(default)]
    job: u64,
    simulations: Option<u64>,
}

impl Game {
    fn spec(&self) -> v1::MoveSpec {
        v1::MoveSpec {
            fen: self.fen.trim().into(),
            moves: moves_in(&self.moves).map(String::from).collect(),
            network_job: self.job,
            network: String::new(),
            simulations: self.simulations.unwrap_or(SIMULATIONS),
            milliseconds: MOST_MILLISECONDS,
        }
    }
}

pub(super) async fn position(game: Query<Game>) -> Answer {
    let mut history = Vec::new();
    let line = game.spec().replay(|position, played| {
        history.push(json!({ "fen": position.to_string(), "played": of_move(position, played) }));
    });
    let line = line.map_err(Refusal::invalid)?;
    let (position, ending) = (line.position(), line.ending());
    let legal = position.moves().into_iter().filter(|_| ending.is_none());
    let mut fields = of_position(position);
    fields["history"] = history.into();
    fields["legal"] = legal.map(|legal| of_move(position, legal)).collect::<Value>();
    fields["ending"] = ending.map(|ending| ending.name()).into();
    fields["winner"] =
        ending.and_then(|ending| ending.winner(position)).map(|winner| winner.to_string()).into();
    Ok(Json(fields))
}

pub(super) async fn reply(site: State, game: Query<Game>, Extension(caller): Extension<Identity>) -> Answer {
    let spec = game.spec();
    let position = *spec.checked_line().map_err(Refusal::invalid)?.position();
    // In a task of its own, so that a browser that leaves does not leave the job behind.
    let job = tokio::spawn(async move { run_and_delete(&site, &caller, spec).await });
    let job = job.await.map_err(Refusal::internal)??;
    let answer = if let Some(Summary::BestMove(answer)) = job.summary { answer } else { Default::default() };
    let Some(played) = position.parse_move(&answer.uci) else {
        let cause = job.failure.unwrap_or_else(|| "no worker has answered in time".into());
        return Err(Status::unavailable(cause).into());
    };
    let weighted = |legal| Some((legal, *answer.policy.get(&ToString::to_string(&legal))?));
    let mut fields =
        of_thought(&position, played, answer.value, position.moves().into_iter().filter_map(weighted));
    (fields["simulations"], fields["proven_plies"]) = (answer.simulations.into(), answer.proven_plies.into());
    Ok(Json(fields))
}

/// Gives the job as it ended, or as it was when the wait ran out.
async fn run_and_delete(site: &Site, caller: &Identity, spec: v1::MoveSpec) -> Answer<v1::Job> {
    let request =
        v1::CreateJobRequest { priority: *PRIORITIES.end(), ..new_job("a move", Kind::BestMove(spec)) };
    let id = site.jobs.create_job(call(caller, request)).await?.into_inner().id;
    let mut watched = site.watch(id).await?;
    if tokio::time::timeout(LONGEST_WAIT, watched.wait_for(v1::Job::has_ended)).await.is_err() {
        // It may have ended meanwhile.
        site.jobs.cancel_job(call(caller, JobSelector::id(id))).await.ok();
    }
    let job = watched.borrow().clone();
    site.jobs.delete_job(call(caller, JobSelector::id(id))).await?;
    Ok(job)
}
