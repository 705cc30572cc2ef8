//! The flat network: sparse inputs, one clipped hidden layer and linear outputs, all in integers.

mod hidden;
mod inputs;
mod outputs;

pub(crate) use hidden::RecentSums;
pub use inputs::flat_inputs;

use crate::evaluation::{finite, squash};
use crate::simd::{SHORT_LANES, Shorts, Simd, Supported, Task};
use crate::{Evaluation, Weights};
use hidden::Hidden;
use inputs::Inputs;
use outputs::Outputs;

/// Steps of 1/256 leave sums a range of ±128, far beyond where they are clipped.
const ACTIVATION_SCALE: f32 = 256.0;
/// A flat network's hidden units give from 0 to this.
pub const ACTIVATION_CLIP: f32 = 8.0;
const TOP_ACTIVATION: i16 = (ACTIVATION_CLIP * ACTIVATION_SCALE) as i16;

/// As many hidden units as stay in registers while rows are added to them.
type Block = [Shorts; 8];

/// The last block is filled up with zeros.
fn blocks_of(units: impl ExactSizeIterator<Item = i16>) -> Vec<Block> {
    const BLOCK_UNITS: usize = size_of::<Block>() / size_of::<i16>();
    let mut blocks = vec![Block::default(); units.len().div_ceil(BLOCK_UNITS)];
    for (unit, value) in units.enumerate() {
        blocks.as_flattened_mut()[unit / SHORT_LANES].0[unit % SHORT_LANES] = value;
    }
    blocks
}

pub(crate) struct Flat {
    hidden: Hidden,
    policy: Outputs,
    value: Outputs,
}

impl Flat {
    pub(crate) fn new(weights: &Weights, hidden: usize) -> Self {
        let outputs =
            |layer| Outputs::new(weights.tensor(layer, "weight"), weights.tensor(layer, "bias"), hidden);
        Self {
            hidden: Hidden::new(weights.tensor("hidden", "weight"), weights.tensor("hidden", "bias")),
            policy: outputs("policy"),
            value: outputs("value"),
        }
    }

    pub(crate) fn evaluate(&self, kernel: Supported, recent: &mut RecentSums, batch: &mut [Evaluation]) {
        for position in batch {
            kernel.run(Forward { network: self, recent, position });
        }
    }
}

struct Forward<'a> {
    network: &'a Flat,
    recent: &'a mut RecentSums,
    position: &'a mut Evaluation,
}

impl Task for Forward<'_> {
    #[inline(always)]
    fn run(self, simd: impl Simd) {
        let Self { network, recent, position } = self;
        let activations = network.hidden.activations(simd, recent, Inputs::new(&position.planes));
        position.value = squash(network.value.output(simd, activations, 0));
        position.logits.clear();
        for &index in &position.moves {
            position.logits.push(finite(network.policy.output(simd, activations, index.into())));
        }
    }
}
