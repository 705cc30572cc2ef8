//! Asks for each game once, and takes the record that replays as that game.

use std::collections::HashMap;

use plymill_job_api::{
    Answer, BadAnswer, BadRecord, Comparison, Effort, Finished, JobFailure, Offer, Planner, Question, Report,
    Source, Step, Summary, UnitId, WorkerId, words,
};
use plymill_pawnwars::{Game, Position};
use plymill_proto::v1::{self, stored_game::Outcome};
use prost::Message;

use super::{PlayedGame, Schedule, Tally};

/// A game that has been replayed, and its record.
#[derive(Clone)]
struct Replayed(Box<Game>, Vec<u8>);

/// Why an engine's game could not be finished.
struct EngineFault(String);

pub(crate) fn effort_to_verify(answer: &Answer) -> Option<Effort> {
    match answer {
        Answer::Game(_) => Some(Effort::Heavy),
        Answer::EngineFault(_) => Some(Effort::Slight),
        _ => None,
    }
}

pub(crate) fn verify(answer: Answer) -> Result<Report, BadAnswer> {
    match answer {
        Answer::Game(record) => match Game::decode(&record) {
            Ok(game) => Ok(Report::on_trust(Replayed(Box::new(game), record))),
            Err(error) => Err(BadAnswer::new(format!("the game does not replay: {error}"))),
        },
        Answer::EngineFault(cause) => Ok(Report::conclusive(EngineFault(words::tidy(&cause)))),
        _ => Err(BadAnswer::wrong_kind()),
    }
}

pub(crate) struct GamesPlanner<T> {
    schedule: Schedule,
    /// The opening of each open game.
    open: HashMap<u64, Position>,
    tally: T,
}

impl<T: Tally> GamesPlanner<T> {
    pub(crate) fn new(schedule: Schedule, blank: T, so_far: Option<&Summary>) -> Self {
        let tally = so_far.and_then(T::in_summary).cloned().unwrap_or(blank);
        Self { schedule, open: HashMap::new(), tally }
    }

    fn finish(&mut self, item: u64, game: &PlayedGame, outcome: Outcome) -> Finished {
        let number = self.schedule.number(item);
        self.open.remove(&item);
        self.tally.count(number, game);
        Finished { result: v1::StoredGame { number, outcome: Some(outcome) }.encode_to_vec(), blob: None }
    }
}

impl<T: Tally> Planner for GamesPlanner<T> {
    fn input_of(&self, item: u64) -> u64 {
        self.schedule.opening(item)
    }

    fn open(&mut self, item: u64, input: &[u8], _: Option<&[u8]>) -> Result<Step, BadRecord> {
        self.open.insert(item, String::from_utf8_lossy(input).parse().map_err(BadRecord::new)?);
        Ok(Step::Open(vec![Offer { easy: true, ..Offer::default() }]))
    }

    fn question(&mut self, unit: UnitId, _: WorkerId) -> Question {
        let opening = self.open[&unit.item].to_string();
        Question::Game(v1::GameQuestion { number: self.schedule.number(unit.item), opening })
    }

    fn accept(&mut self, UnitId { item, .. }: UnitId, report: Report, _: Source) -> Result<Step, BadAnswer> {
        if let Some(EngineFault(cause)) = report.get().filter(|_| self.schedule.has_engine) {
            return Ok(Step::Finished(self.give_up(item, cause)));
        }
        match report.take() {
            Ok(Replayed(game, record)) if self.schedule.asks_for(item, &self.open[&item], &game) => {
                Ok(Step::Finished(self.finish(item, &PlayedGame::Finished(game), Outcome::Record(record))))
            }
            _ => Err(BadAnswer::new("the answer is not the game that was asked for")),
        }
    }

    fn compare(&self, _: UnitId, reports: [&Report; 2], same_release: bool) -> Comparison {
        match reports.map(Report::get) {
            [Some(Replayed(_, one)), Some(Replayed(_, other))] if one == other => {
                Comparison::Agreed(reports[0].clone())
            }
            [Some(Replayed(one, _)), Some(Replayed(other, _))]
                if !self.schedule.is_repeatable || !same_release || !one.is_comparable_with(other) =>
            {
                Comparison::Incomparable
            }
            _ => Comparison::Contradiction,
        }
    }

    fn give_up(&mut self, item: u64, cause: &str) -> Finished {
        self.finish(item, &PlayedGame::Failed(cause.into()), Outcome::Failure(cause.into()))
    }

    fn summary(&self) -> Summary {
        self.tally.summary()
    }

    fn is_settled(&self) -> bool {
        self.tally.is_settled()
    }

    fn failure(&self) -> Option<JobFailure> {
        self.tally.failure()
    }
}
