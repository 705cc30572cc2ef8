//! How far a plan has come: for people to see, and for a later plan to take up.

use super::{Plan, Wanted};
use crate::solve::branch::Branch;
use crate::{Answer, BadAnswer, Part, SplitPoint};

/// How far a search has come.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Standing {
    /// The least distance that is still open. `None` once only the main line is left to find.
    pub distance: Option<u8>,
    /// Of the moves at that distance, from 0 to 1.
    pub share_settled: f64,
}

impl Plan {
    /// The sum of the answers so far.
    pub fn progress(&self) -> Answer {
        self.progress_along(&[])
    }

    /// The part of the progress that the answer to a question may have changed.
    pub fn progress_after(&self, wanted: &Wanted) -> Answer {
        match wanted.part {
            Part::RootMove(index) => self.progress_along(&[&wanted.path[..], &[index]].concat()),
            Part::Hunt(_) => self.progress_with(Vec::new()),
            Part::Whole | Part::Line => self.progress(),
        }
    }

    fn progress_along(&self, path: &[usize]) -> Answer {
        self.progress_with(self.root.split_points(path))
    }

    fn progress_with(&self, split_points: Vec<SplitPoint>) -> Answer {
        let (time, nodes) = self.cost();
        Answer {
            known: self.root.known.clone(),
            split_points,
            facts: Vec::new(),
            unfinished: true,
            nodes,
            time,
        }
    }

    /// Takes up the progress of an earlier plan for the same problem: its sum at some time, and then the parts
    /// that changed, in order. After an error, the plan is of no use.
    pub fn resume(&mut self, progress: &[Answer]) -> Result<(), BadAnswer> {
        for step in progress {
            self.root.known.merge(&self.root.problem, &step.known)?;
            step.split_points.iter().try_for_each(|point| self.root.split_at(point))?;
            (self.allowance.time, self.allowance.nodes) = (step.time, step.nodes);
        }
        self.root.merge_upward()?;
        if !self.is_split() && progress.iter().any(|step| !step.split_points.is_empty()) {
            self.stage.split_among(1);
        }
        self.reconsider();
        Ok(())
    }

    pub fn standing(&self) -> Standing {
        self.standing.unwrap_or_else(|| self.work_out_standing())
    }

    pub(super) fn work_out_standing(&self) -> Standing {
        let Branch { problem, known, .. } = &self.root;
        let distance = known.next_open_move(problem).map(|index| known.moves[index].disproved + 1);
        Standing {
            distance,
            share_settled: distance.map_or(1.0, |distance| self.root.share_settled(distance)),
        }
    }
}
