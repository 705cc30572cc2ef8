//! Endings of up to four men, solved exactly. A process builds a table once its searches have spent a fair part
//! of the time that building takes, and keeps it for later puzzles.
//!
//! A table holds one side's mates, and no position with a castling right or an en passant square. The search goes on
//! through those, to the positions after them.

mod construction;
mod ending;
mod material;
mod placement;
mod retrograde;
mod shelf;
#[cfg(test)]
mod tests;

use std::sync::OnceLock;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};

use plymill_chess::{MAX_DISTANCE, Mover};
use shakmaty::{Bitboard, Color, Square};

use self::material::{MOST_MEN, Material};
use self::placement::{Layout, Man, Placement};
use self::shelf::Shelf;
use crate::board::Board;
use crate::table::Entry;
use crate::{Budget, Stopped};

/// With fewer moves left, the search is about as quick as a table.
const FEWEST_MOVES: u8 = 4;
/// A table is built after one search of such a position for every so many of its placements.
const PLACEMENTS_PER_MISS: usize = 8;

const NO_MATE: Entry = Entry { disproved: MAX_DISTANCE, ..Entry::UNKNOWN };

/// Whether a position has so few men that a table can hold it.
#[inline(always)]
pub(crate) fn is_ending(men: Bitboard) -> bool {
    // Quicker than a count where the processor has no instruction for that.
    (0..MOST_MEN + 2).fold(men, |men, _| men.without_first()).is_empty()
}

/// The tables of one process.
pub(crate) struct Endings {
    shelf: Shelf,
    threads: usize,
    /// By the number of their material.
    demands: Box<[Demand]>,
    /// One of the threads that build has helpers.
    is_helped: AtomicBool,
}

#[derive(Default)]
struct Demand {
    /// The positions that were searched for want of the table.
    misses: AtomicUsize,
    /// How many of them it takes to have it built. `None` if it does not fit.
    enough: OnceLock<Option<usize>>,
}

impl Endings {
    pub(crate) fn new(bytes: usize, threads: usize) -> Self {
        let demands = ending::blank(Material::COUNT);
        Self { shelf: Shelf::new(bytes), threads, demands, is_helped: AtomicBool::new(false) }
    }

    /// The memory that they take now.
    pub(crate) fn bytes(&self) -> usize {
        self.shelf.bytes()
    }

    /// The exact bounds of a position, if its table is there.
    #[inline]
    pub(crate) fn probe(&self, board: &Board, mover: Mover) -> Option<Entry> {
        let (placement, king) = seen_by_attacker(board, mover)?;
        self.entry(&placement, king, mover)
    }

    /// The same for a position that would otherwise be searched so many moves deep. That may build its table.
    pub(crate) fn probe_or_build(
        &self,
        board: &Board,
        mover: Mover,
        moves: u8,
        budget: &mut Budget,
    ) -> Result<Option<Entry>, Stopped> {
        let Some((placement, king)) = seen_by_attacker(board, mover) else { return Ok(None) };
        let found = self.entry(&placement, king, mover);
        if found.is_some() || moves < FEWEST_MOVES {
            return Ok(found);
        }
        self.note_miss(&placement.material(), budget)?;
        Ok(self.entry(&placement, king, mover))
    }

    fn entry(&self, placement: &Placement, king: Square, mover: Mover) -> Option<Entry> {
        let material = placement.material();
        if !material.can_mate() {
            return Some(NO_MATE);
        }
        let distance = self.shelf.read(&material, |ending| ending.distance(mover, placement, king))?;
        Some(distance.map_or(NO_MATE, |moves| Entry {
            disproved: moves.saturating_sub(1),
            proved: moves,
            ..Entry::UNKNOWN
        }))
    }

    fn note_miss(&self, material: &Material, budget: &mut Budget) -> Result<(), Stopped> {
        let Demand { misses, enough } = &self.demands[material.number()];
        let enough = enough.get_or_init(|| {
            let placements: usize = material.with_lesser().iter().map(Layout::count_for).sum();
            self.shelf.can_hold(material).then_some(placements / PLACEMENTS_PER_MISS)
        });
        if enough.is_some_and(|enough| misses.fetch_add(1, Relaxed) >= enough) {
            self.build(material, budget)?;
            misses.store(0, Relaxed);
        }
        Ok(())
    }

    /// Builds a table that the shelf can hold, and its lesser ones. What is done is kept if it is stopped.
    fn build(&self, material: &Material, budget: &mut Budget) -> Result<(), Stopped> {
        let has_helpers = !self.is_helped.swap(true, Relaxed);
        let is_over = AtomicBool::new(false);
        let pieces = || std::iter::from_fn(|| self.shelf.advance(material));
        let built = std::thread::scope(|scope| {
            for _ in (1..self.threads).filter(|_| has_helpers) {
                // One that the system refuses only makes it slower.
                let help = || pieces().find(|_| is_over.load(Relaxed));
                std::thread::Builder::new().spawn_scoped(scope, help).ok();
            }
            // A piece is paid for afterwards, so that the smallest budget gets further too.
            let built = pieces().try_for_each(|placements| budget.spend_many(placements as u64));
            is_over.store(true, Relaxed);
            built
        });
        self.is_helped.fetch_and(!has_helpers, Relaxed);
        built
    }
}

/// The position with the attacker as White, and the square of the defender's king. `None` if no table holds it.
#[inline]
fn seen_by_attacker(board: &Board, mover: Mover) -> Option<(Placement, Square)> {
    if !is_ending(board.occupied()) || board.castling_rooks().any() || board.has_en_passant() {
        return None;
    }
    let (attacker, men, attacking, defending) = match mover {
        Mover::Attacks => (board.turn(), board.us(), board.our_king(), board.their_king()),
        Mover::GetsMated => (!board.turn(), board.them(), board.their_king(), board.our_king()),
    };
    let seen = |square: Square| attacker.fold_wb(square, square.flip_vertical());
    let man = |square| Man {
        piece: board.role_at(square).of(Color::from_white(men.contains(square))),
        square: seen(square),
    };
    let others = board.occupied().without(attacking).without(defending);
    Some((Placement::new(seen(attacking), others.into_iter().map(man)), seen(defending)))
}
