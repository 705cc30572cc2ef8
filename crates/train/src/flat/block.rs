//! The passes over one block of hidden units. Its weights stay in a core's cache for a whole batch,
//! and no other thread writes its gradient.

use aligned_vec::AVec;
use multiversion::multiversion;
use plymill_net::{Encoding, MOVE_INDICES};

/// As many as stay in registers.
pub(super) const UNITS: usize = 64;
const LANES: usize = 8;

/// A block has a row for each move, the value, the bias and each input.
pub(super) const VALUE_ROW: usize = MOVE_INDICES;
pub(super) const BIAS_ROW: usize = VALUE_ROW + 1;
pub(super) const FIRST_INPUT_ROW: usize = BIAS_ROW + 1;

type Row = [f32; UNITS];

/// The inputs and the output rows that each position of a batch uses, one position after another.
#[derive(Default)]
pub(super) struct SparseBatch {
    pub inputs: Vec<u16>,
    /// For each position, the value and then the legal moves.
    pub outputs: Vec<u16>,
    /// Where each position's inputs and outputs end.
    pub ends: Vec<(usize, usize)>,
}

pub(super) struct Block {
    /// The hidden units' sums, clipped.
    clipped: AVec<f32>,
    /// This block's share of each of the batch's outputs.
    pub sums: Vec<f32>,
}

impl Default for Block {
    fn default() -> Self {
        Self { clipped: AVec::new(0), sums: Vec::new() }
    }
}

#[multiversion(targets("x86_64+avx512f+avx512vbmi2", "x86_64+avx2"))]
pub(super) fn forward(block: &mut Block, encoding: Encoding, weights: &[f32], batch: &SparseBatch) {
    block.clipped.resize(batch.ends.len() * UNITS, 0.0);
    block.sums.resize(batch.outputs.len(), 0.0);
    let rows = weights.as_chunks::<UNITS>().0;
    let mut start = (0, 0);
    for (kept, &end) in block.clipped.as_chunks_mut().0.iter_mut().zip(&batch.ends) {
        let mut hidden = rows[BIAS_ROW];
        for &row in &batch.inputs[start.0..end.0] {
            add(&mut hidden, 1.0, &rows[FIRST_INPUT_ROW + usize::from(row)]);
        }
        for unit in &mut hidden {
            *unit = unit.clamp(0.0, encoding.clip());
        }
        *kept = hidden;
        let hidden = activations(encoding, &hidden);
        for (sum, &row) in block.sums[start.1..end.1].iter_mut().zip(&batch.outputs[start.1..end.1]) {
            *sum = dot(&hidden, &rows[usize::from(row)]);
        }
        start = end;
    }
}

/// `slopes` are the loss's, by each of the batch's outputs.
#[multiversion(targets("x86_64+avx512f+avx512vbmi2", "x86_64+avx2"))]
pub(super) fn backward(
    block: &Block,
    encoding: Encoding,
    weights: &[f32],
    batch: &SparseBatch,
    slopes: &[f32],
    gradient: &mut [f32],
) {
    gradient.fill(0.0);
    let rows = weights.as_chunks::<UNITS>().0;
    let gradient = gradient.as_chunks_mut::<UNITS>().0;
    let mut start = (0, 0);
    for (clipped, &end) in block.clipped.as_chunks::<UNITS>().0.iter().zip(&batch.ends) {
        let hidden = activations(encoding, clipped);
        let mut back = [0.0; UNITS];
        for (&row, &slope) in batch.outputs[start.1..end.1].iter().zip(&slopes[start.1..end.1]) {
            add(&mut back, slope, &rows[usize::from(row)]);
            add(&mut gradient[usize::from(row)], slope, &hidden);
        }
        for unit in 0..UNITS {
            let passes = (clipped[unit] > 0.0) & (clipped[unit] < encoding.clip());
            let slope = if encoding == Encoding::Patterns { clipped[unit] } else { 1.0 };
            back[unit] = if passes { slope * back[unit] } else { 0.0 };
        }
        add(&mut gradient[BIAS_ROW], 1.0, &back);
        for &row in &batch.inputs[start.0..end.0] {
            add(&mut gradient[FIRST_INPUT_ROW + usize::from(row)], 1.0, &back);
        }
        start = end;
    }
}

#[inline(always)]
fn activations(encoding: Encoding, clipped: &Row) -> Row {
    let mut units = *clipped;
    if encoding == Encoding::Patterns {
        units.iter_mut().for_each(|unit| *unit = 0.5 * unit.powi(2));
    }
    units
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
