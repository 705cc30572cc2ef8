//! What is still to be searched once a problem is solved: the audit of its stored solution, and the
//! variations to print.

mod audit;
mod study;
#[cfg(test)]
mod tests;

use std::time::{Duration, Instant};

pub use audit::{Audit, Dual, Failure};
use plymill_tree::Play;
use shakmaty::Move;
pub use study::Detail;

use crate::{Budget, Control, Limits, Problem, Searcher};

#[derive(Clone, Debug)]
pub struct ReviewQuestion {
    /// Its distance is the one that the stored moves are held to.
    pub problem: Problem,
    /// Legal lines of a stored solution, the main one first. Duals are looked for in that one, under the goal `Keys`.
    pub lines: Vec<Vec<Move>>,
    /// The keys to write out, and how fully.
    pub study: Option<(Vec<Move>, Detail)>,
    /// For all of it. It is not sliced, since it costs about as much as a search that is over.
    pub limits: Limits,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Review {
    /// `None` if a limit cut it short.
    pub audit: Option<Audit>,
    /// Empty if a limit cut it short.
    pub study: Vec<Play>,
    pub nodes: u64,
    pub time: Duration,
}

impl Searcher {
    pub fn review(&mut self, question: &ReviewQuestion, control: &Control) -> Review {
        let start = Instant::now();
        let ReviewQuestion { problem, lines, study, limits } = question;
        let mut budget =
            Budget::new(control, limits.nodes, limits.time.and_then(|time| start.checked_add(time)));
        let audit = self.audit(problem, lines, &mut budget).ok();
        let study =
            study.as_ref().and_then(|(keys, detail)| self.study(problem, keys, *detail, &mut budget).ok());
        budget.report();
        Review { audit, study: study.unwrap_or_default(), nodes: budget.nodes(), time: start.elapsed() }
    }
}
