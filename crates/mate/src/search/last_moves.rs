//! The last three plies, where nearly all the time goes: no table, and no lists of moves.

use super::Searcher;
use crate::board::{Board, Checks, Move};
use crate::budget::{Budget, Stopped};

impl Searcher {
    /// A move that mates in two, in a position without a mate in one.
    pub(super) fn mate_in_two(
        &mut self,
        board: &Board,
        budget: &mut Budget,
    ) -> Result<Option<Move>, Stopped> {
        let mut sets = board.legal_moves();
        let checks = Checks::new(board);
        for set in sets.iter_mut() {
            let checking = checks.targets(set.role, set.from);
            for m in set.onto(checking) {
                if self.last_defence_fails(&board.play(m), budget)? {
                    return Ok(Some(m));
                }
            }
            set.targets &= !checking;
        }
        for m in sets.moves() {
            if self.last_defence_fails(&board.play(m), budget)? {
                return Ok(Some(m));
            }
        }
        Ok(None)
    }

    /// Whether the side to move is checkmated, or can move and must then allow mate in one.
    pub(super) fn last_defence_fails(&mut self, board: &Board, budget: &mut Budget) -> Result<bool, Stopped> {
        budget.spend()?;
        let slot = u8::from(!board.in_check());
        let killer = self.killers.defence(slot).filter(|&m| board.allows(m));
        if let Some(m) = killer
            && refutes(board, m, budget)?
        {
            return Ok(false);
        }
        let sets = board.legal_moves();
        let checks = Checks::new(board);
        for stage in 0..3 {
            for set in sets.iter() {
                let checking = checks.targets(set.role, set.from);
                let squares = [checking, !checking & board.them(), !checking & !board.them()][stage];
                for m in set.onto(squares) {
                    if Some(m) != killer && refutes(board, m, budget)? {
                        self.killers.note_defence(slot, m);
                        return Ok(false);
                    }
                }
            }
        }
        Ok(board.in_check() || !sets.is_empty())
    }
}

#[inline(always)]
fn refutes(board: &Board, reply: Move, budget: &mut Budget) -> Result<bool, Stopped> {
    budget.spend()?;
    Ok(board.play(reply).mate_in_one().is_none())
}
