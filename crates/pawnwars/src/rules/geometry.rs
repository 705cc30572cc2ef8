//! Sets of squares, in the view of a side whose pawns advance to lower bits.

const COLUMN_A: u64 = 0x0101_0101_0101_0101;
const COLUMN_H: u64 = COLUMN_A << 7;

pub(crate) const fn row(row: u32) -> u64 {
    0xff << (8 * row)
}

pub(super) const fn east(squares: u64) -> u64 {
    (squares & !COLUMN_H) << 1
}

pub(super) const fn west(squares: u64) -> u64 {
    (squares & !COLUMN_A) >> 1
}

pub(crate) const fn beside(squares: u64) -> u64 {
    east(squares) | west(squares)
}

/// With the columns in the opposite order.
pub(crate) const fn mirrored(squares: u64) -> u64 {
    squares.reverse_bits().swap_bytes()
}

/// One bit for each column that has any of the squares.
pub(crate) fn columns(squares: u64) -> u8 {
    squares.to_le_bytes().into_iter().fold(0, |columns, row| columns | row)
}

/// With the square itself.
pub(crate) const fn around(square: u8) -> u64 {
    let three = beside(1 << square) | 1 << square;
    three | three << 8 | three >> 8
}

/// The squares, and all that lie south of them.
fn southwards(mut squares: u64) -> u64 {
    squares |= squares << 8;
    squares |= squares << 16;
    squares | squares << 32
}

pub(super) fn whole_columns(squares: u64) -> u64 {
    (southwards(squares) >> 56) * COLUMN_A
}

/// The pawns that have no enemy pawn ahead on their own or a neighbouring column.
pub(crate) fn passed(pawns: u64, enemies: u64) -> u64 {
    pawns & !southwards((enemies | beside(enemies)) << 8)
}

pub(crate) fn squares(mut set: u64) -> impl Iterator<Item = u8> {
    std::iter::from_fn(move || {
        let square = (set != 0).then(|| set.trailing_zeros() as u8);
        set &= set.wrapping_sub(1);
        square
    })
}
