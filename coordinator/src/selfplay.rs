//! The planner of self-play jobs. Each game is an item with a single unit.

use std::collections::HashMap;

use plymill_pawnwars::{Game, Position, Settings};
use plymill_proto::MOST_GAMES;
use plymill_proto::v1::{self, job, stored_game::Outcome, unit};
use prost::Message;

use crate::ids::UnitId;
use crate::planner::{MOST_FAILURES, Planner, Step};
use crate::report::Report;
use crate::scheduler::Offer;
use crate::store::StoreError;

/// Far beyond any run, and within what every JSON reader counts exactly.
const LAST_FIRST_GAME: u64 = 1 << 50;

struct OpenGame {
    opening: Position,
    failures: u8,
}

pub(crate) struct SelfPlayPlanner {
    settings: Settings,
    first_game: u64,
    openings: u64,
    open: HashMap<u64, OpenGame>,
    summary: v1::SelfPlaySummary,
}

impl SelfPlayPlanner {
    pub(crate) fn new(spec: &v1::SelfPlaySpec, summary: Option<job::Summary>) -> Result<Self, String> {
        if !(1..=MOST_GAMES).contains(&spec.games)
            || !(1..=LAST_FIRST_GAME).contains(&spec.first_game)
            || spec.openings == 0
        {
            return Err(format!(
                "a job has an opening and 1 to {MOST_GAMES} games, numbered from 1 or later"
            ));
        }
        Ok(Self {
            settings: spec.checked_settings().map_err(|error| error.to_string())?,
            first_game: spec.first_game,
            openings: spec.openings,
            open: HashMap::new(),
            summary: if let Some(job::Summary::SelfPlay(summary)) = summary {
                summary
            } else {
                Default::default()
            },
        })
    }

    fn number(&self, item: u64) -> u64 {
        self.first_game + item - 1
    }

    fn check(&self, item: u64, report: Report) -> Result<(Box<Game>, Vec<u8>), String> {
        let number = self.number(item);
        let start = || self.settings.start_of(number, &self.open[&item].opening);
        match report {
            Report::Game(game, record) if game.number() == number && game.start() == start() => {
                Ok((game, record))
            }
            Report::Failure(cause) => Err(cause),
            _ => Err("the answer is not the game that was asked for".into()),
        }
    }
}

impl Planner for SelfPlayPlanner {
    fn input_of(&self, item: u64) -> u64 {
        (self.number(item) - 1) % self.openings + 1
    }

    fn open(&mut self, item: u64, input: &[u8], _: Option<&[u8]>) -> Result<Step, StoreError> {
        let opening =
            str::from_utf8(input).ok().and_then(|fen| fen.parse().ok()).ok_or(StoreError::Damaged)?;
        self.open.insert(item, OpenGame { opening, failures: 0 });
        Ok(to_be_played())
    }

    fn question(&self, unit: UnitId) -> unit::Question {
        let opening = self.open[&unit.item].opening.to_string();
        unit::Question::Game(v1::GameQuestion { number: self.number(unit.item), opening })
    }

    fn accept(&mut self, UnitId { item, .. }: UnitId, report: Report, _: bool) -> Step {
        let number = self.number(item);
        let outcome = match self.check(item, report) {
            Ok((game, record)) => {
                self.summary.count(&game);
                Outcome::Record(record)
            }
            Err(cause) => {
                tracing::warn!(game = number, cause, "a unit failed");
                let game = self.open.get_mut(&item).expect("a wanted unit belongs to an open game");
                game.failures += 1;
                if game.failures < MOST_FAILURES {
                    return to_be_played();
                }
                self.summary.failed += 1;
                Outcome::Failure(cause)
            }
        };
        self.open.remove(&item);
        Step::Finished {
            result: v1::StoredGame { number, outcome: Some(outcome) }.encode_to_vec(),
            blob: None,
        }
    }

    fn summary(&self) -> job::Summary {
        job::Summary::SelfPlay(self.summary.clone())
    }
}

fn to_be_played() -> Step {
    Step::Open { offers: vec![Offer { part: 0, rank: 0, easy: true }], progress: None }
}
