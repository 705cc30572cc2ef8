//! Exact endings, solved as they are asked for.
//!
//! The positions with one pawn structure are a slice of king placements. A pawn move or a capture never leads
//! back, so the slices form an acyclic graph, and a position needs only those that it can reach.

mod grid;
mod outcome;
mod slice;
mod solution;
mod structure;
#[cfg(test)]
mod tests;

use rustc_hash::FxHashMap;

use self::grid::Grid;
pub use self::outcome::Outcome;
use self::slice::{Equations, Slice};
pub use self::solution::Solution;
use self::structure::{Kings, Side, Structure};
use crate::rules::CLOCK_LIMIT;
use crate::{Line, Move, Position};

/// Players and games use the tablebase from this many pawns down, counting both colours.
pub const EXACT_PAWNS: u32 = 3;

/// With its share of the map, which may be half empty and being copied.
const BYTES_PER_SLICE: usize = size_of::<Slice>() + 128;

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Unsolved {
    #[error("the ending does not fit in the memory")]
    TooLarge,
    #[error("the ending has a win of more than {} moves", outcome::LONGEST_WIN)]
    TooLong,
    #[error("solving was stopped")]
    Stopped,
}

/// What it has solved stays for later questions, until the memory is needed for others.
///
/// ```
/// use plymill_pawnwars::{Outcome, Tablebase};
///
/// let position = "4k3/8/4K3/4P3/8/8/8/8 w - -".parse()?;
/// let solution = Tablebase::new(1 << 20).solve(&position, || true)?;
/// assert_eq!(solution.outcome(), Outcome::Win { plies: 9 });
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Tablebase {
    /// Of a structure and its mirror image, only the lesser is kept.
    slices: FxHashMap<Structure, Box<Slice>>,
    most_slices: usize,
}

impl Tablebase {
    /// The bytes that hold any one ending of up to [`EXACT_PAWNS`].
    pub const ONE_ENDING: usize = 6 << 20;

    pub fn new(memory_bytes: usize) -> Self {
        Self { slices: FxHashMap::default(), most_slices: memory_bytes / BYTES_PER_SLICE }
    }

    /// The pawn structures that it holds.
    pub fn structures(&self) -> usize {
        self.slices.len()
    }

    pub fn bytes(&self) -> usize {
        self.slices.len() * BYTES_PER_SLICE
    }

    /// Ignores the fifty-move rule and repetition. The game must not be over.
    ///
    /// `go_on` is asked before each new slice, which takes some microseconds. What was solved before a stop is kept.
    pub fn solve(&mut self, position: &Position, go_on: impl FnMut() -> bool) -> Result<Solution, Unsolved> {
        let side = Side::to_move_in(position);
        self.prepare(position, side, go_on)?;
        Ok(Solution::new(position, |played| self.outcome_of(position, side, played)))
    }

    /// Solves every ending of up to [`EXACT_PAWNS`] ahead of time.
    pub fn solve_all(&mut self) -> Result<(), Unsolved> {
        Structure::all(EXACT_PAWNS).try_for_each(|structure| self.add(structure, &mut || true))
    }

    /// The same as [`Self::solve`] for a game, in which the fifty-move rule or a third repetition may spoil a win.
    ///
    /// A pawn move or a capture forgets both, and no ending of up to [`EXACT_PAWNS`] lasts fifty moves.
    /// So only the present slice is solved again.
    pub(crate) fn solve_game(
        &mut self,
        line: &Line,
        go_on: impl FnMut() -> bool,
    ) -> Result<Solution, Unsolved> {
        let position = line.position();
        let solution = self.solve(position, go_on)?;
        let plies_left = CLOCK_LIMIT.saturating_sub(position.halfmoves);
        let is_in_time = |(_, outcome): &(Move, Outcome)| outcome.plies() <= Some(plies_left.into());
        if !line.has_repeated() && solution.moves().iter().all(is_in_time) {
            return Ok(solution);
        }
        let side = Side::to_move_in(position);
        let drawn = line.stood_twice().map(|earlier| {
            let to_move = if earlier.turn() == position.turn() { side } else { side.other() };
            (to_move.other(), Kings::of(&earlier, to_move))
        });
        let equations = Equations::new(Structure::of(position, side), self);
        let reached = equations.solve_within(side, plies_left.saturating_sub(1), &Vec::from_iter(drawn));
        Ok(Solution::new(position, |played| match position.play(played) {
            after if after.halfmoves == 0 => self.outcome_of(position, side, played),
            after => Outcome::of_code(reached.at(Kings::of(&after, side.other()))),
        }))
    }

    /// For the mover, who is `side` in a structure that has been prepared.
    fn outcome_of(&self, position: &Position, side: Side, played: Move) -> Outcome {
        let after = position.play(played);
        if played.is_promotion() {
            return Outcome::Win { plies: 1 };
        } else if after.en_passant != 0 {
            // A slice knows nothing of that right.
            return Solution::new(&after, |reply| self.outcome_of(&after, side.other(), reply))
                .outcome()
                .before();
        }
        let (slice, is_mirrored) = self.slice(Structure::of(&after, side.other()));
        let kings = Kings::of(&after, side.other());
        Outcome::of_code(slice.after(side).at(if is_mirrored { kings.mirrored() } else { kings }))
    }

    /// The values after a move of `side` that reaches a structure which has been prepared.
    fn grid(&self, structure: Structure, side: Side) -> Grid {
        let (slice, is_mirrored) = self.slice(structure);
        if is_mirrored { slice.after(side).mirrored() } else { *slice.after(side) }
    }

    fn slice(&self, structure: Structure) -> (&Slice, bool) {
        let kept = structure.canonical();
        (&self.slices[&kept], kept != structure)
    }

    fn prepare(
        &mut self,
        position: &Position,
        side: Side,
        mut go_on: impl FnMut() -> bool,
    ) -> Result<(), Unsolved> {
        let mut add = |tablebase: &mut Self| {
            tablebase.add(Structure::of(position, side), &mut go_on)?;
            let mut captures = position.moves().into_iter().filter(|&played| position.is_en_passant(played));
            captures.try_for_each(|played| {
                tablebase.add(Structure::of(&position.play(played), side.other()), &mut go_on)
            })
        };
        // The slices of earlier questions may be what takes the room.
        let was_empty = self.slices.is_empty();
        match add(self) {
            Err(Unsolved::TooLarge) if !was_empty => {
                self.slices.clear();
                add(self)
            }
            added => added,
        }
    }

    /// With every slice that follows from it.
    fn add(&mut self, structure: Structure, go_on: &mut impl FnMut() -> bool) -> Result<(), Unsolved> {
        let structure = structure.canonical();
        if self.slices.contains_key(&structure) {
            return Ok(());
        }
        for next in structure.successors() {
            self.add(next, go_on)?;
        }
        if self.slices.len() >= self.most_slices {
            return Err(Unsolved::TooLarge);
        } else if !go_on() {
            return Err(Unsolved::Stopped);
        }
        let slice = slice::solve(structure, self)?;
        self.slices.insert(structure, slice);
        Ok(())
    }
}
