//! Measures one move of the attacker: its shape, its risk, its effect on the king and its place in the line.

use shakmaty::attacks::{between, king_attacks};
use shakmaty::{Bitboard, Move, Position, Role};

use super::{Row, record};
use crate::line::Turn;
use crate::men::{advance, guarded, guards, step, worth};

pub(super) fn measure(turns: &[Turn], index: usize, row: &mut Row) {
    let turn = &turns[index];
    shape(turn, row);
    risk(turn, row);
    net(turn, row);
    replies(turn, row);
    sequence(turn, &turns[..index], &turns[index + 1..], row);
}

fn shape(turn: &Turn, row: &mut Row) {
    let (role, from, to, king) = (turn.attack.role(), turn.from(), turn.to(), turn.king());
    let (files, ranks) = step(from, to);
    let forward = advance(to, turn.attacker()) - advance(from, turn.attacker());
    let (files_to_king, ranks_to_king) = step(to, king);
    let checks = turn.after.is_check();
    record!(row, {
        by_pawn: role == Role::Pawn,
        by_knight: role == Role::Knight,
        by_bishop: role == Role::Bishop,
        by_rook: role == Role::Rook,
        by_queen: role == Role::Queen,
        by_king: role == Role::King,
        quiet: !checks,
        double_check: turn.after.checkers().more_than_one(),
        discovered_check: turn.discovers_check(),
        contact_check: checks && to.distance(king) == 1,
        check_on_rank: checks && ranks_to_king == 0,
        check_on_file: checks && files_to_king == 0,
        captures: turn.attack.is_capture(),
        worth_taken: turn.attack.capture().map_or(0, worth),
        promotes: turn.attack.is_promotion(),
        underpromotes: turn.attack.promotion().is_some_and(|role| role != Role::Queen),
        en_passant_or_castling: turn.attack.is_en_passant() || turn.attack.is_castle(),
        length: from.distance(to),
        forward: forward,
        backward: forward < 0,
        sideways: forward == 0,
        diagonal: files.abs() == ranks.abs(),
        starts_from_king: from.distance(king),
        lands_from_king: to.distance(king),
        leaves_king: to.distance(king) > from.distance(king),
        lands_on_rank: advance(to, turn.attacker()),
        lands_on_last_rank: to.rank() == (!turn.attacker()).backrank(),
    });
}

fn risk(turn: &Turn, row: &mut Row) {
    let (before, board) = (turn.before.board(), turn.after.board());
    let (attacker, to) = (turn.attacker(), turn.to());
    let takers = guards(board, to, !attacker);
    let support = guards(board, to, attacker);
    let hidden_support = support & !guards(before, to, attacker);
    let nearest = |men: Bitboard| men.into_iter().map(|man| man.distance(to)).min().unwrap_or(0);
    record!(row, {
        in_check: turn.before.is_check(),
        was_attacked: guards(before, turn.from(), !attacker).any(),
        takers: takers.without(turn.king()).count(),
        pawn_can_take: takers.intersects(board.pawns()),
        queen_can_take: takers.intersects(board.queens()),
        supporters: support.count(),
        supported_from_behind: hidden_support.any(),
        supported_by_pawn: support.intersects(board.pawns()),
        supported_by_knight: support.intersects(board.knights()),
        supported_by_bishop: support.intersects(board.bishops()),
        distance_of_support: nearest(support),
        seeming_loss: super::rivals::seeming_loss(turn.attack, &turn.after),
        men_attacked: (board.attacks_from(to) & turn.after.us()).count(),
    });
}

/// How closely the king is held, before the move and after it.
fn net(turn: &Turn, row: &mut Row) {
    let (attacker, king, board) = (turn.attacker(), turn.king(), turn.after.board());
    let field = king_attacks(king);
    let open = field & !turn.after.us();
    let blocks = turn.after.checkers().first().filter(|_| !turn.after.checkers().more_than_one());
    let blocks = blocks.map_or(Bitboard::EMPTY, |checker| between(checker, king));
    let blockers = |square| guards(board, square, !attacker) & !board.kings() & !board.pawns();
    record!(row, {
        king_squares: field.count(),
        king_rank: advance(king, !attacker),
        open_squares: open.count(),
        flights_before: (field & !turn.before.them() & !guarded(turn.before.board(), attacker)).count(),
        squares_left_to_others: (open & !board.attacks_from(turn.to())).without(turn.to()).count(),
        seeming_blocks: blocks.into_iter().filter(|&square| blockers(square).any()).count(),
    });
}

fn replies(turn: &Turn, row: &mut Row) {
    let replies = turn.after.legal_moves();
    let count = |is: &dyn Fn(Move) -> bool| replies.iter().filter(|&&reply| is(reply)).count();
    let takes = |reply: Move| reply.to() == turn.to();
    let by_king = |reply: Move| reply.role() == Role::King;
    let seeming_takers = guards(turn.after.board(), turn.to(), !turn.attacker()).without(turn.king());
    record!(row, {
        replies: replies.len().min(6),
        only_reply: replies.len() == 1,
        flights: count(&by_king),
        captures_in_reply: count(&takes).min(3),
        taker_is_pinned: seeming_takers.count() > count(&|reply| takes(reply) && !by_king(reply)),
        king_replies: turn.reply.is_some_and(by_king),
        reply_takes: turn.reply.is_some_and(takes),
        king_takes: turn.reply.is_some_and(|reply| takes(reply) && by_king(reply)),
        reply_blocks: turn.after.is_check() && turn.reply.is_some_and(|reply| !takes(reply) && !by_king(reply)),
        worth_lost: turn.reply.and_then(Move::capture).map_or(0, worth),
        worth_of_replier: turn.reply.map_or(0, |reply| worth(reply.role())),
        king_comes_out: turn.reply.is_some_and(|reply| {
            by_king(reply) && advance(reply.to(), !turn.attacker()) > advance(turn.king(), !turn.attacker())
        }),
    });
}

fn sequence(turn: &Turn, earlier: &[Turn], later: &[Turn], row: &mut Row) {
    let previous = |is: &dyn Fn(&Turn) -> bool| earlier.last().is_some_and(is);
    let path = between(turn.from(), turn.to());
    record!(row, {
        is_first: earlier.is_empty(),
        is_mate: later.is_empty(),
        is_last_but_one: later.len() == 1,
        moves_left: later.len().min(5),
        same_man: previous(&|last| last.to() == turn.from()),
        same_square: previous(&|last| last.to() == turn.to()),
        switchback: earlier.iter().any(|old| old.from() == turn.to()),
        new_man: earlier.iter().all(|old| old.to() != turn.from()),
        takes_replier: previous(&|last| last.reply.is_some_and(|reply| reply.to() == turn.to())),
        was_blocked: earlier.first().is_some_and(|first| first.before.board().occupied().intersects(path)),
        was_guarded: previous(&|last| {
            guards(last.before.board(), turn.to(), !turn.attacker()).without(last.king()).any()
        }),
        was_check_already: previous(&|last| {
            last.before.is_legal(turn.attack) && plymill_chess::after(&last.before, turn.attack).is_check()
        }),
    });
}
