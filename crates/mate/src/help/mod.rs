//! Lists the solutions of help and series play.

use plymill_chess::{UnopposedPlay, moves_in_text_order};
use shakmaty::uci::UciMove;
use shakmaty::{CastlingMode, Chess};

use crate::{Budget, Searcher};

/// Part of a problem: the lines of exactly `plies` that begin with `line`, and go on with one of `next`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Fork {
    pub plies: u16,
    pub line: Vec<UciMove>,
    pub next: Vec<UciMove>,
}

/// What a search has found, and what it has left. Together they are all that it was asked.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Listing {
    pub solutions: Vec<Vec<UciMove>>,
    /// In the order in which to go on: what is left of the fork that was stopped, deepest first, and then the
    /// forks that were not begun. None is without a next move.
    pub rest: Vec<Fork>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the line cannot be played in this problem")]
pub struct BadFork;

impl Fork {
    /// A whole problem, as one fork for each length, shortest first.
    pub fn roots(start: &Chess, play: UnopposedPlay) -> Vec<Self> {
        let next =
            Vec::from_iter(moves_in_text_order(start).iter().map(|m| m.to_uci(CastlingMode::Standard)));
        let root = |play: UnopposedPlay| Self { plies: play.plies, line: Vec::new(), next: next.clone() };
        play.lengths().map(root).filter(|fork| !fork.next.is_empty()).collect()
    }
}

impl Searcher {
    /// Searches the forks in order, until the budget is spent or it has `most` solutions.
    pub fn list_solutions(
        &mut self,
        start: &Chess,
        play: UnopposedPlay,
        forks: &[Fork],
        most: usize,
        budget: &mut Budget,
    ) -> Result<Listing, BadFork> {
        let mut stack = Vec::from_iter(forks.iter().rev().cloned());
        let mut solutions = Vec::new();
        while solutions.len() < most
            && budget.spend().is_ok()
            && let Some(mut fork) = stack.pop()
        {
            let line = [&fork.line[..], &[fork.next.pop().ok_or(BadFork)?]].concat();
            let play = UnopposedPlay { plies: fork.plies, ..play };
            stack.extend(Some(fork).filter(|fork| !fork.next.is_empty()));
            let Some((_, end)) = play.replay(start, &line) else { continue };
            if line.len() < play.plies.into() {
                let root = Fork::roots(&end, play).pop();
                stack.extend(root.map(|root| Fork { line, ..root }));
            } else if play.aim.is_reached(&end) {
                solutions.push(line);
            }
        }
        Ok(Listing { solutions, rest: stack.into_iter().rev().collect() })
    }
}
