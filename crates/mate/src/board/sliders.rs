//! Attacks of bishops and rooks, by Gerd Isenberg's kindergarten bitboards.
//!
//! They need 9 KB and so stay in the first-level cache, which shakmaty's 700 KB of magics do not.

use shakmaty::{Bitboard, Square, attacks};

const A_FILE: u64 = 0x0101_0101_0101_0101;
/// Gathers the six inner files of a line into the top six bits.
const GATHER_FILES: u64 = A_FILE << 1;
/// Gathers the six inner ranks of the a-file into the top six bits.
const GATHER_RANKS: u64 = 0x0080_4020_1008_0400;

struct Tables {
    /// By square, its two diagonals and its rank, without the square itself.
    lines: [[u64; 4]; 64],
    /// By file and gathered occupancy, the files reached along a line, on every rank.
    files_reached: [[u64; 64]; 8],
    /// By rank and gathered occupancy, the squares reached along the a-file.
    ranks_reached: [[u64; 64]; 8],
}

static TABLES: Tables = {
    let mut tables = Tables { lines: [[0; 4]; 64], files_reached: [[0; 64]; 8], ranks_reached: [[0; 64]; 8] };
    let mut index = 0;
    while index < 64 * 64 {
        let (a, b) = (index / 64, index % 64);
        let (files, ranks) = ((a % 8) as i32 - (b % 8) as i32, (a / 8) as i32 - (b / 8) as i32);
        let line = if files == ranks { 0 } else if files == -ranks { 1 } else if ranks == 0 { 2 } else { 3 };
        if a != b && line < 3 {
            tables.lines[a][line] |= 1 << b;
        }
        if a < 8 {
            let inner = (b as u64) << 1;
            tables.files_reached[a][b] = (attacks::rook_attacks(Square::ALL[a], Bitboard(inner)).0 & 0xff) * A_FILE;
            let inner = Bitboard(inner).flip_diagonal();
            tables.ranks_reached[a][gather(inner.0, GATHER_RANKS)] = attacks::rook_attacks(Square::ALL[8 * a], inner).0 & A_FILE;
        }
        index += 1;
    }
    tables
};

#[inline(always)]
const fn gather(occupied: u64, factor: u64) -> usize {
    (occupied.wrapping_mul(factor) >> 58) as usize
}

#[inline(always)]
fn along(line: usize, square: Square, occupied: Bitboard) -> u64 {
    let line = TABLES.lines[square as usize][line];
    line & TABLES.files_reached[square as usize % 8][gather(line & occupied.0, GATHER_FILES)]
}

#[inline(always)]
pub(super) fn bishop(square: Square, occupied: Bitboard) -> Bitboard {
    Bitboard(along(0, square, occupied) | along(1, square, occupied))
}

#[inline(always)]
pub(super) fn rook(square: Square, occupied: Bitboard) -> Bitboard {
    let (file, rank) = (square as usize % 8, square as usize / 8);
    let on_file = TABLES.ranks_reached[rank][gather(occupied.0 >> file & A_FILE, GATHER_RANKS)] << file;
    Bitboard(along(2, square, occupied) | on_file)
}
