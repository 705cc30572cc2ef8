//! Small pieces of chess notation: quoted strings, and the numbers of moves.

use plymill_chess::printable;
use shakmaty::{Chess, Position};

/// A string as PGN and EPD write it.
pub(crate) fn quoted(text: &str) -> String {
    let text: String = text.chars().map(printable).collect();
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""))
}

/// `half_moves` counts from White's first move, from 0.
pub fn move_number(half_moves: usize) -> String {
    format!("{}{}", half_moves / 2 + 1, if half_moves.is_multiple_of(2) { "." } else { "..." })
}

/// The half-moves of its game before this position, by its move number.
pub fn plies_before(position: &Chess) -> usize {
    2 * (position.fullmoves().get() as usize - 1) + usize::from(position.turn().is_black())
}
