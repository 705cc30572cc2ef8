//! The planner of self-play jobs and matches. Each game is an item with a single unit.

use std::collections::HashMap;

use plymill_pawnwars::{Game, Position, Settings};
use plymill_proto::MOST_GAMES;
use plymill_proto::v1::{self, job::Summary, job_spec::Kind, stored_game::Outcome, unit};
use prost::Message;

use crate::ids::{UnitId, WorkerId};
use crate::planner::{Comparison, Failure, Planner, Source, Step};
use crate::report::Report;
use crate::scheduler::Offer;
use crate::store::StoreError;

/// Far beyond any run, and within what every JSON reader counts exactly.
const LAST_FIRST_GAME: u64 = 1 << 50;
/// A match is given up after this many failed games, since an engine that hangs makes each of them slow.
const MOST_FAILED_MATCH_GAMES: usize = 3;

/// Which games a job plays, and from where.
pub(crate) struct Schedule {
    first_game: u64,
    pub games: u64,
    pub openings: u64,
    games_per_opening: u64,
    /// They say how a game's start departs from its opening.
    settings: Settings,
    is_repeatable: bool,
    has_engine: bool,
}

impl Schedule {
    /// Fails with the reason if the job's settings are impossible.
    pub(crate) fn of(kind: &Kind) -> Result<Self, String> {
        let schedule = match kind {
            Kind::Solve(_) | Kind::BestMove(_) => return Err("the job plays no games".into()),
            Kind::SelfPlay(spec) => Self {
                first_game: spec.first_game,
                games: spec.games,
                openings: spec.openings,
                games_per_opening: 1,
                settings: spec.checked_settings().map_err(|error| error.to_string())?,
                is_repeatable: true,
                has_engine: false,
            },
            Kind::MatchPlay(spec) => {
                spec.checked_sides().map_err(|error| error.to_string())?;
                Self {
                    first_game: 1,
                    games: spec.games,
                    openings: spec.openings,
                    games_per_opening: 2,
                    settings: Settings::default(),
                    is_repeatable: spec.is_repeatable(),
                    has_engine: spec.engines().next().is_some(),
                }
            }
        };
        if !(1..=MOST_GAMES).contains(&schedule.games)
            || !(1..=LAST_FIRST_GAME).contains(&schedule.first_game)
            || schedule.openings == 0
        {
            return Err(format!(
                "a job has an opening and 1 to {MOST_GAMES} games, numbered from 1 or later"
            ));
        }
        Ok(schedule)
    }

    pub(crate) fn number(&self, item: u64) -> u64 {
        self.first_game + item - 1
    }

    /// Whether the game has this item's number and start.
    pub(crate) fn asks_for(&self, item: u64, opening: &Position, game: &Game) -> bool {
        let number = self.number(item);
        game.number() == number && game.start() == self.settings.start_of(number, opening)
    }
}

/// The summary of a job that has played no game yet.
pub(crate) fn blank_summary(kind: &Kind) -> Summary {
    match kind {
        Kind::MatchPlay(_) => Summary::MatchPlay(Default::default()),
        _ => Summary::SelfPlay(Default::default()),
    }
}

/// Adds a game to a summary, or why it failed.
pub(crate) fn count(summary: &mut Summary, number: u64, game: Result<&Game, &str>) {
    match (summary, game) {
        (Summary::SelfPlay(sums), Ok(game)) => sums.count(game),
        (Summary::SelfPlay(sums), Err(_)) => sums.failed += 1,
        (Summary::MatchPlay(summary), game) => summary.count(number, game),
        (Summary::Solve(_) | Summary::BestMove(_), _) => {}
    }
}

pub(crate) struct GamesPlanner {
    schedule: Schedule,
    /// The opening of each open game.
    open: HashMap<u64, Position>,
    summary: Summary,
}

impl GamesPlanner {
    pub(crate) fn new(kind: &Kind, summary: Option<Summary>) -> Result<Self, String> {
        let summary = summary.unwrap_or_else(|| blank_summary(kind));
        Ok(Self { schedule: Schedule::of(kind)?, open: HashMap::new(), summary })
    }

    fn finish(&mut self, item: u64, game: Result<&Game, &str>, outcome: Outcome) -> Step {
        let number = self.schedule.number(item);
        self.open.remove(&item);
        count(&mut self.summary, number, game);
        let game = v1::StoredGame { number, outcome: Some(outcome) };
        Step::Finished { result: game.encode_to_vec(), blob: None }
    }
}

impl Planner for GamesPlanner {
    fn input_of(&self, item: u64) -> u64 {
        (self.schedule.number(item) - 1) / self.schedule.games_per_opening % self.schedule.openings + 1
    }

    fn open(&mut self, item: u64, input: &[u8], _: Option<&[u8]>) -> Result<Step, StoreError> {
        let opening =
            str::from_utf8(input).ok().and_then(|fen| fen.parse().ok()).ok_or(StoreError::Damaged)?;
        self.open.insert(item, opening);
        Ok(Step::Open { offers: vec![Offer { part: 0, rank: 0, easy: true }], progress: None })
    }

    fn question(&mut self, unit: UnitId, _: WorkerId) -> unit::Question {
        let opening = self.open[&unit.item].to_string();
        unit::Question::Game(v1::GameQuestion { number: self.schedule.number(unit.item), opening })
    }

    fn accept(&mut self, UnitId { item, .. }: UnitId, report: Report, _: Source) -> Result<Step, String> {
        match report {
            Report::Game(game, record) if self.schedule.asks_for(item, &self.open[&item], &game) => {
                Ok(self.finish(item, Ok(&game), Outcome::Record(record)))
            }
            Report::EngineFault(cause) if self.schedule.has_engine => Ok(self.give_up(item, &cause)),
            _ => Err("the answer is not the game that was asked for".into()),
        }
    }

    fn compare(&self, _: UnitId, reports: [&Report; 2], same_release: bool) -> Comparison {
        match reports {
            [Report::Game(_, one), Report::Game(_, other)] if one == other => {
                Comparison::Agreed(reports[0].clone())
            }
            [Report::Game(one, _), Report::Game(other, _)]
                if !self.schedule.is_repeatable || !same_release || one.kernel() != other.kernel() =>
            {
                Comparison::Incomparable
            }
            _ => Comparison::Contradiction,
        }
    }

    fn give_up(&mut self, item: u64, cause: &str) -> Step {
        self.finish(item, Err(cause), Outcome::Failure(cause.into()))
    }

    fn summary(&self) -> Summary {
        self.summary.clone()
    }

    fn failure(&self) -> Option<Failure> {
        let Summary::MatchPlay(v1::MatchSummary { failures, .. }) = &self.summary else { return None };
        let causes = failures.iter().map(|(number, cause)| format!("game {number}: {cause}"));
        let causes: Vec<_> = causes.take(MOST_FAILED_MATCH_GAMES).collect();
        (!causes.is_empty())
            .then(|| Failure { cause: causes.join("; "), ends_job: causes.len() == MOST_FAILED_MATCH_GAMES })
    }
}
