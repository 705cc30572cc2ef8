//! What differs between the genres: where play ends, and how the last move is decided.

use plymill_chess::{Aim, Forced, ForcedPlay};

use crate::board::Board;
use crate::{Budget, Stopped};

/// What a reflexmate's last move costs beyond a selfmate's, in nodes.
const REFLEX_NODES: u64 = 3;

/// A genre and an aim, other than the directmate.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Rules {
    Stalemate,
    Selfmate,
    SelfStalemate,
    Reflex(Aim),
}

impl Rules {
    pub(super) fn of(play: ForcedPlay) -> Option<Rules> {
        match (play.genre, play.aim) {
            (Forced::Direct, Aim::Mate) => None,
            (Forced::Direct, Aim::Stalemate) => Some(Rules::Stalemate),
            (Forced::Selfmate, Aim::Mate) => Some(Rules::Selfmate),
            (Forced::Selfmate, Aim::Stalemate) => Some(Rules::SelfStalemate),
            (Forced::Reflex, aim) => Some(Rules::Reflex(aim)),
        }
    }

    /// Sets the table entries of these rules apart from all others.
    pub(super) fn salt(self) -> u64 {
        match self {
            Rules::Stalemate => 0x5be0_cd19_137e_2179,
            Rules::Selfmate => 0x1f83_d9ab_fb41_bd6b,
            Rules::SelfStalemate => 0x9b05_688c_2b3e_6c1f,
            Rules::Reflex(Aim::Mate) => 0x510e_527f_ade6_82d1,
            Rules::Reflex(Aim::Stalemate) => 0xa54f_f53a_5f1d_36f1,
        }
    }

    /// Whether the attacker, who is to move, has won or lost without a search.
    #[inline(always)]
    pub(super) fn before_attack(self, board: &Board, left: u8) -> Option<bool> {
        let aim = match self {
            Rules::Stalemate => return (left == 0).then_some(false),
            Rules::Selfmate => Aim::Mate,
            Rules::SelfStalemate => Aim::Stalemate,
            Rules::Reflex(aim) => aim,
        };
        if is_reached(aim, board) {
            return Some(true);
        }
        let has_lost = left == 0
            || aim == Aim::Mate && board.cannot_be_checked(left)
            || self == Rules::Reflex(aim) && can_reach(aim, board);
        has_lost.then_some(false)
    }

    /// Whether the attacker has won when the defender is to move, if no more moves of his own are needed to tell.
    #[inline(always)]
    pub(super) fn before_defence(self, board: &Board, left: u8) -> Option<bool> {
        let has_won = match self {
            Rules::Stalemate => is_reached(Aim::Stalemate, board),
            Rules::Reflex(aim) => can_reach(aim, board),
            _ if left > 0 => false,
            Rules::Selfmate => board.must_mate(),
            Rules::SelfStalemate => {
                let sets = board.legal_moves();
                !sets.is_empty() && sets.moves().all(|m| is_reached(Aim::Stalemate, &board.peek(m)))
            }
        };
        (has_won || left == 0).then_some(has_won)
    }

    /// The OR node, with one move left.
    #[inline(never)]
    pub(super) fn wins_in_one(self, board: &Board, budget: &mut Budget) -> Result<bool, Stopped> {
        budget.spend()?;
        if let Some(verdict) = self.before_attack(board, 1) {
            return Ok(verdict);
        }
        match self {
            Rules::Selfmate => Ok(board.selfmate_in_one().is_some()),
            Rules::Stalemate => Ok(can_reach(Aim::Stalemate, board)),
            Rules::Reflex(Aim::Mate) => {
                budget.spend_many(REFLEX_NODES).map(|()| board.move_allowing_mate().is_some())
            }
            _ => self.some_last_move_wins(board, budget),
        }
    }

    #[inline(never)]
    fn some_last_move_wins(self, board: &Board, budget: &mut Budget) -> Result<bool, Stopped> {
        for m in board.legal_moves().moves() {
            budget.spend()?;
            if self.before_defence(&board.peek(m), 0) == Some(true) {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

/// Whether the side to move is mated, or stalemated.
#[inline(always)]
fn is_reached(aim: Aim, board: &Board) -> bool {
    match aim {
        Aim::Mate => board.is_checkmate(),
        Aim::Stalemate => board.is_stalemate(),
    }
}

fn can_reach(aim: Aim, board: &Board) -> bool {
    match aim {
        Aim::Mate => board.mate_in_one().is_some(),
        Aim::Stalemate => board.stalemate_in_one().is_some(),
    }
}
