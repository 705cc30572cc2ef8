//! The games of self-play or a match: a page of them, one ply by ply, or a file.

use std::collections::VecDeque;
use std::io;
use std::ops::RangeInclusive;

use axum::Json;
use axum::response::Response;
use plymill_coordinator::JobService;
use plymill_export::{Players, write_gif, write_jsonl, write_pgn};
use plymill_job_api::{Job, ReadError, Records, Table};
use plymill_job_games::{NO_GAMES, PlayedGame};
use plymill_pawnwars::{Game, Move, Ply, Position};
use plymill_proto::v1;
use prost::Message;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::download::{Download, Pipe};
use crate::extract::{Path, Query};
use crate::paging::{PER_PAGE, Place};
use crate::{Answer, Refusal, Visit};

struct Games {
    jobs: JobService,
    job: Job,
    numbers: RangeInclusive<u64>,
    players: Players,
}

/// With its number.
type Played = (u64, PlayedGame);

impl Visit {
    async fn games(&self, id: u64) -> Answer<Games> {
        let job = self.job(id).await?;
        let found = plymill_job_games::numbers(&job.spec).zip(plymill_job_games::players(&job.spec));
        let (numbers, players) = found.ok_or_else(|| Refusal::invalid(format!("job {id} {NO_GAMES}")))?;
        Ok(Games { jobs: self.jobs().clone(), job, numbers, players })
    }
}

impl Games {
    /// Those of these numbers that are finished.
    fn read(&self, numbers: RangeInclusive<u64>) -> impl Iterator<Item = Result<Played, ReadError>> {
        let item = |number: &u64| number.saturating_sub(self.numbers.start() - 1);
        let items = item(numbers.start())..=item(numbers.end());
        self.jobs.records(self.job.id).range(Table::Results, items).map(|record| {
            let stored = v1::StoredGame::decode(&*record?.1)?;
            Ok((stored.number, PlayedGame::of(stored).map_err(|_| ReadError::Damaged)?))
        })
    }

    /// The last page of those that are finished among these numbers.
    fn read_last(&self, numbers: RangeInclusive<u64>) -> Result<Vec<Played>, ReadError> {
        // There is no gap up to here, and few games are finished beyond it.
        let unbroken = (self.numbers.start() - 1 + self.job.ready).min(*numbers.end());
        let first = unbroken.saturating_sub(PER_PAGE as u64).max(*numbers.start());
        let mut page = VecDeque::new();
        for played in self.read(first..=*numbers.end()) {
            page.push_back(played?);
            if page.len() > PER_PAGE {
                page.pop_front();
            }
        }
        Ok(page.into())
    }

    fn one(&self, number: u64) -> Answer<Game> {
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

pub(crate) async fn page(visit: Visit, Path(id): Path<u64>, place: Query<Place>) -> Answer {
    let games = visit.games(id).await?;
    let read = move || {
        let outline = |(number, game): Played| match game {
            PlayedGame::Finished(game) => games.outline(&game),
            PlayedGame::Failed(cause) => json!({ "game": number, "failure": cause }),
        };
        let numbers = place.ahead(*games.numbers.end());
        let page = match place.before {
            Some(_) => games.read_last(numbers)?,
            None => games.read(numbers).take(PER_PAGE).collect::<Result<_, _>>()?,
        };
        let has_any = |numbers| games.read(numbers).next().is_some();
        let earlier = page.first().map_or(place.after, |(number, _)| number - 1);
        let later = page.last().map_or(place.before.unwrap_or(u64::MAX), |(number, _)| number + 1);
        Ok(Json(json!({
            "first": games.numbers.start(),
            "last": games.numbers.end(),
            "has_earlier": has_any(0..=earlier),
            "has_later": has_any(later..=u64::MAX),
            "has_network": plymill_job_games::has_network(&games.job.spec),
            "games": Value::from_iter(page.into_iter().map(outline)),
        })))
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

#[derive(Deserialize)]
pub(crate) struct Wanted {
    format: String,
    /// Only this one.
    game: Option<u64>,
}

pub(crate) async fn download(
    visit: Visit,
    Path(id): Path<u64>,
    wanted: Query<Wanted>,
    Query(download): Query<Download>,
) -> Answer<Response> {
    let games = visit.games(id).await?;
    let (job, format) = (games.job.clone(), wanted.format.to_ascii_lowercase());
    let write_game: fn(&_, &_, &mut Pipe) -> io::Result<()> = match (&*format, wanted.game) {
        ("pgn", _) => |game, players, out| write_pgn(game, players, out),
        ("jsonl", _) => |game, players, out| write_jsonl(game, players, out),
        ("gif", Some(_)) => |game, _, out| write_gif(game, out),
        _ => return Err(Refusal::invalid("the format is pgn or jsonl, or gif for one game")),
    };
    if let Some(number) = wanted.game {
        let (game, games) = visit.read(move || games.one(number).map(|game| (game, games))).await?;
        let write = move |out: &mut Pipe| write_game(&game, &games.players, out);
        return Download::default().send(&visit, &job, &format!("-game-{number}.{format}"), write).await;
    }
    let last = games.numbers.start() - 1 + download.last_item(&job);
    let write = move |out: &mut Pipe| {
        games.read(0..=last).try_for_each(|played| match played.map_err(io::Error::other)? {
            (_, PlayedGame::Finished(game)) => write_game(&game, &games.players, out),
            (_, PlayedGame::Failed(_)) => Ok(()),
        })
    };
    download.send(&visit, &job, &format!(".{format}"), write).await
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
