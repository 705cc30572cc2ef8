//! How far away a mate is, and whose it is.

use std::fmt;
use std::num::NonZeroU32;

use serde::{Serialize, Serializer};

/// The longest mate, in moves, that may be claimed, searched for or proved.
pub const MAX_DISTANCE: u8 = 250;

/// At this halfmove clock the defender may claim a draw, unless it is checkmated.
pub const DRAWING_CLOCK: u32 = 100;

/// The part that the side to move plays in a mate.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Mover {
    Attacks,
    GetsMated,
}

impl Mover {
    #[inline]
    pub fn other(self) -> Self {
        match self {
            Self::Attacks => Self::GetsMated,
            Self::GetsMated => Self::Attacks,
        }
    }
}

/// A mate in so many of the attacker's moves. It is written as a number, negative if the mover gets mated.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MateIn {
    pub mover: Mover,
    /// A claim may pass [`MAX_DISTANCE`], so that its row can repeat it.
    pub moves: NonZeroU32,
}

impl MateIn {
    /// `None` for 0.
    pub fn new(mover: Mover, moves: u8) -> Option<Self> {
        Some(Self { mover, moves: NonZeroU32::new(moves.into())? })
    }

    /// `None` for 0.
    pub fn from_signed(moves: i32) -> Option<Self> {
        let mover = if moves < 0 { Mover::GetsMated } else { Mover::Attacks };
        Some(Self { mover, moves: NonZeroU32::new(moves.unsigned_abs())? })
    }

    pub fn signed(self) -> i32 {
        match self.mover {
            Mover::Attacks => 0_i32.saturating_add_unsigned(self.moves.get()),
            Mover::GetsMated => 0_i32.saturating_sub_unsigned(self.moves.get()),
        }
    }

    /// `None` past [`MAX_DISTANCE`].
    pub fn distance(self) -> Option<u8> {
        u8::try_from(self.moves.get()).ok().filter(|&moves| moves <= MAX_DISTANCE)
    }
}

impl fmt::Display for MateIn {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.signed().fmt(out)
    }
}

impl Serialize for MateIn {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.serialize_i32(self.signed())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_signed_number_but_zero_comes_back() {
        for signed in [i32::MIN, -251, -1, 1, 250, i32::MAX] {
            let mate = MateIn::from_signed(signed).unwrap();
            assert_eq!(mate.signed(), signed);
            assert_eq!(mate.to_string(), signed.to_string());
        }
        assert_eq!(MateIn::from_signed(-2), MateIn::new(Mover::GetsMated, 2));
        assert_eq!(MateIn::from_signed(0), None);
        assert_eq!(MateIn::new(Mover::Attacks, 0), None);
    }

    #[test]
    fn a_distance_is_within_the_limit() {
        for (signed, distance) in [(1, Some(1)), (-250, Some(250)), (251, None), (-257, None)] {
            assert_eq!(MateIn::from_signed(signed).unwrap().distance(), distance, "{signed}");
        }
    }
}
