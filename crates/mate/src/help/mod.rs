//! Lists the solutions of help and series play.

mod fork;
mod pictures;
mod rules;
mod survey;
#[cfg(test)]
mod tests;
mod walk;

use plymill_chess::UnopposedPlay;
use shakmaty::Chess;
use shakmaty::uci::UciMove;

use crate::{Budget, Searcher};
use fork::Spot;
pub use fork::{BadFork, Fork};

/// What a search has found, and what it has left. Together they are all that it was asked.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Listing {
    pub solutions: Vec<Vec<UciMove>>,
    /// In the order in which to go on: what is left of the fork that was stopped, deepest first, and then the
    /// forks that were not begun. None is without a next move.
    pub rest: Vec<Fork>,
}

impl Searcher {
    /// Searches the forks in order, until the budget is spent or it has `most` solutions. It always gets further.
    pub fn list_solutions(
        &mut self,
        start: &Chess,
        play: UnopposedPlay,
        forks: &[Fork],
        most: usize,
        budget: &mut Budget,
    ) -> Result<Listing, BadFork> {
        let mut solutions = Vec::new();
        let mut stack = Vec::from_iter(forks.iter().rev().cloned());
        while solutions.len() < most
            && let Some(fork) = stack.pop()
        {
            if let Some(spot) = Spot::new(start, play, &fork)? {
                let listing = spot.survey(self.table(), most - solutions.len(), budget);
                solutions.extend(listing.solutions);
                stack.extend(listing.rest.into_iter().rev());
            }
            if budget.check().is_err() {
                break;
            }
        }
        Ok(Listing { solutions, rest: stack.into_iter().rev().collect() })
    }
}
