//! Which squares men guard, and what a move seems to cost.

use plymill_chess::worth;
use shakmaty::{Bitboard, Board, Chess, Color, Move, Position, Rank, Role, Square};

/// The men of `color` that bear on `square`, pinned or not.
pub(crate) fn guards(board: &Board, square: Square, color: Color) -> Bitboard {
    board.attacks_to(square, color, board.occupied())
}

/// What a glance says the move costs: the man, less its cheapest taker if that can be taken back.
pub(crate) fn seeming_loss(attack: Move, next: &Chess) -> i32 {
    let (board, defender) = (next.board(), next.turn());
    let takers = guards(board, attack.to(), defender);
    if guards(board, attack.to(), !defender).is_empty() {
        return if takers.any() { worth(attack.role()) } else { 0 };
    }
    let cheapest =
        Role::ALL.into_iter().find(|&role| role != Role::King && takers.intersects(board.by_role(role)));
    cheapest.map_or(0, |taker| (worth(attack.role()) - worth(taker)).max(0))
}

pub(crate) fn is_underpromotion(played: Move) -> bool {
    played.promotion().is_some_and(|role| role != Role::Queen)
}

/// How many ranks `square` is from the first rank of `color`.
pub(crate) fn advance(square: Square, color: Color) -> i32 {
    color.relative_rank(square.rank()) - Rank::First
}

/// The files and ranks from one square to another.
pub(crate) fn step(from: Square, to: Square) -> (i32, i32) {
    (to.file() - from.file(), to.rank() - from.rank())
}

/// The square some files and ranks away, as a set that is empty off the board.
pub(crate) fn shifted(square: Square, (files, ranks): (i32, i32)) -> Bitboard {
    let coordinates = square.file().offset(files).zip(square.rank().offset(ranks));
    coordinates.map_or(Bitboard::EMPTY, |(file, rank)| Square::from_coords(file, rank).into())
}
