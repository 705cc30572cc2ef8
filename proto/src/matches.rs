//! What a match's settings may be, and how its games add up to a score.

use plymill_export::Players;
use plymill_pawnwars::{Game, Score, colour_of_a};

use crate::v1::match_side::{Limit, Player};
use crate::v1::{MatchSide, MatchSpec, MatchSummary, match_summary::Outcomes};
use crate::{LONGEST_NAME, MOST_OPENINGS, Malformed, malformed};

const MOST_MATCH_GAMES: u64 = 2 * MOST_OPENINGS as u64;
const MOST_NODES: u64 = 1_000_000_000;
const HOUR_MS: u64 = 3_600_000;
const LONGEST_ENGINE_NAME: usize = 64;

/// In `MatchSummary::unscored`, beside the half points.
const FAILED: u8 = 3;
const UNFINISHED: u8 = 4;

pub fn engine_capability(name: &str) -> String {
    format!("engine:{name}")
}

pub fn check_engine_name(name: &str) -> Result<(), Malformed> {
    let is_plain = name.starts_with(|first: char| first.is_ascii_alphanumeric())
        && name.chars().all(|letter| letter.is_ascii_alphanumeric() || "._-".contains(letter));
    if is_plain && name.len() <= LONGEST_ENGINE_NAME {
        return Ok(());
    }
    Err(malformed(format!(
        "an engine's name is a word of up to {LONGEST_ENGINE_NAME} letters, digits, dots, dashes and \
         underscores, which --engine NAME=PROGRAM gives a meaning"
    )))
}

impl MatchSide {
    pub fn network(&self) -> Option<&str> {
        if let Some(Player::Network(hash)) = &self.player { Some(hash) } else { None }
    }

    pub fn engine(&self) -> Option<&str> {
        if let Some(Player::Engine(name)) = &self.player { Some(name) } else { None }
    }

    /// Its name with its limit, which tells apart two sides that are otherwise the same.
    fn label(&self) -> String {
        let name = &self.name;
        match self.limit {
            Some(Limit::Nodes(nodes)) if self.engine().is_some() => format!("{name} ({nodes} nodes)"),
            Some(Limit::Nodes(simulations)) => format!("{name} ({simulations} simulations)"),
            Some(Limit::Milliseconds(time)) => format!("{name} ({time} ms)"),
            None => name.clone(),
        }
    }

    fn check(&self) -> Result<(), Malformed> {
        if self.name.len() > LONGEST_NAME {
            return Err(malformed(format!("a side's name has at most {LONGEST_NAME} bytes")));
        }
        match self.limit {
            Some(Limit::Nodes(1..=MOST_NODES) | Limit::Milliseconds(1..=HOUR_MS)) => {
                self.engine().map_or(Ok(()), check_engine_name)
            }
            _ => Err(malformed(format!(
                "a move takes 1 to {MOST_NODES} simulations or nodes, or from 1 ms to an hour"
            ))),
        }
    }
}

impl MatchSpec {
    pub fn sides(&self) -> impl Iterator<Item = &MatchSide> {
        self.a.iter().chain(&self.b)
    }

    pub fn players(&self) -> Players {
        Players::Match([&self.a, &self.b].map(|side| side.as_ref().map(MatchSide::label).unwrap_or_default()))
    }

    pub fn engines(&self) -> impl Iterator<Item = &str> {
        self.sides().filter_map(MatchSide::engine)
    }

    /// Whether a game comes out the same whenever it is played.
    pub fn is_repeatable(&self) -> bool {
        self.sides().all(|side| side.engine().is_none() && matches!(side.limit, Some(Limit::Nodes(_))))
    }

    /// Sides A and B. Fails if the settings are impossible.
    pub fn checked_sides(&self) -> Result<[&MatchSide; 2], Malformed> {
        let (a, b) =
            self.a.as_ref().zip(self.b.as_ref()).ok_or_else(|| malformed("a match has two sides"))?;
        if !(2..=MOST_MATCH_GAMES).contains(&self.games) || !self.games.is_multiple_of(2) {
            return Err(malformed(format!(
                "a match has an even number of games, from 2 to {MOST_MATCH_GAMES}, as each opening is \
                 played with both colours"
            )));
        }
        if !(1..=HOUR_MS).contains(&self.engine_timeout_ms) {
            return Err(malformed("an engine's timeout is from 1 ms to an hour"));
        }
        a.check().and(b.check()).map(|()| [a, b])
    }
}

impl MatchSummary {
    /// Takes each game once, or why it failed. The order makes no difference in the end.
    pub fn count(&mut self, number: u64, game: Result<&Game, &str>) {
        let sums = self.sums.get_or_insert_default();
        let mark = match game {
            Ok(game) => {
                sums.count(game);
                game.winner().map_or(1, |winner| if winner == colour_of_a(number) { 2 } else { 0 })
            }
            Err(cause) => {
                sums.failed += 1;
                self.failures.insert(number, cause.into());
                FAILED
            }
        };
        self.enter(number, mark);
    }

    fn enter(&mut self, number: u64, mark: u8) {
        let Some(at) = number.checked_sub(self.scored + 1).map(|at| at as usize) else { return };
        self.unscored.resize(self.unscored.len().max(at + 1), UNFINISHED);
        self.unscored[at] = mark;
        let finished = self.unscored.iter().take_while(|&&mark| mark != UNFINISHED).count();
        let ready: Vec<u8> = self.unscored.drain(..finished - finished % 2).collect();
        self.scored += ready.len() as u64;
        for &[white, black] in ready.as_chunks().0.iter().filter(|[white, black]| *white.max(black) < FAILED)
        {
            self.pairs.resize(5, 0);
            self.pairs[usize::from(white + black)] += 1;
            for (outcomes, half_points) in [(&mut self.as_white, white), (&mut self.as_black, black)] {
                let outcomes = outcomes.get_or_insert_default();
                *[&mut outcomes.losses, &mut outcomes.draws, &mut outcomes.wins][usize::from(half_points)] +=
                    1;
            }
        }
    }

    pub fn both_colours(&self) -> Outcomes {
        let [white, black] = [self.as_white, self.as_black].map(Option::unwrap_or_default);
        Outcomes {
            wins: white.wins + black.wins,
            draws: white.draws + black.draws,
            losses: white.losses + black.losses,
        }
    }

    /// Side A's, once a pair has been scored.
    pub fn score(&self) -> Option<Score> {
        Score::of_pairs(self.pairs.as_slice().try_into().ok()?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quick_games_wait_for_the_games_before_them() {
        let mut summary = MatchSummary::default();
        for (number, mark) in [(3, 2), (4, 2), (6, 2), (2, 1), (7, 2)] {
            summary.enter(number, mark);
            assert_eq!(summary.score(), None);
        }
        summary.enter(1, 0);
        assert_eq!((summary.scored, &summary.pairs[..]), (4, &[0, 1, 0, 0, 1][..]));
        summary.enter(5, FAILED);
        assert_eq!((summary.scored, &summary.unscored[..]), (6, &[2][..]));
        assert_eq!(summary.score().unwrap().share, 2.5 / 4.0);
        let (white, black) = (summary.as_white.unwrap(), summary.as_black.unwrap());
        assert_eq!([white.wins, white.draws, white.losses], [1, 0, 1]);
        assert_eq!([black.wins, black.draws, black.losses], [1, 1, 0]);
    }

    #[test]
    fn an_engines_name_is_no_path_or_command() {
        assert!(check_engine_name("stockfish-15.1_avx2").is_ok());
        for name in ["", "/bin/sh", "../sh", "a/b", "-x", "sh -c x", "a;b", "a\nb", &"a".repeat(65)] {
            assert!(check_engine_name(name).is_err(), "{name}");
        }
    }
}
