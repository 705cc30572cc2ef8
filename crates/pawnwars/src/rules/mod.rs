//! The rules of Pawn Wars.
//!
//! A position is kept as its mover sees it, which is how a network wants it: bit `8 * row + column`, with row 0
//! the far rank. So the mover's pawns always advance to lower bits, and no code is written once for each colour.

mod geometry;
mod held_out;
mod line;
mod moves;
mod notation;
mod planes;
mod position;
#[cfg(test)]
mod tests;

pub(crate) use geometry::{around, beside, columns, mirrored, passed, row, squares};
pub(crate) use line::CLOCK_LIMIT;
pub use line::{Ending, Line};
pub use moves::Move;
pub(crate) use moves::MoveIndex;
pub use notation::FenError;
pub use planes::View;
pub use position::Position;
pub(crate) use position::Side;
