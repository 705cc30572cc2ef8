//! The result of perfect play, and the byte that a slice holds for it.

use std::cmp::Ordering;

/// In moves.
pub(super) const LONGEST_WIN: u8 = 126;

/// A byte rates a move for the side that makes it, and a greater one is better. A loss in `n` moves is `n`, and a win
/// in `n` moves is `256 - n`.
pub(super) const NO_MOVE: u8 = 0;
pub(super) const DRAWS: u8 = 128;
pub(super) const WINS_AT_ONCE: u8 = 255;

/// The byte of a move, from that of the best reply. Where there is none, it is checkmate.
#[inline(always)]
pub(super) fn code_before(reply: u8) -> u8 {
    !reply + u8::from(reply >= DRAWS)
}

/// For one side. The plies run up to and including the winning move. A greater outcome is better for that side.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    Loss { plies: u16 },
    Draw,
    Win { plies: u16 },
}

impl Outcome {
    pub(super) fn of_code(code: u8) -> Self {
        match code.cmp(&DRAWS) {
            Ordering::Less => Self::Loss { plies: 2 * u16::from(code) },
            Ordering::Equal => Self::Draw,
            Ordering::Greater => Self::Win { plies: 2 * u16::from(!code) + 1 },
        }
    }

    /// For the other side, one move earlier.
    pub(super) fn before(self) -> Self {
        match self {
            Self::Loss { plies } => Self::Win { plies: plies + 1 },
            Self::Draw => Self::Draw,
            Self::Win { plies } => Self::Loss { plies: plies + 1 },
        }
    }

    /// 1, 0 or -1.
    pub fn value(self) -> i8 {
        self.cmp(&Self::Draw) as i8
    }

    /// `None` for a draw.
    pub fn plies(self) -> Option<u16> {
        match self {
            Self::Loss { plies } | Self::Win { plies } => Some(plies),
            Self::Draw => None,
        }
    }

    fn merit(self) -> i32 {
        match self {
            Self::Loss { plies } => i32::from(plies) - i32::from(u16::MAX),
            Self::Draw => 0,
            Self::Win { plies } => i32::from(u16::MAX) - i32::from(plies),
        }
    }
}

impl Ord for Outcome {
    fn cmp(&self, other: &Self) -> Ordering {
        self.merit().cmp(&other.merit())
    }
}

impl PartialOrd for Outcome {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}
