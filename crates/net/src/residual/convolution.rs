//! A 3×3 convolution over a batch, as one matrix product for each Winograd point.

use super::Board;
use super::folded::{Folded, group_of};
use super::product::{Panel, tile};
use super::winograd::{self, POINTS, TILES};
use crate::simd::{FLOAT_LANES, Floats, Simd, Supported, Task};

/// Six rows of two vectors fill twelve of AVX2's sixteen registers, and leave the rest for operands.
const TILE_ROWS: usize = 6;
const TILE_WIDTH: usize = 2;

/// How many vectors hold this many channels: a whole number of tiles.
pub(super) fn groups(channels: usize) -> usize {
    channels.div_ceil(FLOAT_LANES).next_multiple_of(TILE_WIDTH)
}

pub(super) struct Convolution {
    input_groups: usize,
    /// By point, then by tile of outputs, then by group of inputs: the order in which they are read.
    panels: Vec<Panel<TILE_WIDTH>>,
    bias: Vec<Floats>,
}

/// A batch in the Winograd domain, before and after the products: by point, group, position and tile.
#[derive(Default)]
pub(super) struct Points {
    inputs: Vec<Floats>,
    outputs: Vec<Floats>,
}

impl Convolution {
    pub(super) fn new(folded: &Folded) -> Self {
        let filters = folded.weight.as_chunks().0;
        let inputs = filters.len() / folded.bias.len();
        let outputs = folded.bias.len();
        let input_groups = groups(inputs);
        let output_groups = groups(outputs);
        let point_panels = output_groups / TILE_WIDTH * input_groups;
        let mut panels = vec![Panel::default(); POINTS * point_panels];
        for (index, filter) in filters.iter().enumerate() {
            let (output, input) = (index / inputs, index % inputs);
            let group = output / FLOAT_LANES;
            let panel = group / TILE_WIDTH * input_groups + input / FLOAT_LANES;
            for (point, weight) in winograd::filter_points(filter).into_iter().enumerate() {
                let panel = &mut panels[point * point_panels + panel];
                panel[input % FLOAT_LANES][group % TILE_WIDTH].0[output % FLOAT_LANES] = weight;
            }
        }
        let bias = (0..output_groups).map(|group| group_of(&folded.bias, group)).collect();
        Self { input_groups, panels, bias }
    }

    /// Boards are by group, then position. With `SKIP`, what `outputs` held is added before the ReLU.
    pub(super) fn apply<const SKIP: bool>(
        &self,
        kernel: Supported,
        points: &mut Points,
        inputs: &[Board],
        outputs: &mut [Board],
    ) {
        kernel.run(Apply::<SKIP> { layer: self, points, inputs, outputs });
    }
}

struct Apply<'a, const SKIP: bool> {
    layer: &'a Convolution,
    points: &'a mut Points,
    inputs: &'a [Board],
    outputs: &'a mut [Board],
}

impl<const SKIP: bool> Task for Apply<'_, SKIP> {
    #[inline(always)]
    fn run(self, simd: impl Simd) {
        let Self { layer, points, inputs, outputs } = self;
        let positions = inputs.len() / layer.input_groups;
        let rows = positions * TILES;
        let (input_stride, before) = make_room(&mut points.inputs, inputs.len());
        let (output_stride, after) = make_room(&mut points.outputs, outputs.len());

        for (index, board) in inputs.iter().enumerate() {
            winograd::forward(simd, board, &mut before[index * TILES..], input_stride);
        }
        for (point, panels) in layer.panels.chunks_exact(layer.panels.len() / POINTS).enumerate() {
            let before = &before[point * input_stride..];
            let after = after[point * output_stride..].chunks_mut(TILE_WIDTH * rows);
            for (panels, after) in panels.chunks_exact(layer.input_groups).zip(after) {
                multiply(simd, before, rows, panels, after);
            }
        }
        for (index, board) in outputs.iter_mut().enumerate() {
            let bias = layer.bias[index / positions];
            winograd::backward::<SKIP>(simd, &after[index * TILES..], output_stride, bias, board);
        }
    }
}

/// The distance between points, and room for all of them.
fn make_room(points: &mut Vec<Floats>, boards: usize) -> (usize, &mut [Floats]) {
    // An odd number of cache lines, so that a board's points do not compete for the same few cache sets.
    let stride = boards * TILES + 2;
    (stride, super::at_least(points, POINTS * stride, Floats::ZERO))
}

#[inline(always)]
fn multiply(
    simd: impl Simd,
    inputs: &[Floats],
    rows: usize,
    panels: &[Panel<TILE_WIDTH>],
    outputs: &mut [Floats],
) {
    let mut row = 0;
    while row < rows {
        let inputs = &inputs[row..];
        let outputs = &mut outputs[row..];
        // Rows come in fours, so what is left over from sixes is four or, better than six and two, eight.
        row += match rows - row {
            4 | 8 => multiply_rows::<4>(simd, inputs, rows, panels, outputs),
            _ => multiply_rows::<TILE_ROWS>(simd, inputs, rows, panels, outputs),
        };
    }
}

/// Returns how many rows it did.
#[inline(always)]
fn multiply_rows<const ROWS: usize>(
    simd: impl Simd,
    inputs: &[Floats],
    stride: usize,
    panels: &[Panel<TILE_WIDTH>],
    outputs: &mut [Floats],
) -> usize {
    let sums = tile::<ROWS, TILE_WIDTH>(simd, inputs, stride, panels);
    for column in 0..TILE_WIDTH {
        for (output, sums) in outputs[column * stride..][..ROWS].iter_mut().zip(&sums) {
            *output = sums[column];
        }
    }
    ROWS
}
