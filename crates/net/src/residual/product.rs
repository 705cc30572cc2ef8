//! Matrix products in tiles that stay in registers.

use crate::simd::{FLOAT_LANES, Floats, Simd};

/// The weights from one vector of input channels to `WIDTH` vectors of output channels.
pub(super) type Panel<const WIDTH: usize> = [[Floats; WIDTH]; FLOAT_LANES];

/// Panels for `inputs` channels, from `weight(output, input)`.
pub(super) fn pack<const WIDTH: usize>(
    inputs: usize,
    weight: impl Fn(usize, usize) -> f32,
) -> Vec<Panel<WIDTH>> {
    let mut panels = vec![[[Floats::ZERO; WIDTH]; FLOAT_LANES]; inputs.div_ceil(FLOAT_LANES)];
    for (input, outputs) in panels.as_flattened_mut()[..inputs].iter_mut().enumerate() {
        for output in 0..WIDTH * FLOAT_LANES {
            outputs[output / FLOAT_LANES].0[output % FLOAT_LANES] = weight(output, input);
        }
    }
    panels
}

/// Multiplies `ROWS` neighbouring rows by the panels. A row's next vector of channels is `stride` further on.
///
/// Each output sums its inputs in order, so a row's result is the same in a tile of any height.
#[inline(always)]
pub(super) fn tile<const ROWS: usize, const WIDTH: usize>(
    simd: impl Simd,
    inputs: &[Floats],
    stride: usize,
    panels: &[Panel<WIDTH>],
) -> [[Floats; WIDTH]; ROWS] {
    let mut sums = [[Floats::ZERO; WIDTH]; ROWS];
    for (group, panel) in panels.iter().enumerate() {
        let rows = &inputs[group * stride..][..ROWS];
        for (lane, weights) in panel.iter().enumerate() {
            for row in 0..ROWS {
                let input = simd.splat(rows[row].0[lane]);
                for column in 0..WIDTH {
                    sums[row][column] = simd.mul_add(input, weights[column], sums[row][column]);
                }
            }
        }
    }
    sums
}
