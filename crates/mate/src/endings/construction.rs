//! Shares out the passes of one table's analysis, in pieces that any thread may take.

use std::ops::Range;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

use plymill_chess::Mover;

use super::retrograde::{Analysis, Pass};

/// About a tenth of a millisecond.
const PIECE: usize = 2048;

pub(super) struct Construction {
    pub analysis: Analysis,
    progress: Mutex<Progress>,
    pass_ended: Condvar,
}

struct Progress {
    /// `None` once the table is finished.
    pass: Option<Pass>,
    /// The placements of the pass that have been taken, and those that are done.
    taken: usize,
    done: usize,
    /// The longest mate so far, in this ending or a lesser one.
    longest: u8,
}

impl Construction {
    pub(super) fn new(analysis: Analysis, longest_lesser: u8) -> Self {
        let progress = Progress { pass: Some(Pass::Setup), taken: 0, done: 0, longest: longest_lesser };
        Self { analysis, progress: Mutex::new(progress), pass_ended: Condvar::new() }
    }

    pub(super) fn longest(&self) -> u8 {
        self.lock().longest
    }

    /// Does one piece, and gives its count of placements. `None` means that the table is finished.
    pub(super) fn advance(&self) -> Option<usize> {
        let (pass, piece) = self.take()?;
        let has_found = self.analysis.run(pass, piece.clone());
        let mut progress = self.lock();
        if let Pass::Mates(_, moves) = pass
            && has_found
        {
            progress.longest = progress.longest.max(moves);
        }
        progress.done += piece.len();
        if progress.done == self.analysis.ending.layout.count() {
            // A mate leads to one that is a move shorter.
            let is_last = matches!(pass, Pass::Mates(Mover::Attacks, moves) if moves > progress.longest);
            *progress = Progress { pass: (!is_last).then(|| pass.next()), taken: 0, done: 0, ..*progress };
            self.pass_ended.notify_all();
        }
        Some(piece.len())
    }

    fn take(&self) -> Option<(Pass, Range<usize>)> {
        let count = self.analysis.ending.layout.count();
        let waited = self.pass_ended.wait_while(self.lock(), |progress| progress.taken == count);
        let mut progress = waited.unwrap_or_else(PoisonError::into_inner);
        let (pass, piece) = (progress.pass?, progress.taken..count.min(progress.taken + PIECE));
        progress.taken = piece.end;
        Some((pass, piece))
    }

    fn lock(&self) -> MutexGuard<'_, Progress> {
        self.progress.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
