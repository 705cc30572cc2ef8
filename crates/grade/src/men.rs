//! What men are worth, and which squares they guard.

use shakmaty::{Bitboard, Board, Color, Rank, Role, Square, attacks};

/// In pawns. The king is never won, so it has no worth.
pub(crate) fn worth(role: Role) -> i32 {
    match role {
        Role::Pawn => 1,
        Role::Knight | Role::Bishop => 3,
        Role::Rook => 5,
        Role::Queen => 9,
        Role::King => 0,
    }
}

pub(crate) fn material(board: &Board, men: Bitboard) -> i32 {
    Role::ALL.into_iter().map(|role| worth(role) * (board.by_role(role) & men).count() as i32).sum()
}

/// The men of `color` that bear on `square`, pinned or not.
pub(crate) fn guards(board: &Board, square: Square, color: Color) -> Bitboard {
    board.attacks_to(square, color, board.occupied())
}

/// The squares that the men of `color` bear on, those behind the other king too.
pub(crate) fn guarded(board: &Board, color: Color) -> Bitboard {
    let occupied = board.occupied() & !board.by_piece((!color).king());
    Role::ALL
        .into_iter()
        .map(|role| role.of(color))
        .flat_map(|piece| board.by_piece(piece).into_iter().map(move |man| attacks::attacks(man, piece, occupied)))
        .fold(Bitboard::EMPTY, |all, squares| all | squares)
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
