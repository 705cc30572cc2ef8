//! The random numbers whose sum, by exclusive or, is a position's hash.

use shakmaty::{Bitboard, Color, Role, Square};

/// The output of SplitMix64 at `index`.
const fn random(index: usize) -> u64 {
    let mut z = (index as u64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    z = (z ^ z >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    z = (z ^ z >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    z ^ z >> 31
}

const CASTLING_ROW: usize = 12;
const EN_PASSANT_ROW: usize = 13;
const ROWS: usize = 14;

static KEYS: [[u64; 64]; ROWS] = {
    let mut keys = [[0; 64]; ROWS];
    let mut index = 0;
    while index < ROWS * 64 {
        keys[index / 64][index % 64] = random(index);
        index += 1;
    }
    keys
};

pub(super) const TURN: u64 = random(ROWS * 64);

#[inline(always)]
pub(super) fn piece(color: Color, role: Role, square: Square) -> u64 {
    KEYS[(role as usize - 1) * 2 + color as usize][square as usize]
}

#[inline]
pub(super) fn castling(rooks: Bitboard) -> u64 {
    rooks.into_iter().fold(0, |hash, rook| hash ^ KEYS[CASTLING_ROW][rook as usize])
}

#[inline(always)]
pub(super) fn en_passant(square: Option<Square>) -> u64 {
    square.map_or(0, |square| KEYS[EN_PASSANT_ROW][square as usize])
}
