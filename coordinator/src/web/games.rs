//! The games of self-play or a match: a page of them, and one ply by ply.

use std::ops::RangeInclusive;

use axum::Json;
use axum::extract::{Path, Query};
use plymill_export::Players;
use plymill_pawnwars::{Game, Move, Ply, Position};
use plymill_proto::v1::{self, stored_game::Outcome};
use prost::Message;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Answer, Refusal, Site, State};
use crate::ids::JobId;
use crate::store::{Store, StoreError, Table};

const GAMES_PER_PAGE: usize = 50;

pub(super) struct Games {
    store: Store,
    pub job: v1::Job,
    pub numbers: RangeInclusive<u64>,
    pub players: Players,
}

/// A game's number, and the game or why it could not be played.
type Played = (u64, Result<Game, String>);

impl Site {
    pub(super) async fn games(&self, id: u64) -> Answer<Games> {
        let job = self.job(id).await?;
        let found = job.game_numbers().zip(job.players());
        let (numbers, players) = found.ok_or_else(|| Refusal::invalid(format!("job {id} plays no games")))?;
        Ok(Games { store: self.store.clone(), job, numbers, players })
    }
}

impl Games {
    /// Those of these numbers that are finished.
    pub(super) fn read(
        &self,
        numbers: RangeInclusive<u64>,
    ) -> impl Iterator<Item = Result<Played, StoreError>> {
        let item = |number: &u64| number.saturating_sub(self.numbers.start() - 1);
        let records = self.store.records(
            JobId(self.job.id),
            Table::Results,
            item(numbers.start())..=item(numbers.end()),
        );
        records.map(|record| {
            let v1::StoredGame { number, outcome } = Message::decode(&*record?.1)?;
            match outcome.ok_or(StoreError::Damaged)? {
                Outcome::Record(record) => {
                    Ok((number, Ok(Game::decode(&record).map_err(|_| StoreError::Damaged)?)))
                }
                Outcome::Failure(cause) => Ok((number, Err(cause))),
            }
        })
    }

    pub(super) fn one(&self, number: u64) -> Answer<Game> {
        match self.read(number..=number).next().transpose()? {
            Some((_, game)) => {
                game.map_err(|cause| Refusal::missing(format!("game {number} failed: {cause}")))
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
pub(super) struct Place {
    #[serde(default)]
    after: u64,
}

pub(super) async fn page(site: State, Path(id): Path<u64>, place: Query<Place>) -> Answer {
    let games = site.games(id).await?;
    let read = move || {
        let outline = |(number, game): Played| {
            game.map_or_else(|cause| json!({ "game": number, "failure": cause }), |game| games.outline(&game))
        };
        let page = games.read(place.after.saturating_add(1)..=u64::MAX).take(GAMES_PER_PAGE);
        let page = page.map(|played| played.map(outline)).collect::<Result<Value, _>>()?;
        Ok(Json(json!({ "first": games.numbers.start(), "last": games.numbers.end(), "games": page })))
    };
    site.read(read).await
}

pub(super) async fn replay(site: State, Path((id, number)): Path<(u64, u64)>) -> Answer {
    let games = site.games(id).await?;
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
    site.read(read).await
}

pub(super) fn of_position(position: &Position) -> Value {
    json!({ "fen": position.to_string(), "check": position.is_check() })
}

pub(super) fn of_move(position: &Position, played: Move) -> Value {
    json!({ "uci": played.to_string(), "san": position.san(played) })
}

/// The move played, the mover's value, and the moves that have any weight, the heaviest first.
pub(super) fn of_thought(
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
