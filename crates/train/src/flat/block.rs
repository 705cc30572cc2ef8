//! The passes over one block of hidden units. Its weights stay in a core's cache for a whole batch,
//! and no other thread writes its gradient.

use aligned_vec::AVec;
use multiversion::multiversion;
use plymill_net::{ACTIVATION_CLIP, FLAT_INPUTS, MOVE_INDICES};

/// As many as stay in registers.
pub(super) const UNITS: usize = 64;
const LANES: usize = 8;

/// A block has a row for each input, the bias, each move and the value.
pub(super) const BIAS_ROW: usize = FLAT_INPUTS;
pub(super) const FIRST_OUTPUT_ROW: usize = BIAS_ROW + 1;
pub(super) const VALUE_ROW: usize = FIRST_OUTPUT_ROW + MOVE_INDICES;
pub(super) const BLOCK_LENGTH: usize = (VALUE_ROW + 1) * UNITS;

type Row = [f32; UNITS];

/// The rows that each position of a batch uses, one position after another.
#[derive(Default)]
pub(super) struct SparseBatch {
    pub inputs: Vec<u16>,
    /// For each position, the value and then the legal moves.
    pub outputs: Vec<u16>,
    /// Where each position's inputs and outputs end.
    pub ends: Vec<(usize, usize)>,
}

pub(super) struct Block {
    activations: AVec<f32>,
    /// This block's share of each of the batch's outputs.
    pub sums: Vec<f32>,
}

impl Default for Block {
    fn default() -> Self {
        Self { activations: AVec::new(0), sums: Vec::new() }
    }
}

#[multiversion(targets("x86_64+avx2"))]
pub(super) fn forward(block: &mut Block, weights: &[f32], batch: &SparseBatch) {
    block.activations.resize(batch.ends.len() * UNITS, 0.0);
    block.sums.resize(batch.outputs.len(), 0.0);
    let rows = weights.as_chunks::<UNITS>().0;
    let mut start = (0, 0);
    for (kept, &end) in block.activations.as_chunks_mut().0.iter_mut().zip(&batch.ends) {
        let mut hidden = rows[BIAS_ROW];
        for &row in &batch.inputs[start.0..end.0] {
            add(&mut hidden, 1.0, &rows[usize::from(row)]);
        }
        for unit in &mut hidden {
            *unit = unit.clamp(0.0, ACTIVATION_CLIP);
        }
        for (sum, &row) in block.sums[start.1..end.1].iter_mut().zip(&batch.outputs[start.1..end.1]) {
            *sum = dot(&hidden, &rows[usize::from(row)]);
        }
        *kept = hidden;
        start = end;
    }
}

/// `slopes` are the loss's, by each of the batch's outputs.
#[multiversion(targets("x86_64+avx2"))]
pub(super) fn backward(
    block: &Block,
    weights: &[f32],
    batch: &SparseBatch,
    slopes: &[f32],
    gradient: &mut [f32],
) {
    gradient.fill(0.0);
    let rows = weights.as_chunks::<UNITS>().0;
    let gradient = gradient.as_chunks_mut::<UNITS>().0;
    let mut start = (0, 0);
    for (hidden, &end) in block.activations.as_chunks::<UNITS>().0.iter().zip(&batch.ends) {
        let mut back = [0.0; UNITS];
        for (&row, &slope) in batch.outputs[start.1..end.1].iter().zip(&slopes[start.1..end.1]) {
            add(&mut back, slope, &rows[usize::from(row)]);
            add(&mut gradient[usize::from(row)], slope, hidden);
        }
        for unit in 0..UNITS {
            let passes = (hidden[unit] > 0.0) & (hidden[unit] < ACTIVATION_CLIP);
            back[unit] = if passes { back[unit] } else { 0.0 };
        }
        add(&mut gradient[BIAS_ROW], 1.0, &back);
        for &row in &batch.inputs[start.0..end.0] {
            add(&mut gradient[usize::from(row)], 1.0, &back);
        }
        start = end;
    }
}

#[inline(always)]
fn add(sum: &mut Row, factor: f32, row: &Row) {
    for unit in 0..UNITS {
        sum[unit] += factor * row[unit];
    }
}

#[inline(always)]
fn dot(one: &Row, other: &Row) -> f32 {
    let mut lanes = [0.0; LANES];
    for (one, other) in one.as_chunks::<LANES>().0.iter().zip(other.as_chunks::<LANES>().0) {
        for lane in 0..LANES {
            lanes[lane] += one[lane] * other[lane];
        }
    }
    // Left to see the sum across lanes, the compiler vectorises the products two at a time.
    let [a, b, c, d, e, f, g, h] = std::hint::black_box(lanes);
    ((a + e) + (c + g)) + ((b + f) + (d + h))
}
