//! Hunts for the longer mates of games, which nearly all begin with a check.
//!
//! Nothing here depends on a table or on earlier searches, so a position always has the same verdict.

use shakmaty::{Bitboard, Role};

use super::Mining;
use crate::board::{Board, Checks, Move, MoveSets};
use crate::search::Depth;
use crate::{Budget, Searcher, Stopped};

/// For the series of checks in one position.
const SERIES_NODES: u64 = 200;
/// The allowance of replies starts at this, and grows by as much.
const ALLOWANCE_STEP: usize = 8;

impl Searcher {
    /// A depth within which there is a mate, if one is found. There is none within `mining.mate`.
    pub(super) fn hunt_checks(
        &mut self,
        board: &Board,
        Mining { mate, hunt, .. }: Mining,
        budget: &mut Budget,
    ) -> Result<Option<Depth>, Stopped> {
        if hunt <= mate {
            return Ok(None);
        }
        if mate < 4 && hunt >= 4 {
            for (_, next) in checks(board) {
                if self.is_mated_in_three(&next, budget)? {
                    return Ok(Some(4.into()));
                }
            }
        }
        let series = |budget: &mut Budget| {
            for allowance in (ALLOWANCE_STEP..).step_by(ALLOWANCE_STEP) {
                match series_of_checks(board, hunt, allowance, budget)? {
                    Series::Mates(moves) => return Ok(Some(Depth { moves, quiet: Some(0) })),
                    Series::RunsOut => break,
                    Series::GoesOn => {}
                }
            }
            Ok(None)
        };
        Ok(budget.portion(SERIES_NODES, series)?.flatten())
    }

    /// The defender is in check.
    fn is_mated_in_three(&mut self, board: &Board, budget: &mut Budget) -> Result<bool, Stopped> {
        for reply in replies(board) {
            if !self.mates_within_three(&board.play(reply), budget)? {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

enum Series {
    /// Within so many moves.
    Mates(u8),
    /// A greater allowance would not help.
    RunsOut,
    GoesOn,
}

/// The attacker is to move, and held to checks. Along a line, they may leave `allowance` replies in all.
fn series_of_checks(
    board: &Board,
    moves: u8,
    allowance: usize,
    budget: &mut Budget,
) -> Result<Series, Stopped> {
    budget.spend()?;
    if moves == 1 || allowance == 0 {
        let otherwise = if moves == 1 { Series::RunsOut } else { Series::GoesOn };
        return Ok(board.mate_in_one().map_or(otherwise, |_| Series::Mates(1)));
    }
    // A mate in one comes first, as a check without replies.
    let mut outcome = Series::RunsOut;
    'checks: for (count, next) in checks(board) {
        let Some(allowance) = allowance.checked_sub(count) else { return Ok(Series::GoesOn) };
        let mut longest = 0;
        for reply in replies(&next) {
            match series_of_checks(&next.peek(reply), moves - 1, allowance, budget)? {
                Series::Mates(moves) => longest = longest.max(moves),
                Series::RunsOut => continue 'checks,
                Series::GoesOn => {
                    outcome = Series::GoesOn;
                    continue 'checks;
                }
            }
        }
        return Ok(Series::Mates(longest + 1));
    }
    Ok(outcome)
}

/// The position after each check, with its number of replies. The fewest come first.
fn checks(board: &Board) -> Vec<(usize, Board)> {
    let (mut checks, mut others) = (MoveSets::new(), MoveSets::new());
    board.collect_checks_and_others(|_| Bitboard::FULL, &mut checks, &mut others);
    // Promotion, castling and en passant show whether they check only when they are played.
    let special = if board.has_en_passant() { Bitboard::FULL } else { Bitboard::BACKRANKS };
    others
        .narrow(|_, set| if matches!(set.role, Role::Pawn | Role::King) { special } else { Bitboard::EMPTY });
    let played = checks.moves().chain(others.moves().filter(|&m| !board.is_plain(m))).map(|m| board.play(m));
    let mut counted = Vec::from_iter(played.filter(Board::in_check).map(|next| (next.count_moves(), next)));
    counted.sort_by_key(|&(replies, _)| replies);
    counted
}

/// Those that leave the attacker least come first: checks, and then the greatest captures.
fn replies(board: &Board) -> Vec<Move> {
    let checks = Checks::new(board);
    let mut replies = Vec::from_iter(board.legal_moves().moves());
    replies.sort_by_key(|&reply| {
        (!checks.targets(reply.becomes, reply.from).contains(reply.to), -board.worth_taken(reply), reply.role)
    });
    replies
}
