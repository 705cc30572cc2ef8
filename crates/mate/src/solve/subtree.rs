//! One slice of the work on the tree below a position.

use std::collections::VecDeque;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use plymill_tree::{Extent, Kind, Size, Tree};
use shakmaty::Chess;

use super::builder::{Builder, Unbuilt};
use crate::notes::Oracle;
use crate::{Budget, Control, Limits, Notes, Searcher};

/// A smaller tree is built again from its notes in a few milliseconds.
const FEWEST_NODES_KEPT: usize = 5000;

/// Which tree is wanted.
#[derive(Clone, Debug, PartialEq)]
pub struct Subtree {
    pub position: Chess,
    pub kind: Kind,
    /// The attacker's moves left.
    pub left: u8,
    pub quiet_moves: Option<u8>,
    pub extent: Extent,
    /// A proof's answers are the first fastest in UCI text order. That takes disproofs, which may
    /// cost far more than the proof did.
    pub settle_ties: bool,
}

/// How far the building of a subtree has come.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Bookmark {
    pub notes: Notes,
    pub nodes: usize,
}

#[derive(Clone, Debug)]
pub struct SubtreeQuestion {
    pub subtree: Subtree,
    /// It is too large past this.
    pub room: Size,
    pub bookmark: Bookmark,
    /// What may be spent once the bookmark is reached.
    pub slice: Limits,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum SubtreeOutcome {
    /// Unless the extent is full, a position that is not won gives a root with no moves.
    Built(Tree),
    TooLarge,
    /// The slice ran out, or was cancelled.
    Paused,
}

#[derive(Clone, Debug)]
pub struct SubtreeAnswer {
    pub outcome: SubtreeOutcome,
    /// Its notes are those that the slice adds to the question's.
    pub reached: Bookmark,
    pub nodes: u64,
    pub time: Duration,
}

/// Only another worker's false word can lead here.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("a position that was said to be won is not")]
pub struct NotWon;

impl Searcher {
    pub fn subtree(
        &mut self,
        question: &SubtreeQuestion,
        control: &Control,
    ) -> Result<SubtreeAnswer, NotWon> {
        let start = Instant::now();
        let SubtreeQuestion { subtree, room, bookmark, slice } = question;
        let table = self.table().clone();
        let mut builder =
            table.drafts.take(subtree, &bookmark.notes).unwrap_or_else(|| Builder::new(subtree.clone()));
        let mut oracle = Oracle::new(self, Budget::unstarted(control, *slice), bookmark.notes.clone());
        let built = builder.build(&mut oracle, *room, bookmark.nodes, control);
        oracle.budget.report();
        let nodes = oracle.budget.nodes();
        let reached = Bookmark { notes: oracle.notes.after(bookmark.notes.bits()), nodes: builder.nodes() };
        let outcome = match built {
            Ok(()) => SubtreeOutcome::Built(builder.into_tree()),
            Err(Unbuilt::TooLarge) => SubtreeOutcome::TooLarge,
            Err(Unbuilt::NotWon) => return Err(NotWon),
            Err(Unbuilt::Stopped) => {
                if !control.is_cancelled() {
                    table.drafts.keep(builder, oracle.notes);
                }
                SubtreeOutcome::Paused
            }
        };
        Ok(SubtreeAnswer { outcome, reached, nodes, time: start.elapsed() })
    }
}

/// The unfinished subtrees of one process, which spare their next slices the way back to the bookmark.
/// Together they fit the limit of one tree.
pub(crate) struct Drafts {
    /// The newest first, each with all of its notes.
    kept: Mutex<VecDeque<(Builder, Notes)>>,
    most: usize,
}

impl Drafts {
    pub(crate) fn new(most: usize) -> Self {
        Self { kept: Mutex::default(), most }
    }

    fn take(&self, subtree: &Subtree, notes: &Notes) -> Option<Builder> {
        let mut kept = self.lock();
        let place = kept.iter().position(|(builder, own)| builder.subtree() == subtree && own == notes)?;
        kept.remove(place).map(|(builder, _)| builder)
    }

    fn keep(&self, builder: Builder, notes: Notes) {
        if builder.nodes() >= FEWEST_NODES_KEPT {
            let mut kept = self.lock();
            kept.push_front((builder, notes));
            kept.truncate(self.most);
            let mut nodes = 0;
            kept.retain(|(builder, _)| {
                nodes += builder.nodes();
                nodes <= Size::LIMIT.nodes
            });
        }
    }

    fn lock(&self) -> MutexGuard<'_, VecDeque<(Builder, Notes)>> {
        self.kept.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
