//! Moves, and their numbering in a policy.

use std::fmt;

use shakmaty::{Color, Square};

use super::View;

pub(super) const NORTH: u8 = 0;
pub(super) const NORTH_EAST: u8 = 1;
pub(super) const NORTH_WEST: u8 = 7;
pub(super) const DOUBLE_PUSH: u8 = 8;
/// From north clockwise, and then the double push.
const STEPS: [i8; 9] = [-8, -7, 1, 9, 8, 7, -1, -9, -16];

/// `64 * direction + origin`, in the mover's view.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct MoveIndex(pub u16);

impl MoveIndex {
    pub(super) fn new(direction: u8, origin: u8) -> Self {
        Self(64 * u16::from(direction) + u16::from(origin))
    }

    pub(super) fn between_neighbours(origin: u8, target: u8) -> Self {
        const BY_STEP: [u8; 19] = [7, 0, 1, 0, 0, 0, 0, 0, 6, 0, 2, 0, 0, 0, 0, 0, 5, 4, 3];
        Self::new(BY_STEP[usize::from(target + 9 - origin)], origin)
    }

    pub(super) fn direction(self) -> u8 {
        (self.0 / 64) as u8
    }

    pub(crate) fn origin(self) -> u8 {
        (self.0 % 64) as u8
    }

    pub(crate) fn target(self) -> u8 {
        self.origin().wrapping_add_signed(STEPS[usize::from(self.direction())])
    }

    fn with_rows_mirrored(self) -> Self {
        let direction =
            if self.direction() == DOUBLE_PUSH { DOUBLE_PUSH } else { (12 - self.direction()) % 8 };
        Self::new(direction, self.origin() ^ 56)
    }
}

/// A legal move of some position. It is displayed as UCI writes it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Move {
    pub(crate) index: MoveIndex,
    pub(super) mover: Color,
    pub(crate) by_king: bool,
}

impl Move {
    pub fn from(self) -> Square {
        square_of(self.index.origin(), self.mover)
    }

    pub fn to(self) -> Square {
        square_of(self.index.target(), self.mover)
    }

    pub fn is_by_king(self) -> bool {
        self.by_king
    }

    pub(crate) fn is_promotion(self) -> bool {
        !self.by_king && self.index.target() < 8
    }

    pub(super) fn index_in(self, view: View) -> u16 {
        if view.is_movers(self.mover) { self.index.0 } else { self.index.with_rows_mirrored().0 }
    }
}

/// The board's square for a bit in `viewer`'s view.
pub(super) fn square_of(bit: u8, viewer: Color) -> Square {
    Square::new(u32::from(bit ^ viewer.fold_wb(56, 0)))
}

impl fmt::Display for Move {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}{}", self.from(), self.to(), if self.is_promotion() { "q" } else { "" })
    }
}
