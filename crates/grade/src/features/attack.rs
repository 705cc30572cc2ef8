//! Measures one move of the attacker: its shape, its risk, its effect and its place in the line.

use plymill_chess::worth;
use shakmaty::attacks::king_attacks;
use shakmaty::{Move, Position, Role};

use super::{MOST_TURNS, Row, record};
use crate::line::Turn;
use crate::men::{advance, guards, seeming_loss, step};

pub(super) fn measure(turns: &[Turn], index: usize, row: &mut Row) {
    let turn = &turns[index];
    shape(turn, row);
    risk(turn, row);
    effect(turn, row);
    sequence(turn, &turns[..index], turns.len() - 1 - index, row);
}

fn shape(turn: &Turn, row: &mut Row) {
    let (role, from, to, king) = (turn.attack.role(), turn.from(), turn.to(), turn.king());
    let (files, ranks) = step(from, to);
    let checks = turn.after.is_check();
    record!(row, {
        by_pawn: role == Role::Pawn,
        by_knight: role == Role::Knight,
        quiet: !checks,
        double_check: turn.after.checkers().more_than_one(),
        contact_check: checks && to.distance(king) == 1,
        check_on_rank: checks && to.rank() == king.rank(),
        check_on_file: checks && to.file() == king.file(),
        captures: turn.attack.is_capture(),
        worth_taken: turn.attack.capture().map_or(0, worth),
        length: from.distance(to),
        backward: advance(to, turn.attacker()) < advance(from, turn.attacker()),
        sideways: ranks == 0,
        diagonal: files.abs() == ranks.abs(),
        lands_from_king: to.distance(king),
        lands_on_rank: advance(to, turn.attacker()),
    });
}

fn risk(turn: &Turn, row: &mut Row) {
    let (attacker, to) = (turn.attacker(), turn.to());
    let support = guards(turn.after.board(), to, attacker);
    record!(row, {
        supported_from_behind: !support.is_subset(guards(turn.before.board(), to, attacker)),
        distance_of_support: support.into_iter().map(|man| man.distance(to)).min().unwrap_or(0),
        seeming_loss: seeming_loss(turn.attack, &turn.after),
        worth_lost: turn.reply.and_then(Move::capture).map_or(0, worth),
    });
}

fn effect(turn: &Turn, row: &mut Row) {
    let (reach, defenders) = (turn.after.board().attacks_from(turn.to()), turn.after.us());
    let open = king_attacks(turn.king()) & !defenders;
    record!(row, {
        men_attacked: (reach & defenders).count(),
        squares_left_to_others: (open & !reach).without(turn.to()).count(),
        replies: turn.after.legal_moves().len().min(6),
        worth_of_replier: turn.reply.map_or(0, |reply| worth(reply.role())),
    });
}

fn sequence(turn: &Turn, earlier: &[Turn], moves_left: usize, row: &mut Row) {
    let previous = earlier.last();
    record!(row, {
        is_first: earlier.is_empty(),
        moves_left: moves_left.min(MOST_TURNS - 1),
        same_square: previous.is_some_and(|last| last.to() == turn.to()),
        switchback: earlier.iter().any(|old| old.from() == turn.to()),
        new_man: earlier.iter().all(|old| old.to() != turn.from()),
        takes_replier: previous.and_then(|last| last.reply).is_some_and(|reply| reply.to() == turn.to()),
    });
}
