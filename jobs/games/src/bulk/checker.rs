//! What the stored games of a job must be.

use plymill_job_api::{BadRecord, BadSettings, Checker, FinishedItem, Job};
use plymill_pawnwars::Position;
use plymill_proto::v1;
use prost::Message;

use super::{PlayedGame, Schedule, Tally};

pub(crate) struct GameChecker<'a, T> {
    schedule: Schedule,
    stated: &'a T,
    counted: T,
}

impl<'a, T: Tally> GameChecker<'a, T> {
    pub(crate) fn new(schedule: Schedule, blank: T, job: &'a Job) -> Result<Self, BadSettings> {
        let stated = job.summary.as_ref().and_then(T::in_summary).filter(|_| schedule.games == job.total);
        Ok(Self { schedule, stated: stated.ok_or_else(BadSettings::unlike_job)?, counted: blank })
    }
}

impl<T: Tally> Checker for GameChecker<'_, T> {
    fn inputs(&self) -> u64 {
        self.schedule.openings
    }

    fn input(&self, input: &[u8]) -> Result<(), BadRecord> {
        opening(input).map(drop)
    }

    fn result(&mut self, FinishedItem { item, input, result, blob }: FinishedItem) -> Result<(), BadRecord> {
        let stored = v1::StoredGame::decode(result)
            .map_err(|error| BadRecord::new(format!("the game does not decode: {error}")))?;
        let number = self.schedule.number(item);
        if stored.number != number {
            return Err(BadRecord::new(format!("it holds game {}, not game {number}", stored.number)));
        }
        let played = PlayedGame::of(stored).map_err(BadRecord::new)?;
        if let PlayedGame::Finished(game) = &played
            && let Some(opening) = input.and_then(|input| opening(input).ok())
            && !self.schedule.asks_for(item, &opening, game)
        {
            return Err(BadRecord::new(format!("the game has another number or start than game {number}")));
        }
        self.counted.count(number, &played);
        if blob.is_some() { Err(BadRecord::new("it is a game, but has a tree")) } else { Ok(()) }
    }

    fn summary_agrees(&self) -> bool {
        self.counted == *self.stated
    }

    fn is_settled(&self) -> bool {
        self.counted.is_settled()
    }
}

fn opening(input: &[u8]) -> Result<Position, BadRecord> {
    Position::parse_opening(&String::from_utf8_lossy(input)).map_err(BadRecord::new)
}

#[cfg(test)]
mod tests {
    use plymill_job_api::{Kind, Summary};
    use plymill_pawnwars::{Game, Settings};
    use plymill_proto::v1::stored_game::Outcome;

    use super::*;
    use crate::selfplay::{self, SelfPlay};

    const KIND: SelfPlay = SelfPlay { inference: crate::ON_CPU };

    fn game(number: u64) -> Vec<u8> {
        let mut played = Vec::new();
        let games = [(number, Position::default())].into_iter();
        plymill_pawnwars::SelfPlay::default()
            .play(&Settings::default(), None, games, |_| true, |_, record| played = record)
            .unwrap();
        played
    }

    fn stored(number: u64, record: Vec<u8>) -> Vec<u8> {
        v1::StoredGame { number, outcome: Some(Outcome::Record(record)) }.encode_to_vec()
    }

    fn job() -> Job {
        let spec =
            selfplay::spec(v1::SelfPlaySpec { first_game: 1, games: 1, openings: 1, ..Default::default() });
        let mut sums = v1::SelfPlaySummary::default();
        selfplay::count(&mut sums, &Game::decode(&game(1)).unwrap());
        Job { spec, summary: Some(Summary::SelfPlay(sums)), total: 1, ..Job::default() }
    }

    #[test]
    fn sound_games_add_up_to_the_summary() {
        let job = job();
        let mut checker = KIND.checker(&job).unwrap();
        assert!(!checker.summary_agrees());
        assert_eq!(
            checker.result(FinishedItem { item: 1, input: None, result: &stored(1, game(1)), blob: None }),
            Ok(())
        );
        assert!(checker.summary_agrees());
        assert!(KIND.checker(&Job { total: 2, ..job.clone() }).is_err());
    }

    #[test]
    fn games_are_replayed() {
        let job = job();
        let opening = Position::default().to_string();
        for (result, fault) in [
            (vec![0xff; 9], "the game does not decode"),
            (stored(1, game(1)[..100].to_vec()), "the game does not replay"),
            (stored(2, game(2)), "it holds game 2"),
            (stored(1, game(2)), "the game has another number"),
        ] {
            let finished =
                FinishedItem { item: 1, input: Some(opening.as_bytes()), result: &result, blob: None };
            let found = KIND.checker(&job).unwrap().result(finished).unwrap_err().to_string();
            assert!(found.starts_with(fault), "{found}");
        }
        assert!(KIND.checker(&job).unwrap().input(&[0xff; 9]).is_err());
    }
}
