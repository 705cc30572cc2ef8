//! The residual network's policy and value heads.

use super::Board;
use super::folded::{Folded, group_of};
use super::product::{Panel, pack, tile};
use crate::architecture::{VALUE_CHANNELS, VALUE_HIDDEN};
use crate::evaluation::{DIRECTIONS, SQUARES, finite, squash};
use crate::simd::{FLOAT_LANES, Floats, Simd, Supported, Task};
use crate::{Evaluation, Weights};

const HIDDEN_GROUPS: usize = VALUE_HIDDEN / FLOAT_LANES;
const _: () = assert!(VALUE_CHANNELS == FLOAT_LANES, "a square of the value planes is one vector");

pub(super) struct Heads {
    /// For each direction and group of channels, a 3×3 filter.
    policy: [Vec<[Floats; 9]>; DIRECTIONS],
    policy_bias: [f32; DIRECTIONS],
    planes: Vec<Panel<1>>,
    planes_bias: Floats,
    /// One panel for each square.
    hidden: Vec<Panel<HIDDEN_GROUPS>>,
    hidden_bias: [Floats; HIDDEN_GROUPS],
    value: [Floats; HIDDEN_GROUPS],
    value_bias: f32,
}

fn pack_filters(filters: &[[f32; 9]]) -> Vec<[Floats; 9]> {
    let mut packed = vec![[Floats::ZERO; 9]; filters.len().div_ceil(FLOAT_LANES)];
    for (channel, filter) in filters.iter().enumerate() {
        for (tap, &weight) in packed[channel / FLOAT_LANES].iter_mut().zip(filter) {
            tap.0[channel % FLOAT_LANES] = weight;
        }
    }
    packed
}

impl Heads {
    pub(super) fn new(weights: &Weights, channels: usize) -> Self {
        use std::array::from_fn;
        let filters = weights.tensor("policy", "weight").as_chunks().0;
        let planes = Folded::new(weights, "value_planes");
        let hidden = weights.tensor("value_hidden", "weight");
        Self {
            policy: from_fn(|direction| pack_filters(&filters[direction * channels..][..channels])),
            policy_bias: from_fn(|direction| weights.tensor("policy", "bias")[direction]),
            planes: pack(channels, |output, input| planes.weight[output * channels + input]),
            planes_bias: group_of(&planes.bias, 0),
            hidden: pack(SQUARES * VALUE_CHANNELS, |output, input| {
                let (square, channel) = (input / VALUE_CHANNELS, input % VALUE_CHANNELS);
                hidden[(output * VALUE_CHANNELS + channel) * SQUARES + square]
            }),
            hidden_bias: from_fn(|group| group_of(weights.tensor("value_hidden", "bias"), group)),
            value: from_fn(|group| group_of(weights.tensor("value", "weight"), group)),
            value_bias: weights.tensor("value", "bias")[0],
        }
    }

    /// The trunk's boards are by group, then position.
    pub(super) fn apply(&self, kernel: Supported, trunk: &[Board], batch: &mut [Evaluation]) {
        kernel.run(Apply { heads: self, trunk, batch });
    }

    /// The policy's convolution at one square only: few of the 576 moves are legal.
    #[inline(always)]
    fn logit(&self, simd: impl Simd, trunk: &[Board], stride: usize, index: usize) -> f32 {
        let (direction, row, column) = (index / SQUARES, index / 8 % 8, index % 8);
        let mut sums = [Floats::ZERO; 3];
        for (group, filter) in self.policy[direction].iter().enumerate() {
            let board = &trunk[group * stride];
            for (tap, &weights) in filter.iter().enumerate() {
                let (row, column) = ((row + tap / 3).wrapping_sub(1), (column + tap % 3).wrapping_sub(1));
                if row < 8 && column < 8 {
                    sums[tap % 3] = simd.mul_add(board[8 * row + column], weights, sums[tap % 3]);
                }
            }
        }
        finite(simd.add(simd.add(sums[0], sums[1]), sums[2]).sum() + self.policy_bias[direction])
    }

    #[inline(always)]
    fn value(&self, simd: impl Simd, trunk: &[Board], stride: usize) -> f32 {
        let mut planes = [Floats::ZERO; SQUARES];
        for (row, squares) in planes.chunks_exact_mut(8).enumerate() {
            let sums = tile::<8, 1>(simd, &trunk.as_flattened()[8 * row..], stride * SQUARES, &self.planes);
            for (square, [sum]) in squares.iter_mut().zip(sums) {
                *square = simd.relu(simd.add(sum, self.planes_bias));
            }
        }
        let [hidden] = tile::<1, HIDDEN_GROUPS>(simd, &planes, 1, &self.hidden);
        let mut sums = Floats::ZERO;
        for (group, sum) in hidden.into_iter().enumerate() {
            sums = simd.mul_add(simd.relu(simd.add(sum, self.hidden_bias[group])), self.value[group], sums);
        }
        squash(sums.sum() + self.value_bias)
    }
}

struct Apply<'a> {
    heads: &'a Heads,
    trunk: &'a [Board],
    batch: &'a mut [Evaluation],
}

impl Task for Apply<'_> {
    #[inline(always)]
    fn run(self, simd: impl Simd) {
        let stride = self.batch.len();
        for (place, position) in self.batch.iter_mut().enumerate() {
            let trunk = &self.trunk[place..];
            position.value = self.heads.value(simd, trunk, stride);
            position.logits.clear();
            for &index in &position.moves {
                position.logits.push(self.heads.logit(simd, trunk, stride, index.into()));
            }
        }
    }
}
