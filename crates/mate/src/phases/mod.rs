//! Works out the play of a forced problem whose keys are known, in slices that resume from notes.

#[cfg(test)]
mod tests;
mod writer;

use std::time::{Duration, Instant};

use plymill_chess::ForcedPlay;
use plymill_tree::ForcedPhases;
use shakmaty::{Chess, Move};

use crate::notes::Oracle;
use crate::{Budget, Control, Limits, Notes, Searcher};

#[derive(Clone, Debug)]
pub struct PhasesQuestion {
    pub position: Chess,
    pub play: ForcedPlay,
    /// Every key, with the fewest moves in which it solves.
    pub keys: Vec<(Move, u8)>,
    pub set_play: bool,
    /// The most refutations that a try may have. With 0 there are no tries.
    pub refutations: u8,
    /// Without threats, every defence is a variation.
    pub threats: bool,
    /// For all that is left of it.
    pub limits: Limits,
    /// It pauses after this long, if that is less than the limit.
    pub slice: Option<Duration>,
    /// Of the slices so far.
    pub notes: Notes,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct PhasesAnswer {
    /// `None` if it was stopped.
    pub phases: Option<ForcedPhases>,
    /// The slice ran out, and the limits have not.
    pub is_paused: bool,
    /// What this slice adds to the question's.
    pub notes: Notes,
    pub nodes: u64,
    pub time: Duration,
}

impl Searcher {
    /// The result does not depend on the slices, or on what the table holds.
    pub fn phases(&mut self, question: &PhasesQuestion, control: &Control) -> PhasesAnswer {
        let start = Instant::now();
        let PhasesQuestion { limits, slice, notes, .. } = question;
        let slice = slice.filter(|&slice| limits.time.is_none_or(|limit| slice < limit));
        let budget = Budget::unstarted(control, Limits { time: slice.or(limits.time), ..*limits });
        let mut oracle = Oracle::new(self, budget, notes.clone());
        let phases = oracle.phases(question, ForcedPhases::MOST_MOVES).ok();
        oracle.budget.report();
        PhasesAnswer {
            is_paused: phases.is_none() && slice.is_some() && !oracle.budget.is_out_of_nodes(),
            phases,
            notes: oracle.notes.after(notes.bits()),
            nodes: oracle.budget.nodes(),
            time: start.elapsed(),
        }
    }
}
