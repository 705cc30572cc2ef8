//! The flat network's sparse inputs, as a set of bits and as a list of indices.

use super::patterns::around;
use crate::architecture::{FLAT_INPUTS, SQUARE_PLANES};
use crate::evaluation::PLANES;

const WORDS: usize = FLAT_INPUTS.div_ceil(64);
/// How many indices are written between two tests for the end of a word.
const UNROLL: usize = 4;

/// Bit `i` is input `i`.
#[derive(Clone, Copy)]
pub(super) struct Inputs([u64; WORDS]);

/// Room for the indices of any set.
pub(super) struct IndexList([u16; FLAT_INPUTS + UNROLL]);

impl Default for IndexList {
    fn default() -> Self {
        Self([0; _])
    }
}

impl Inputs {
    pub(super) const NONE: Self = Self([0; WORDS]);
    /// For each side, the planes of its king and of where that can go.
    pub(super) const KINGS_AND_STEPS: [[usize; 2]; 2] = [[1, 4], [3, 5]];

    #[inline(always)]
    pub(super) fn new(planes: &[u64; PLANES]) -> Self {
        let mut words = [0; WORDS];
        words[..SQUARE_PLANES].copy_from_slice(&planes[..SQUARE_PLANES]);
        for (index, files) in planes[SQUARE_PLANES..].iter().enumerate() {
            words[SQUARE_PLANES] |= (files & 0xff) << (8 * index);
        }
        Self(words)
    }

    /// The same position, if a king's input stood for all its steps too, and a step's input for its lack.
    /// A king's move then changes three or four inputs, and not ten. `None` for planes that are no position.
    #[inline(always)]
    pub(super) fn with_whole_rings(mut self) -> Option<Self> {
        let mut is_position = true;
        for [king, steps] in Self::KINGS_AND_STEPS {
            let ring = around(self.0[king]) ^ self.0[king];
            is_position &= self.0[king].is_power_of_two() & (self.0[steps] & !ring == 0);
            self.0[steps] ^= ring;
        }
        is_position.then_some(self)
    }

    #[inline(always)]
    pub(super) fn count(&self) -> u32 {
        self.distance(&Self::NONE)
    }

    /// How many inputs are in only one of the two sets.
    #[inline(always)]
    pub(super) fn distance(&self, other: &Self) -> u32 {
        let mut distance = 0;
        for word in 0..WORDS {
            distance += (self.0[word] ^ other.0[word]).count_ones();
        }
        distance
    }

    #[inline(always)]
    pub(super) fn without(mut self, other: &Self) -> Self {
        for word in 0..WORDS {
            self.0[word] &= !other.0[word];
        }
        self
    }

    /// In rising order.
    #[inline(always)]
    pub(super) fn indices<'a>(&self, list: &'a mut IndexList) -> &'a [u16] {
        let mut length = 0;
        for (word, mut bits) in self.0.into_iter().enumerate() {
            let mut next = length;
            length += bits.count_ones() as usize;
            // A test after each bit is mispredicted. It is cheaper to write too much, and then write over it.
            loop {
                for index in &mut list.0[next..next + UNROLL] {
                    *index = 64 * word as u16 + bits.trailing_zeros() as u16;
                    bits &= bits.wrapping_sub(1);
                }
                next += UNROLL;
                if bits == 0 {
                    break;
                }
            }
        }
        &list.0[..length]
    }
}
