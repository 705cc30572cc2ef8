//! Counts move sequences, to hold the search position to published figures.

use shakmaty::Chess;

use crate::board::Board;

/// The number of legal sequences of `depth` plies, counted on the search's own position.
/// Neither side may have more than 16 men.
///
/// ```
/// assert_eq!(plymill_mate::perft(&shakmaty::Chess::default(), 3), 8902);
/// ```
pub fn perft(position: &Chess, depth: u32) -> u64 {
    count(&Board::new(position), depth)
}

fn count(board: &Board, depth: u32) -> u64 {
    match depth {
        0 => 1,
        1 => board.count_moves() as u64,
        _ => board.legal_moves().moves().map(|m| count(&board.play(m), depth - 1)).sum(),
    }
}
