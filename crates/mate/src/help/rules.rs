//! The rules of help and series play, on the search's board.

use plymill_chess::{Aim, Unopposed, UnopposedPlay};
use shakmaty::{Bitboard, ByColor, Color};

use crate::board::{Board, Move};

/// What the lines of one fork must do.
#[derive(Clone, Copy)]
pub(super) struct Rules {
    pub(super) play: UnopposedPlay,
    /// The side that makes the last move.
    pub(super) finisher: Color,
}

impl Rules {
    /// The moves that each side has in the last so many plies.
    #[inline(always)]
    pub(super) fn moves_in(self, plies: u16) -> ByColor<u8> {
        let finishing = match self.play.genre {
            Unopposed::Help => plies.div_ceil(2),
            Unopposed::Series => plies,
            Unopposed::SeriesHelp => plies.min(1),
        };
        ByColor::new_with(|color| if color == self.finisher { finishing } else { plies - finishing } as u8)
    }

    /// The position after a move that leaves so many plies. `None` if it checks in the middle of a series.
    pub(super) fn after(self, board: &Board, m: Move, left: u16) -> Option<Board> {
        let next = board.play(m);
        if self.play.moves_again(left) { (!next.in_check()).then(|| next.pass()) } else { Some(next) }
    }

    #[inline(always)]
    pub(super) fn is_end(self, board: &Board) -> bool {
        match self.play.aim {
            Aim::Mate => board.is_checkmate(),
            Aim::Stalemate => board.is_stalemate(),
        }
    }

    /// Whether the finisher is to move, and can end the play at once.
    #[inline(always)]
    pub(super) fn can_finish(self, board: &Board) -> bool {
        board.turn() == self.finisher
            && match self.play.aim {
                Aim::Mate => board.mate_in_one().is_some(),
                Aim::Stalemate => board.stalemate_in_one().is_some(),
            }
    }

    /// Sets the table's entries apart from those under other rules, or for other squares of the king at the end.
    pub(super) fn salt(self, kings: Bitboard) -> u64 {
        let mix = |word: u64| {
            let product = u128::from(word) * 0x2545_f491_4f6c_dd1d;
            (product ^ product >> 64) as u64
        };
        let kind = 4 * self.play.genre as u64 + 2 * self.play.aim as u64 + self.finisher as u64;
        mix(mix(kings.0) ^ mix(kind + 1))
    }
}
