//! The call that brings games out, and reading one.

use std::ops::RangeInclusive;

use plymill_job_api::{Batch, Call, Handler, Job, JobId, ReadError, Records, ResultsQuery, Table};
use plymill_pawnwars::{Game, RecordError};
use plymill_proto::v1::{self, stored_game::Outcome};
use prost::Message;

/// Said of a job of another kind.
pub const NO_GAMES: &str = "plays no games";

pub(crate) const STREAM_GAMES: Call = Call {
    path: "/plymill.v1.Jobs/StreamGames",
    handler: Handler::Results {
        read: |request| Ok(Box::new(GamesQuery(Message::decode(request)?))),
        other_kind: NO_GAMES,
    },
};

pub enum PlayedGame {
    Finished(Box<Game>),
    /// Why it could not be played.
    Failed(String),
}

#[derive(Debug, thiserror::Error)]
pub enum DamagedGame {
    #[error("the game is empty")]
    Empty,
    #[error("the game does not replay: {0}")]
    Record(#[from] RecordError),
}

impl PlayedGame {
    pub fn of(stored: v1::StoredGame) -> Result<Self, DamagedGame> {
        Ok(match stored.outcome.ok_or(DamagedGame::Empty)? {
            Outcome::Record(record) => Self::Finished(Box::new(Game::decode(&record)?)),
            Outcome::Failure(cause) => Self::Failed(cause),
        })
    }
}

struct GamesQuery(v1::StreamGamesRequest);

impl ResultsQuery for GamesQuery {
    fn job(&self) -> JobId {
        JobId(self.0.job)
    }

    fn after(&self, job: &Job) -> u64 {
        let before_first = super::numbers(&job.spec).map_or(0, |numbers| numbers.start() - 1);
        self.0.after.saturating_sub(before_first)
    }

    fn waits(&self) -> bool {
        !self.0.no_wait
    }

    fn read(
        &mut self,
        records: &dyn Records,
        items: RangeInclusive<u64>,
    ) -> Result<Option<Batch>, ReadError> {
        let mut batch = v1::GameBatch::default();
        let mut last = None;
        let mut bytes = 0;
        for game in records.range(Table::Results, items) {
            let (item, game) = game?;
            batch.games.push(Message::decode(&*game)?);
            last = Some(item);
            bytes += game.len();
            if bytes >= Batch::BYTES {
                break;
            }
        }
        Ok(last.map(|last| Batch { messages: vec![batch.encode_to_vec()], last }))
    }
}
