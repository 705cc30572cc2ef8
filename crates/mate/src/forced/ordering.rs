//! Guesses which defence refutes at the least cost. The order changes the cost of an answer, never the answer.
//!
//! Most nodes are disproofs, in which every attack is searched and nearly any defence refutes. The cheapest defences
//! are checks, and moves that keep checks in hand. The weights were fitted to node counts, on problems whose
//! FEN has an even SHA-256.

use super::Rules;
use crate::board::{Board, Checks, Move};
use crate::search::{MoveOrdering, Ranked, hinted};
use crate::table::Hint;

/// What the search has learnt about which moves work. It is kept apart from what directmates have taught.
pub(crate) struct Experience {
    pub(super) moves: MoveOrdering,
    /// The defence that last refuted with one move left, out of check.
    pub(super) last_defence: Option<Move>,
    /// The reply that last let the sieve drop many moves.
    pub(super) sieve_reply: Option<Move>,
}

impl Experience {
    pub(crate) fn new() -> Experience {
        Experience { moves: MoveOrdering::new(), last_defence: None, sieve_reply: None }
    }

    #[inline(never)]
    pub(super) fn rank_defences(
        &self,
        board: &Board,
        rules: Rules,
        left: u8,
        hint: Hint,
        out: &mut Vec<Ranked>,
    ) {
        let checks = Checks::new(board);
        for m in board.legal_moves().moves() {
            // Playing every defence would cost as much as searching a selfmate's last two moves.
            let promise = if left > 2 || rules != Rules::Selfmate {
                promise(&board.peek(m), rules, left)
            } else {
                200 * i32::from(checks.targets(m.becomes, m.from).contains(m.to))
            };
            out.push(Ranked { score: promise + self.moves.history_of(board, m) + hinted(hint, m, 16), m });
        }
    }
}

/// How little seems left to search in the position after a defence.
fn promise(next: &Board, rules: Rules, left: u8) -> i32 {
    const DECIDED: i32 = 10_000;
    if let Some(attacker_wins) = rules.before_attack(next, left) {
        return if attacker_wins { -DECIDED } else { DECIDED };
    }
    let keeps_a_check = !next.in_check() && next.pass().outlook().checks > 0;
    40 * i32::from(keeps_a_check) - 4 * next.count_moves() as i32
}

/// The reply, other than `tried`, that leaves its own side the fewest ways to check, and so to mate.
pub(super) fn safest_reply(passed: &Board, tried: Option<Move>) -> Option<Move> {
    let risk = |m: Move| {
        let next = passed.peek(m);
        (!next.in_check()).then(|| (next.exposure(), m))
    };
    let replies = passed.legal_moves();
    let risks = replies.moves().filter(|&m| Some(m) != tried && !m.is_double_step()).filter_map(risk);
    risks.min_by_key(|&(risk, _)| risk).map(|(_, m)| m)
}
