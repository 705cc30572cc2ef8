//! When two positions are the same node, and the text and order of a node's moves.

use shakmaty::{CastlingMode, Chess, EnPassantMode, Move, Position};

/// All that bears on the play from a position. It is exact, not a hash.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct PositionKey([u64; 5]);

impl PositionKey {
    pub fn of(position: &Chess) -> Self {
        let board = position.board();
        // Castling rights lie on the back ranks and an en passant square on the third or sixth.
        let rights = position.castles().castling_rights().0
            | position.ep_square(EnPassantMode::Legal).map_or(0, |square| 1 << square as u32)
            | u64::from(position.turn().is_white()) << 32;
        Self([
            (board.pawns() | board.bishops() | board.queens()).0,
            (board.knights() | board.bishops() | board.kings()).0,
            (board.rooks() | board.queens() | board.kings()).0,
            board.white().0,
            rights,
        ])
    }
}

/// The legal moves, sorted by their UCI text. This order settles every tie.
pub fn moves_in_text_order(position: &Chess) -> Vec<Move> {
    let mut moves = position.legal_moves().to_vec();
    moves.sort_by_cached_key(|candidate| {
        let uci = candidate.to_uci(CastlingMode::Standard);
        let [from, to] =
            [uci.from(), uci.to()].map(|square| square.map_or(0, |square| square.flip_diagonal() as u8));
        u32::from_be_bytes([0, from, to, uci.promotion().map_or(0, |role| role.char() as u8)])
    });
    moves
}

/// Castling is `e1g1`.
pub fn uci_text(played: Move) -> String {
    played.to_uci(CastlingMode::Standard).to_string()
}

/// `played` must be legal.
pub fn after(position: &Chess, played: Move) -> Chess {
    let mut next = position.clone();
    next.play_unchecked(played);
    next
}
