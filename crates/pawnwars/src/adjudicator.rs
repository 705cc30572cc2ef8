//! Ends a game as soon as the tablebase knows its result.

use std::sync::{Mutex, PoisonError};

use crate::{EXACT_PAWNS, Line, Recorder, Tablebase};

/// Threads share one, since each ending is then solved once.
pub struct Adjudicator(Mutex<Tablebase>);

impl Default for Adjudicator {
    fn default() -> Self {
        Self::new(0)
    }
}

impl Adjudicator {
    /// It takes what one ending needs even if that is more, so that no game depends on the memory.
    pub fn new(memory_bytes: usize) -> Self {
        Self(Mutex::new(Tablebase::new(memory_bytes.max(Tablebase::ONE_ENDING))))
    }

    /// If few enough pawns are left, records one last ply with exact targets and returns true.
    /// The game must not be over.
    #[inline]
    pub fn ends(&self, line: &Line, recorder: &mut Recorder) -> bool {
        let is_solved = line.position().pawn_count() <= EXACT_PAWNS;
        if is_solved {
            let solution = self.0.lock().unwrap_or_else(PoisonError::into_inner).solve_game(line, || true);
            recorder.push_solved(line.position(), &solution.expect("the tablebase holds any one ending"));
        }
        is_solved
    }
}
