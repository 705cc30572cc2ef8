//! The planner of self-play jobs. Each game is an item with a single unit.

use std::collections::HashMap;

use plymill_pawnwars::{Position, Settings};
use plymill_proto::MOST_GAMES;
use plymill_proto::v1::{self, job, stored_game::Outcome, unit};
use prost::Message;

use crate::ids::UnitId;
use crate::planner::{Comparison, Planner, Step};
use crate::report::Report;
use crate::scheduler::Offer;
use crate::store::StoreError;

/// Far beyond any run, and within what every JSON reader counts exactly.
const LAST_FIRST_GAME: u64 = 1 << 50;

pub(crate) struct SelfPlayPlanner {
    settings: Settings,
    first_game: u64,
    openings: u64,
    /// The opening of each open game.
    open: HashMap<u64, Position>,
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

    fn finish(&mut self, item: u64, outcome: Outcome) -> Step {
        self.open.remove(&item);
        let game = v1::StoredGame { number: self.number(item), outcome: Some(outcome) };
        Step::Finished { result: game.encode_to_vec(), blob: None }
    }
}

impl Planner for SelfPlayPlanner {
    fn input_of(&self, item: u64) -> u64 {
        (self.number(item) - 1) % self.openings + 1
    }

    fn open(&mut self, item: u64, input: &[u8], _: Option<&[u8]>) -> Result<Step, StoreError> {
        let opening =
            str::from_utf8(input).ok().and_then(|fen| fen.parse().ok()).ok_or(StoreError::Damaged)?;
        self.open.insert(item, opening);
        Ok(Step::Open { offers: vec![Offer { part: 0, rank: 0, easy: true }], progress: None })
    }

    fn question(&self, unit: UnitId) -> unit::Question {
        let opening = self.open[&unit.item].to_string();
        unit::Question::Game(v1::GameQuestion { number: self.number(unit.item), opening })
    }

    fn accept(&mut self, UnitId { item, .. }: UnitId, report: Report, _: bool) -> Result<Step, String> {
        let number = self.number(item);
        match report {
            Report::Game(game, record)
                if game.number() == number
                    && game.start() == self.settings.start_of(number, &self.open[&item]) =>
            {
                self.summary.count(&game);
                Ok(self.finish(item, Outcome::Record(record)))
            }
            _ => Err("the answer is not the game that was asked for".into()),
        }
    }

    fn compare(&self, _: UnitId, reports: [&Report; 2], same_release: bool) -> Comparison {
        match reports {
            [Report::Game(_, one), Report::Game(_, other)] if one == other => {
                Comparison::Agreed(reports[0].clone())
            }
            [Report::Game(one, _), Report::Game(other, _)]
                if !same_release || one.kernel() != other.kernel() =>
            {
                Comparison::Incomparable
            }
            _ => Comparison::Contradiction,
        }
    }

    fn give_up(&mut self, item: u64, cause: &str) -> Step {
        self.summary.failed += 1;
        self.finish(item, Outcome::Failure(cause.into()))
    }

    fn summary(&self) -> job::Summary {
        job::Summary::SelfPlay(self.summary.clone())
    }
}
