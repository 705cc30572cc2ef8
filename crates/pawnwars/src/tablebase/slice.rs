//! Solves the positions of one pawn structure, from the slices that follow it.
//!
//! Each round rates every king move by the best reply so far. That starts from draws everywhere, and after `n`
//! plies it is exact for a game that is drawn once `n` plies have passed without a pawn move or a capture.

use multiversion::multiversion;

use super::grid::Grid;
use super::outcome::{DRAWS, LONGEST_WIN, NO_MOVE, WINS_AT_ONCE, code_before};
use super::structure::{Kings, PawnMove, Side, Structure};
use super::{Tablebase, Unsolved};
use crate::Ending;
use crate::rules::squares;

/// For each side, the byte of its move into each placement, which is [`NO_MOVE`] where that would be illegal.
/// Where its king stands on an enemy pawn, the byte is that of the capture.
pub(super) struct Slice([Grid; 2]);

impl Slice {
    pub(super) fn after(&self, side: Side) -> &Grid {
        &self.0[side as usize]
    }
}

/// What stays the same from round to round, for each side.
pub(super) struct Equations([Terms; 2]);

struct Terms {
    /// The mask of the placements that a move of this side may leave.
    legal: Grid,
    /// As in a [`Slice`], and 0 elsewhere.
    captures: Grid,
    /// Its best pawn move where it is to move, or a draw where it is stalemated.
    exits: Grid,
}

#[multiversion(targets("x86_64+avx512f+avx512bw", "x86_64+avx2"))]
pub(super) fn solve(structure: Structure, tablebase: &Tablebase) -> Result<Box<Slice>, Unsolved> {
    let equations = Equations::new(structure, tablebase);
    let mut near = equations.0[Side::Near as usize].all_drawn();
    loop {
        let far = equations.round(Side::Far, &near);
        let next = equations.round(Side::Near, &far);
        if next == near {
            let is_too_long = [&near, &far].iter().any(|grid| grid.any(|code| code == LONGEST_WIN + 1));
            return if is_too_long { Err(Unsolved::TooLong) } else { Ok(Box::new(Slice([near, far]))) };
        }
        near = next;
    }
}

impl Equations {
    /// The tablebase holds every successor.
    #[inline(always)]
    pub(super) fn new(structure: Structure, tablebase: &Tablebase) -> Self {
        Self([Terms::new(structure, Side::Near, tablebase), Terms::new(structure, Side::Far, tablebase)])
    }

    /// The bytes of the moves of `side`, if the game is drawn once `plies` more have passed in this slice,
    /// or as soon as a side's move reaches one of its placements in `drawn`.
    pub(super) fn solve_within(&self, side: Side, plies: u8, drawn: &[(Side, Kings)]) -> Grid {
        let mut mover = if plies.is_multiple_of(2) { side } else { side.other() };
        // Only checkmate comes before the fifty-move rule, and no king gives it.
        let mut reached = self.0[mover as usize].all_drawn();
        for plies_left in (0..=plies).rev() {
            drawn.iter().filter(|(by, _)| *by == mover).for_each(|&(_, kings)| reached.set(kings, DRAWS));
            if plies_left > 0 {
                mover = mover.other();
                reached = self.round(mover, &reached);
            }
        }
        reached
    }

    /// The bytes of the moves of `side`, from those of the other side's king moves.
    #[inline(always)]
    fn round(&self, side: Side, replies: &Grid) -> Grid {
        let Terms { legal, captures, .. } = &self.0[side as usize];
        let mut grid = self.0[side.other() as usize].exits;
        grid.raise_by_steps(side.other(), replies);
        grid.update(legal, |reply, legal| code_before(reply) & legal);
        grid.update(captures, u8::max);
        grid
    }
}

impl Terms {
    #[inline(always)]
    fn new(structure: Structure, side: Side, tablebase: &Tablebase) -> Self {
        let victims = structure.pawns(side.other());
        let (free, safe) = (!structure.occupied(), !side.other().attacks(victims));
        let mut legal = Grid::with_kings_on(side, free & safe, free);
        legal.update(&Grid::APART, u8::min);
        let mut terms = Self { legal, captures: Grid::filled(0), exits: Grid::filled(NO_MOVE) };

        for victim in squares(victims & safe).map(|victim| 1 << victim) {
            let mut capture = tablebase.grid(structure.without(victim), side);
            capture.update(&Grid::with_kings_on(side, victim, !0), u8::min);
            terms.captures.update(&capture, u8::max);
        }
        for played in structure.pawn_moves(side) {
            let codes = match played {
                PawnMove::Promotion { target } => {
                    const _: () = assert!(WINS_AT_ONCE == u8::MAX, "a mask stands for the win");
                    Grid::with_kings_on(side, safe & !target, !target)
                }
                PawnMove::Step { after } => tablebase.grid(after, side),
                PawnMove::DoublePush { over, after } => double_push(after, side, over, tablebase),
            };
            terms.exits.update(&codes, u8::max);
        }

        let mut stalemates = terms.exits;
        stalemates.raise_by_steps(side, &terms.all_drawn());
        let unchecked = Grid::with_kings_on(side, safe, !0);
        stalemates.update(&unchecked, |best, unchecked| if best == NO_MOVE { DRAWS & unchecked } else { 0 });
        terms.exits.update(&stalemates, u8::max);
        terms
    }

    #[inline(always)]
    fn all_drawn(&self) -> Grid {
        let mut grid = self.legal;
        grid.update(&self.captures, |legal, capture| legal & DRAWS | capture);
        grid
    }
}

/// Its slice knows nothing of a capture en passant, which may be the best reply, or the only one.
#[inline(always)]
fn double_push(after: Structure, side: Side, over: u64, tablebase: &Tablebase) -> Grid {
    let enemy = side.other();
    let mut codes = tablebase.grid(after, side);
    let capturers = side.attacks(over) & after.pawns(enemy);
    if capturers != 0 {
        let mut captures = Grid::filled(NO_MOVE);
        for origin in squares(capturers) {
            let taken = after.without(side.ahead(over)).with_move(enemy, 1 << origin, over);
            captures.update(&tablebase.grid(taken, enemy), u8::max);
        }
        for kings in Kings::all().filter(|&kings| captures.at(kings) != NO_MOVE) {
            let (ignored, taken) = (codes.at(kings), code_before(captures.at(kings)));
            let is_forced = || after.position(kings, enemy).ending() == Some(Ending::Stalemate);
            if taken < ignored || ignored == DRAWS && taken > DRAWS && is_forced() {
                codes.set(kings, taken);
            }
        }
    }
    codes.update(&Grid::with_kings_on(side, !over, !over), u8::min);
    codes
}
