//! The games of self-play or a match: a page of them, and one ply by ply.

use std::ops::RangeInclusive;

use axum::Json;
use axum::extract::{Path, Query};
use plymill_coordinator::JobService;
use plymill_export::Players;
use plymill_job_api::{Job, ReadError, Records, Table};
use plymill_job_games::{NO_GAMES, PlayedGame};
use plymill_pawnwars::{Game, Move, Ply, Position};
use plymill_proto::v1;
use prost::Message;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::{Answer, Refusal, Visit};

const GAMES_PER_PAGE: usize = 50;

pub(crate) struct Games {
    jobs: JobService,
    pub job: Job,
    pub numbers: RangeInclusive<u64>,
    pub players: Players,
}

/// With its number.
type Played = (u64, PlayedGame);

impl Visit {
    pub(crate) async fn games(&self, id: u64) -> Answer<Games> {
        let job = self.job(id).await?;
        let found = plymill_job_games::numbers(&job.spec).zip(plymill_job_games::players(&job.spec));
        let (numbers, players) = found.ok_or_else(|| Refusal::invalid(format!("job {id} {NO_GAMES}")))?;
        Ok(Games { jobs: self.jobs().clone(), job, numbers, players })
    }
}

impl Games {
    /// Those of these numbers that are finished.
    pub(crate) fn read(
        &self,
        numbers: RangeInclusive<u64>,
    ) -> impl Iterator<Item = Result<Played, ReadError>> {
        let item = |number: &u64| number.saturating_sub(self.numbers.start() - 1);
        let items = item(numbers.start())..=item(numbers.end());
        self.jobs.records(self.job.id).range(Table::Results, items).map(|record| {
            let stored = v1::StoredGame::decode(&*record?.1)?;
            Ok((stored.number, PlayedGame::of(stored).map_err(|_| ReadError::Damaged)?))
        })
    }

    pub(crate) fn one(&self, number: u64) -> Answer<Game> {
        match self.read(number..=number).next().transpose()? {
            Some((_, PlayedGame::Finished(game))) => Ok(*game),
            Some((_, PlayedGame::Failed(cause))) => {
                Err(Refusal::missing(format!("game {number} failed: {cause}")))
            }
            None => Err(Refusal::missing(format!("job {} has not played a game {number}", self.job.id))),
        }
    }

    fn outline(&self, game: &Game) -> Value {
        let [white, black] = self.players.white_and_black(game);
        json!({
            "game": game.number(), "white": white, "black": black, "result": plymill_export::result(game),
            "ending": game.ending().name(), "plies": game.ply_count(), "king_moves": game.king_moves(),
        })
    }
}

#[derive(Deserialize)]
pub(crate) struct Place {
    #[serde(default)]
    after: u64,
}

pub(crate) async fn page(visit: Visit, Path(id): Path<u64>, place: Query<Place>) -> Answer {
    let games = visit.games(id).await?;
    let read = move || {
        let outline = |(number, game): Played| match game {
            PlayedGame::Finished(game) => games.outline(&game),
            PlayedGame::Failed(cause) => json!({ "game": number, "failure": cause }),
        };
        let page = games.read(place.after.saturating_add(1)..=u64::MAX).take(GAMES_PER_PAGE);
        let page = page.map(|played| played.map(outline)).collect::<Result<Value, _>>()?;
        Ok(Json(json!({ "first": games.numbers.start(), "last": games.numbers.end(), "games": page })))
    };
    visit.read(read).await
}

pub(crate) async fn replay(visit: Visit, Path((id, number)): Path<(u64, u64)>) -> Answer {
    let games = visit.games(id).await?;
    let read = move || {
        let game = games.one(number)?;
        let searched = |Ply { position, played, policy, search_value }| {
            let mut fields = of_position(&position);
            fields["thought"] = of_thought(&position, played, search_value, policy.into_iter());
            fields
        };
        let end = game.plies().last().map_or(game.start(), |ply| ply.position.play(ply.played));
        let mut fields = games.outline(&game);
        fields["positions"] = game.plies().map(searched).chain([of_position(&end)]).collect();
        Ok(Json(fields))
    };
    visit.read(read).await
}

pub(crate) fn of_position(position: &Position) -> Value {
    json!({ "fen": position.to_string(), "check": position.is_check() })
}

pub(crate) fn of_move(position: &Position, played: Move) -> Value {
    json!({ "uci": played.to_string(), "san": position.san(played) })
}

/// The move played, the mover's value, and the moves that have any weight, the heaviest first.
pub(crate) fn of_thought(
    position: &Position,
    played: Move,
    value: f32,
    policy: impl Iterator<Item = (Move, f32)>,
) -> Value {
    let mut policy: Vec<_> = policy.filter(|(_, weight)| *weight > 0.0).collect();
    policy.sort_by(|one, other| other.1.total_cmp(&one.1));
    let weighted = |(candidate, weight): (Move, f32)| {
        let mut fields = of_move(position, candidate);
        fields["weight"] = weight.into();
        fields
    };
    let policy: Value = policy.into_iter().map(weighted).collect();
    json!({ "played": of_move(position, played), "value": value, "policy": policy })
}
