//! The rules of help and series play, on plain shakmaty: who moves when, and what is a solution.

use shakmaty::uci::UciMove;
use shakmaty::{Chess, Move};

use crate::{Unopposed, UnopposedPlay, after, pass};

impl UnopposedPlay {
    /// The same play at each length that a solution may have, shortest first.
    pub fn lengths(self) -> impl DoubleEndedIterator<Item = Self> {
        let (first, step) = match self.genre {
            Unopposed::Help => (2 - self.plies % 2, 2),
            Unopposed::Series => (1, 1),
            Unopposed::SeriesHelp => (2, 1),
        };
        (first..=self.plies).step_by(step).map(move |plies| Self { plies, ..self })
    }

    /// Whether the side that begins also makes the last move.
    pub fn starter_finishes(self) -> bool {
        match self.genre {
            Unopposed::Help => self.plies % 2 == 1,
            Unopposed::Series => true,
            Unopposed::SeriesHelp => false,
        }
    }

    /// Whether the side that has just moved moves again, when so many plies are left.
    pub fn moves_again(self, left: u16) -> bool {
        match self.genre {
            Unopposed::Help => false,
            Unopposed::Series => left > 0,
            Unopposed::SeriesHelp => left > 1,
        }
    }

    /// The position after a legal move that leaves so many plies. `None` if it checks in the middle of a series.
    pub fn after(self, position: &Chess, played: Move, left: u16) -> Option<Chess> {
        let next = after(position, played);
        if self.moves_again(left) { pass(&next) } else { Some(next) }
    }

    /// Plays the first moves of a line of full length. It gives each with the position before it, and the last position.
    pub fn replay(self, start: &Chess, line: &[UciMove]) -> Option<(Vec<(Chess, Move)>, Chess)> {
        let mut left = self.plies;
        let mut position = start.clone();
        let mut steps = Vec::new();
        for uci in line {
            left = left.checked_sub(1)?;
            let played = uci.to_move(&position).ok()?;
            let next = self.after(&position, played, left)?;
            steps.push((std::mem::replace(&mut position, next), played));
        }
        Some((steps, position))
    }

    /// If the line solves the problem, at any of its lengths: each move with the position before it.
    pub fn replay_solution(self, start: &Chess, line: &[UciMove]) -> Option<Vec<(Chess, Move)>> {
        let play = self.lengths().find(|play| usize::from(play.plies) == line.len())?;
        let (steps, end) = play.replay(start, line)?;
        self.aim.is_reached(&end).then_some(steps)
    }
}
