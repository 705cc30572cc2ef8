//! The two networks of one hidden layer differ in their inputs and their activation.

use super::inputs::{IndexList, Inputs};
use super::patterns::{Active, PATTERN_INPUTS, patterns};
use crate::architecture::FLAT_INPUTS;
use crate::evaluation::PLANES;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    /// The planes themselves. A hidden unit gives its sum, clipped.
    Planes,
    /// Patterns of pawns and kings. A hidden unit gives half the square of its clipped sum.
    Patterns,
}

impl Encoding {
    pub fn inputs(self) -> usize {
        match self {
            Self::Planes => FLAT_INPUTS,
            Self::Patterns => PATTERN_INPUTS,
        }
    }

    /// A hidden unit's sum is clipped to 0 to this. Either way the unit then gives at most 8.
    pub fn clip(self) -> f32 {
        match self {
            Self::Planes => 8.0,
            Self::Patterns => 4.0,
        }
    }

    /// Appends the active inputs. Returns whether the network sees the files mirrored, and so the moves too.
    #[inline(always)]
    pub fn encode(self, planes: &[u64; PLANES], inputs: &mut Vec<u16>) -> bool {
        match self {
            Self::Planes => {
                inputs.extend(Inputs::new(planes).indices(&mut IndexList::default()));
                false
            }
            Self::Patterns => {
                let mut active = Active::new();
                let is_mirrored = patterns(planes, &mut active);
                inputs.extend_from_slice(&active);
                is_mirrored
            }
        }
    }
}
