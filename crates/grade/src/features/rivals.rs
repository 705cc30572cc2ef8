//! Measures the moves that tempt a solver away from the right one.

use plymill_chess::{after, worth};
use shakmaty::{Chess, Move, Position, Role};

use super::{Row, record};
use crate::line::Turn;
use crate::men::{is_underpromotion, seeming_loss};

/// A check that is not the move of the line.
struct Check {
    attack: Move,
    replies: usize,
    /// Whether a reply takes the man that moved.
    can_be_taken: bool,
    /// What it takes, less what it seems to lose.
    gain: i32,
    touches_king: bool,
}

pub(super) fn measure(turn: &Turn, row: &mut Row) {
    let moves = turn.before.legal_moves();
    let mut checks = Vec::with_capacity(16);
    let (mut best_capture, mut captures, mut mates) = (0, 0, 0);
    for &attack in moves.iter().filter(|&&attack| attack != turn.attack && !is_underpromotion(attack)) {
        let next = after(&turn.before, attack);
        if next.is_check() {
            let replies = next.legal_moves();
            if replies.is_empty() {
                mates += 1;
                continue;
            }
            checks.push(Check {
                attack,
                replies: replies.len(),
                can_be_taken: replies.iter().any(|reply| reply.to() == attack.to()),
                gain: gain(attack, &next),
                touches_king: attack.to().distance(turn.king()) == 1,
            });
        } else if attack.is_capture() {
            captures += 1;
            best_capture = best_capture.max(gain(attack, &next));
        }
    }

    let count = |is: &dyn Fn(&Check) -> bool| checks.iter().filter(|check| is(check)).count();
    let safe = |is: &dyn Fn(&Check) -> bool| count(&|check| !check.can_be_taken && is(check));
    let own_gain = gain(turn.attack, &turn.after);
    record!(row, {
        moves: moves.len().min(60),
        other_mates: mates.min(2),
        rival_captures: captures,
        best_rival_capture: best_capture,
        rival_checks: checks.len(),
        no_rival_check: checks.is_empty(),
        rivals_by_same_man: count(&|check| check.attack.from() == turn.attack.from()),
        rivals_that_capture: count(&|check| check.attack.is_capture()),
        rivals_that_gain_more: count(&|check| check.gain > own_gain),
        rivals_that_gain_as_much: count(&|check| check.gain == own_gain),
        rivals_that_lose_nothing: count(&|check| check.gain >= 0),
        best_rival_check: checks.iter().map(|check| check.gain).max().unwrap_or(0).max(0),
        no_safe_rival: safe(&|_| true) == 0,
        safe_rivals_by_queen: safe(&|check| check.attack.role() == Role::Queen),
        safe_rivals_by_rook: safe(&|check| check.attack.role() == Role::Rook),
        safe_rivals_on_same_square: safe(&|check| check.attack.to() == turn.attack.to()),
        safe_rivals_that_touch: safe(&|check| check.touches_king),
        safe_rivals_with_one_reply: safe(&|check| check.replies == 1),
    });
}

fn gain(attack: Move, next: &Chess) -> i32 {
    attack.capture().map_or(0, worth) - seeming_loss(attack, next)
}
