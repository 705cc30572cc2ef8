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

use crate::notes::Oracle;
use crate::{Budget, Control, Limits, Notes, Problem, Searcher};

#[derive(Clone, Debug)]
pub struct ReviewQuestion {
    /// Its distance is the one that the stored moves are held to.
    pub problem: Problem,
    /// Legal lines of a stored solution, the main one first. Duals are looked for in that one, under the goal `Keys`.
    pub lines: Vec<Vec<Move>>,
    /// The keys to write out, and how fully.
    pub study: Option<(Vec<Move>, Detail)>,
    /// For all that is left of it.
    pub limits: Limits,
    /// It pauses after this long, if that is less than the limit.
    pub slice: Option<Duration>,
    /// Of the slices so far.
    pub notes: Notes,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Review {
    /// `None` if it was cut short.
    pub audit: Option<Audit>,
    /// Empty if it was cut short.
    pub study: Vec<Play>,
    /// The slice ran out, and the limits have not.
    pub is_paused: bool,
    /// What this slice adds to the question's.
    pub notes: Notes,
    pub nodes: u64,
    pub time: Duration,
}

impl Searcher {
    pub fn review(&mut self, question: &ReviewQuestion, control: &Control) -> Review {
        let start = Instant::now();
        let ReviewQuestion { problem, lines, study, limits, slice, notes } = question;
        let slice = slice.filter(|&slice| limits.time.is_none_or(|limit| slice < limit));
        let budget = Budget::unstarted(control, Limits { time: slice.or(limits.time), ..*limits });
        let mut oracle = Oracle::new(self, budget, notes.clone());
        let audit = oracle.audit(problem, lines);
        let study = match study {
            Some((keys, detail)) if audit.is_ok() => oracle.study(problem, keys, *detail),
            _ => Ok(Vec::new()),
        };
        oracle.budget.report();
        Review {
            is_paused: (audit.is_err() || study.is_err())
                && slice.is_some()
                && !oracle.budget.is_out_of_nodes(),
            audit: audit.ok(),
            study: study.unwrap_or_default(),
            notes: oracle.notes.after(notes.bits()),
            nodes: oracle.budget.nodes(),
            time: start.elapsed(),
        }
    }
}
