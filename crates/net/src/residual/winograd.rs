//! Winograd's F(4×4, 3×3) transforms, which cut a convolution's multiplications to a quarter.
//!
//! A board is four tiles of 4×4 squares. Each tile with its border becomes 36 points, a filter too, and their
//! pointwise product transforms back into the convolved tile.

use super::Board;
use crate::simd::{Floats, Simd};

pub(super) const TILES: usize = 4;
pub(super) const POINTS: usize = 36;

pub(super) fn filter_points(filter: &[f32; 9]) -> [f32; POINTS] {
    fn line([a, b, c]: [f64; 3]) -> [f64; 6] {
        let (even, odd) = (a / 24.0 + c / 6.0, b / 12.0);
        [a / 4.0, -(a + b + c) / 6.0, -(a - b + c) / 6.0, even + odd, even - odd, c]
    }
    let columns = [0, 1, 2].map(|column| line([0, 3, 6].map(|row| filter[row + column].into())));
    let rows = [0, 1, 2, 3, 4, 5].map(|row| line(columns.map(|column| column[row])));
    std::array::from_fn(|point| rows[point / 6][point % 6] as f32)
}

#[inline(always)]
fn forward_line(simd: impl Simd, [a, b, c, d, e, f]: [Floats; 6]) -> [Floats; 6] {
    let (even_by_4, odd_by_4) = (simd.mul_add(simd.splat(-4.0), c, e), simd.mul_add(simd.splat(-4.0), b, d));
    let (even, odd) = (simd.sub(e, c), simd.sub(d, b));
    [
        simd.mul_add(simd.splat(4.0), simd.sub(a, c), even),
        simd.add(even_by_4, odd_by_4),
        simd.sub(even_by_4, odd_by_4),
        simd.mul_add(simd.splat(2.0), odd, even),
        simd.mul_add(simd.splat(-2.0), odd, even),
        simd.mul_add(simd.splat(-4.0), odd, simd.sub(f, d)),
    ]
}

#[inline(always)]
fn backward_line(simd: impl Simd, [a, b, c, d, e, f]: [Floats; 6]) -> [Floats; 4] {
    let (near_sum, near_difference) = (simd.add(b, c), simd.sub(b, c));
    let (far_sum, far_difference) = (simd.add(d, e), simd.sub(d, e));
    [
        simd.add(simd.add(a, near_sum), far_sum),
        simd.mul_add(simd.splat(2.0), far_difference, near_difference),
        simd.mul_add(simd.splat(4.0), far_sum, near_sum),
        simd.add(simd.mul_add(simd.splat(8.0), far_difference, near_difference), f),
    ]
}

/// Writes point `p` of tile `t` to `points[p * stride + t]`.
#[inline(always)]
pub(super) fn forward(simd: impl Simd, board: &Board, points: &mut [Floats], stride: usize) {
    const EDGE: Floats = Floats::ZERO;
    // Columns first, over the whole board: tiles side by side share two of them.
    let mut halves = [[[EDGE; 8]; 6]; 2];
    for column in 0..8 {
        let [a, b, c, d, e, f, g, h] = std::array::from_fn(|row| board[8 * row + column]);
        let upper = forward_line(simd, [EDGE, a, b, c, d, e]);
        let lower = forward_line(simd, [d, e, f, g, h, EDGE]);
        for line in 0..6 {
            halves[0][line][column] = upper[line];
            halves[1][line][column] = lower[line];
        }
    }
    for line in 0..6 {
        for (half, lines) in halves.iter().enumerate() {
            let [a, b, c, d, e, f, g, h] = lines[line];
            let left = forward_line(simd, [EDGE, a, b, c, d, e]);
            let right = forward_line(simd, [d, e, f, g, h, EDGE]);
            for step in 0..6 {
                let first = (6 * line + step) * stride + 2 * half;
                points[first..first + 2].copy_from_slice(&[left[step], right[step]]);
            }
        }
    }
}

/// Reads points as [`forward`] lays them out, and finishes the layer: the bias, then a ReLU.
/// With `SKIP`, what the board held is added before the ReLU.
#[inline(always)]
pub(super) fn backward<const SKIP: bool>(
    simd: impl Simd,
    points: &[Floats],
    stride: usize,
    bias: Floats,
    board: &mut Board,
) {
    let mut tiles = [[[Floats::ZERO; 6]; 4]; TILES];
    for step in 0..6 {
        let [a, b, c, d, e, f] = std::array::from_fn(|line| &points[(6 * line + step) * stride..][..TILES]);
        for (tile, rows) in tiles.iter_mut().enumerate() {
            let column = backward_line(simd, [a[tile], b[tile], c[tile], d[tile], e[tile], f[tile]]);
            for row in 0..4 {
                rows[row][step] = column[row];
            }
        }
    }
    for (tile, rows) in tiles.iter().enumerate() {
        for (row, &line) in rows.iter().enumerate() {
            let squares = &mut board[32 * (tile / 2) + 8 * row + 4 * (tile % 2)..][..4];
            for (square, sum) in squares.iter_mut().zip(backward_line(simd, line)) {
                let offset = if SKIP { simd.add(bias, *square) } else { bias };
                *square = simd.relu(simd.add(sum, offset));
            }
        }
    }
}
