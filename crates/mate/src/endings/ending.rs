//! The distances to mate in one ending.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use plymill_chess::Mover;
use shakmaty::{Bitboard, Square};

use super::material::Material;
use super::placement::{Layout, Placement};

/// Enough for a mate in 62. The longest with four men is in 43.
const BITS: usize = 6;

/// Squares of Black's king. In each pass of the analysis, a word has one writer.
#[derive(Default)]
pub(super) struct Kings(AtomicU64);

impl Kings {
    #[inline]
    pub(super) fn get(&self) -> Bitboard {
        Bitboard(self.0.load(Relaxed))
    }

    #[inline]
    pub(super) fn set(&self, squares: Bitboard) {
        self.0.store(squares.0, Relaxed);
    }
}

/// For each square of Black's king, the attacker's moves plus one, or 0 for no mate. A word holds the same bit of
/// all 64 numbers, so they are compared at once.
#[derive(Default)]
struct Distances([Kings; BITS]);

pub(super) struct Ending {
    pub layout: Layout,
    attacking: Box<[Distances]>,
    defending: Box<[Distances]>,
}

impl Ending {
    /// With no mates yet.
    pub(super) fn new(material: Material) -> Self {
        let layout = Layout::new(material);
        Self { attacking: blank(layout.count()), defending: blank(layout.count()), layout }
    }

    pub(super) fn bytes_for(material: &Material) -> usize {
        2 * size_of::<Distances>() * Layout::count_for(material)
    }

    fn side(&self, mover: Mover) -> &[Distances] {
        if mover == Mover::Attacks { &self.attacking } else { &self.defending }
    }

    pub(super) fn record(&self, mover: Mover, index: usize, kings: Bitboard, moves: u8) {
        for (bit, word) in self.side(mover)[index].0.iter().enumerate() {
            if (moves + 1) >> bit & 1 == 1 {
                word.set(word.get() | kings);
            }
        }
    }

    /// The attacker's moves, which are 0 in checkmate.
    pub(super) fn distance(&self, mover: Mover, placement: &Placement, king: Square) -> Option<u8> {
        let (index, mirror) = self.layout.index(placement.king, &placement.men);
        let king = mirror.square(king);
        let words = self.side(mover)[index].0.iter().rev();
        words.fold(0, |number, word| number << 1 | u8::from(word.get().contains(king))).checked_sub(1)
    }

    /// The squares on which Black's king is mated within so many moves.
    pub(super) fn mated_within(&self, mover: Mover, placement: &Placement, moves: u8) -> Bitboard {
        let (index, mirror) = self.layout.index(placement.king, &placement.men);
        let (mut mated, mut later) = (Bitboard::EMPTY, Bitboard::EMPTY);
        for (bit, word) in self.side(mover)[index].0.iter().map(Kings::get).enumerate() {
            mated |= word;
            later = if (moves + 1) >> bit & 1 == 1 { later & word } else { later | word };
        }
        mirror.undo(mated & !later)
    }
}

pub(super) fn blank<T: Default>(count: usize) -> Box<[T]> {
    std::iter::repeat_with(T::default).take(count).collect()
}
