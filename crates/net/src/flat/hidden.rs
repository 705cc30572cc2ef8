//! The hidden layer: sums of quantised rows, reached from the nearest position seen lately.
//!
//! Positions of one search differ in a few inputs, so adding and taking away those rows reads far less memory
//! than summing afresh. Saturating sums depend on their order, so that is done only for positions with too few
//! inputs to saturate, where both ways give the same bits.

use std::sync::atomic::{AtomicU64, Ordering};

use super::inputs::{IndexList, Inputs};
use super::{ACTIVATION_SCALE, Block, TOP_ACTIVATION, blocks_of};
use crate::architecture::FLAT_INPUTS;
use crate::simd::Simd;

/// More positions find a nearer one, but cost more to look through and crowd the first-level cache.
const RECENT: usize = 4;

pub(super) struct Hidden {
    /// Tells this layer's sums from another's in a scratch. Never 0.
    id: u64,
    bias: Vec<Block>,
    /// For each block of units, its weights from each input.
    rows: Vec<[Block; FLAT_INPUTS]>,
    /// No sum of the bias and this many rows leaves the range of an `i16`.
    most_exact_inputs: u32,
}

/// The sums of the last few positions.
#[derive(Default)]
pub(crate) struct RecentSums {
    layer_id: u64,
    inputs: [Inputs; RECENT],
    /// For each block of units, its sums in each position.
    sums: Vec<[Block; RECENT]>,
    oldest: usize,
    added: IndexList,
    removed: IndexList,
    activations: Vec<Block>,
}

/// The cast saturates.
fn quantise(weight: f32) -> i16 {
    (weight * ACTIVATION_SCALE).round() as i16
}

/// How many of a unit's weights can be added to its bias, in the worst case, without saturating.
fn exact_inputs(bias: f32, weights: &[f32]) -> u32 {
    let mut sorted: Vec<i32> = weights.iter().map(|&weight| quantise(weight).into()).collect();
    sorted.sort_unstable();
    let mut lowest = i32::from(quantise(bias));
    let mut highest = lowest;
    let fitting = sorted.iter().zip(sorted.iter().rev()).take_while(|&(low, high)| {
        lowest += low;
        highest += high;
        i16::try_from(lowest).is_ok() && i16::try_from(highest).is_ok()
    });
    fitting.count() as u32
}

impl Hidden {
    pub(super) fn new(weight: &[f32], bias: &[f32]) -> Self {
        static NEXT_ID: AtomicU64 = AtomicU64::new(1);

        let units = weight.as_chunks::<FLAT_INPUTS>().0;
        let bias_blocks = blocks_of(bias.iter().map(|&bias| quantise(bias)));
        let mut rows = vec![[Block::default(); FLAT_INPUTS]; bias_blocks.len()];
        for input in 0..FLAT_INPUTS {
            let row = blocks_of(units.iter().map(|unit| quantise(unit[input])));
            for (rows, block) in rows.iter_mut().zip(row) {
                rows[input] = block;
            }
        }
        let exact = bias.iter().zip(units).map(|(&bias, unit)| exact_inputs(bias, unit));
        Self {
            id: NEXT_ID.fetch_add(1, Ordering::Relaxed),
            bias: bias_blocks,
            rows,
            most_exact_inputs: exact.min().unwrap_or(0),
        }
    }

    #[inline(always)]
    pub(super) fn activations<'a>(
        &self,
        simd: impl Simd,
        recent: &'a mut RecentSums,
        inputs: Inputs,
    ) -> &'a [Block] {
        if recent.layer_id != self.id {
            self.start_afresh(recent);
        }
        let count = inputs.count();
        if count <= self.most_exact_inputs {
            self.sum_changes(simd, recent, inputs, count);
        } else {
            self.sum_saturating(simd, recent, inputs);
        }
        &recent.activations
    }

    #[cold]
    fn start_afresh(&self, recent: &mut RecentSums) {
        recent.layer_id = self.id;
        recent.inputs = Default::default();
        recent.sums.clear();
        recent.sums.extend(self.bias.iter().map(|&bias| [bias; RECENT]));
        recent.activations.resize(self.bias.len(), Block::default());
    }

    /// A partial sum may wrap, but the whole one is in range and so comes out right.
    #[inline(always)]
    fn sum_changes(&self, simd: impl Simd, recent: &mut RecentSums, inputs: Inputs, count: u32) {
        // The bias is the sum of no inputs, and stands as one more position.
        let mut nearest = (count, RECENT);
        for (slot, other) in recent.inputs.iter().enumerate() {
            let distance = inputs.distance(other);
            nearest = std::hint::select_unpredictable(distance < nearest.0, (distance, slot), nearest);
        }
        let (_, slot) = nearest;
        let known = recent.inputs.get(slot).copied().unwrap_or_default();
        let added = inputs.without(&known).indices(&mut recent.added);
        let removed = known.without(&inputs).indices(&mut recent.removed);

        for (block, rows) in self.rows.iter().enumerate() {
            let mut sums = *recent.sums[block].get(slot).unwrap_or(&self.bias[block]);
            for &input in added {
                for (sum, &weights) in sums.iter_mut().zip(&rows[usize::from(input)]) {
                    *sum = simd.wrapping_add(*sum, weights);
                }
            }
            for &input in removed {
                for (sum, &weights) in sums.iter_mut().zip(&rows[usize::from(input)]) {
                    *sum = simd.wrapping_sub(*sum, weights);
                }
            }
            recent.sums[block][recent.oldest] = sums;
            recent.activations[block] = activate(simd, sums);
        }
        recent.inputs[recent.oldest] = inputs;
        recent.oldest = (recent.oldest + 1) % RECENT;
    }

    #[inline(always)]
    fn sum_saturating(&self, simd: impl Simd, recent: &mut RecentSums, inputs: Inputs) {
        let active = inputs.indices(&mut recent.added);
        for (block, rows) in self.rows.iter().enumerate() {
            let mut sums = self.bias[block];
            for &input in active {
                for (sum, &weights) in sums.iter_mut().zip(&rows[usize::from(input)]) {
                    *sum = simd.saturating_add(*sum, weights);
                }
            }
            recent.activations[block] = activate(simd, sums);
        }
    }
}

#[inline(always)]
fn activate(simd: impl Simd, mut sums: Block) -> Block {
    for sum in &mut sums {
        *sum = simd.clip(*sum, TOP_ACTIVATION);
    }
    sums
}
