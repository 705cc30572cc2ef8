//! When two positions are the same.

use shakmaty::{Chess, EnPassantMode, Position};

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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::parse_position;

    #[test]
    fn only_what_bears_on_the_play_counts() {
        let key = |fields| {
            PositionKey::of(&parse_position(&format!("4k3/8/8/p2pP3/8/8/8/R3K3 {fields}")).unwrap().0)
        };
        for same in ["w - - 12 40", "w - a6"] {
            assert_eq!(key(same), key("w - -"), "{same}");
        }
        for other in ["b - -", "w Q -", "w - d6"] {
            assert_ne!(key(other), key("w - -"), "{other}");
        }
    }
}
