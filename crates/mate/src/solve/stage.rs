//! How far a plan has shared out its problem.

use std::time::Duration;

use super::hunt_schedule::HuntSchedule;

#[derive(Clone, Debug)]
pub(super) enum Stage {
    /// One question at a time is about the whole problem.
    Whole,
    /// Each open move is a question, and so is each method of a hunt that is worth making.
    Split { threads: u32, schedule: Option<HuntSchedule> },
    /// Finding the main line had to be split too. These of its moves are settled, the last of them when the
    /// problem had taken the time `since`.
    SplitLine { threads: u32, settled: Vec<usize>, since: Duration },
}

impl Stage {
    /// Among how many threads it is shared.
    pub(super) fn threads(&self) -> u32 {
        match self {
            Self::Whole => 1,
            Self::Split { threads, .. } | Self::SplitLine { threads, .. } => *threads,
        }
    }

    /// The path to the branch whose moves are in question.
    pub(super) fn path(&self) -> &[usize] {
        match self {
            Self::Whole | Self::Split { .. } => &[],
            Self::SplitLine { settled, .. } => settled,
        }
    }

    pub(super) fn is_on_line(&self) -> bool {
        matches!(self, Self::SplitLine { .. })
    }

    pub(super) fn split_among(&mut self, count: u32) {
        match self {
            Self::Whole => *self = Self::Split { threads: count, schedule: None },
            Self::Split { threads, .. } | Self::SplitLine { threads, .. } => *threads = count,
        }
    }

    /// Whether this is the path to a branch of the main line, or to one below that.
    pub(super) fn line_has(&self, path: &[usize]) -> bool {
        self.is_on_line() && path.starts_with(self.path())
    }

    /// Settles one more move of the main line.
    pub(super) fn extend_line(&mut self, index: usize, since: Duration) {
        *self = Self::SplitLine { threads: self.threads(), settled: [self.path(), &[index]].concat(), since };
    }

    pub(super) fn return_to_root(&mut self) {
        if let Self::SplitLine { threads, .. } = *self {
            *self = Self::Split { threads, schedule: None };
        }
    }
}
