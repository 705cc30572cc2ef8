//! Lines and steps on the empty board.

use shakmaty::{Bitboard, Color, File, Role, Square, attacks};

use super::Targets;

const fn empty_board_attacks(diagonal: bool) -> [Bitboard; 64] {
    let mut table = [Bitboard::EMPTY; 64];
    let mut index = 0;
    while index < 64 {
        let square = Square::ALL[index];
        table[index] = if diagonal {
            attacks::bishop_attacks(square, Bitboard::EMPTY)
        } else {
            attacks::rook_attacks(square, Bitboard::EMPTY)
        };
        index += 1;
    }
    table
}

static DIAGONALS: [Bitboard; 64] = empty_board_attacks(true);
static STRAIGHTS: [Bitboard; 64] = empty_board_attacks(false);

static BETWEEN: [[Bitboard; 64]; 64] = {
    let mut table = [[Bitboard::EMPTY; 64]; 64];
    let mut index = 0;
    while index < 64 * 64 {
        table[index / 64][index % 64] = attacks::between(Square::ALL[index / 64], Square::ALL[index % 64]);
        index += 1;
    }
    table
};

#[inline(always)]
pub(crate) fn diagonals(square: Square) -> Bitboard {
    DIAGONALS[square as usize]
}

#[inline(always)]
pub(crate) fn straights(square: Square) -> Bitboard {
    STRAIGHTS[square as usize]
}

/// The squares strictly between two squares on one line; otherwise none.
#[inline(always)]
pub(crate) fn between(a: Square, b: Square) -> Bitboard {
    BETWEEN[a as usize][b as usize]
}

/// The squares one step ahead of pawns of `color`.
#[inline(always)]
pub(crate) fn ahead(color: Color, pawns: Bitboard) -> Bitboard {
    Bitboard(pawns.0.rotate_left(color.fold_wb(8, 56)))
}

/// The squares that pawns of `color` attack.
#[inline(always)]
pub(crate) fn pawn_attacks(color: Color, pawns: Bitboard) -> Bitboard {
    let ahead = ahead(color, pawns);
    Bitboard((ahead & !Bitboard::from(File::A)).0 >> 1 | (ahead & !Bitboard::from(File::H)).0 << 1)
}

/// The squares that a man attacks.
#[inline(always)]
pub(crate) fn reach(color: Color, role: Role, square: Square, occupied: Bitboard) -> Bitboard {
    match role {
        Role::Pawn => attacks::pawn_attacks(color, square),
        Role::Knight => attacks::knight_attacks(square),
        Role::Bishop => attacks::bishop_attacks(square, occupied),
        Role::Rook => attacks::rook_attacks(square, occupied),
        Role::Queen => attacks::bishop_attacks(square, occupied) | attacks::rook_attacks(square, occupied),
        Role::King => attacks::king_attacks(square),
    }
}

/// By role, the squares from which a man of `color` attacks `square`.
#[inline(always)]
pub(crate) fn origins(color: Color, square: Square, occupied: Bitboard) -> Targets {
    let diagonal = attacks::bishop_attacks(square, occupied);
    let straight = attacks::rook_attacks(square, occupied);
    let pawn = attacks::pawn_attacks(!color, square);
    let knight = attacks::knight_attacks(square);
    Targets([pawn, knight, diagonal, straight, diagonal | straight, attacks::king_attacks(square)])
}

/// As [`origins`], on the empty board.
#[inline(always)]
pub(crate) fn open_origins(color: Color, square: Square) -> Targets {
    let (diagonal, straight) = (diagonals(square), straights(square));
    let pawn = attacks::pawn_attacks(!color, square);
    let knight = attacks::knight_attacks(square);
    Targets([pawn, knight, diagonal, straight, diagonal | straight, attacks::king_attacks(square)])
}

/// The squares and their neighbours.
#[inline(always)]
pub(crate) fn spread(squares: Bitboard) -> Bitboard {
    let row =
        squares.0 | (squares & !Bitboard::from(File::A)).0 >> 1 | (squares & !Bitboard::from(File::H)).0 << 1;
    Bitboard(row | row << 8 | row >> 8)
}

/// The squares from which a knight, a bishop and a rook attack a neighbour of `king` on the empty board.
#[inline(always)]
pub(crate) fn ring_origins(king: Square) -> [Bitboard; 3] {
    static ORIGINS: [[Bitboard; 3]; 64] = {
        let mut table = [[Bitboard::EMPTY; 3]; 64];
        let mut index = 0;
        while index < 64 * 64 {
            let (king, square) = (index / 64, Square::ALL[index % 64]);
            if attacks::king_attacks(Square::ALL[king]).0 >> (index % 64) & 1 == 1 {
                table[king][0].0 |= attacks::knight_attacks(square).0;
                table[king][1].0 |= DIAGONALS[index % 64].0;
                table[king][2].0 |= STRAIGHTS[index % 64].0;
            }
            index += 1;
        }
        table
    };
    ORIGINS[king as usize]
}
