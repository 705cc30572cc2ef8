//! The flat and pattern networks: sparse inputs, one clipped hidden layer and linear outputs, all in integers.

mod encoding;
mod hidden;
mod inputs;
mod outputs;
mod patterns;

use std::sync::atomic::{AtomicU64, Ordering};

use arrayvec::ArrayVec;
pub use encoding::Encoding;
use hidden::{Changes, Hidden, Sums};
use outputs::Outputs;

use crate::evaluation::{PLANES, finite, squash};
use crate::simd::{SHORT_LANES, ShortSimd, ShortTask, Shorts, Supported};
use crate::{Evaluation, MOST_MOVES, Weights, mirrored_move};

/// Steps of 1/256 leave sums a range of ±128, far beyond where they are clipped.
const ACTIVATION_SCALE: f32 = 256.0;
const TOP_ACTIVATION: i16 = (8.0 * ACTIVATION_SCALE) as i16;
/// A row is a whole number of blocks.
const BLOCK: usize = 4;
/// More positions find a nearer one, but cost more to look through and crowd the first-level cache.
const RECENT: usize = 4;

/// The last block is filled up with zeros.
fn row_of(units: impl ExactSizeIterator<Item = i16>) -> Vec<Shorts> {
    let mut row = vec![Shorts::default(); units.len().div_ceil(SHORT_LANES).next_multiple_of(BLOCK)];
    for (unit, value) in units.enumerate() {
        row[unit / SHORT_LANES].0[unit % SHORT_LANES] = value;
    }
    row
}

/// A network of one hidden layer. It can give a position's value now, and its logits later if they are needed.
pub struct Flat {
    /// Tells this network's layers from another's in a scratch. Never 0.
    id: u64,
    kernel: Supported,
    encoding: Encoding,
    hidden: Hidden,
    policy: Outputs,
    value: Outputs,
}

/// One network's hidden layers of some positions, in numbered slots.
#[derive(Default)]
pub struct Layers {
    network_id: u64,
    slots: Vec<Sums>,
    /// The new sums, which then change places with a slot's.
    spare: Sums,
    changes: Changes,
    /// Of the slot that was used last.
    activations: Vec<Shorts>,
    oldest: usize,
}

impl Flat {
    pub(crate) fn new(weights: &Weights, encoding: Encoding, hidden: usize, kernel: Supported) -> Self {
        static NEXT_ID: AtomicU64 = AtomicU64::new(1);

        let outputs =
            |layer| Outputs::new(weights.tensor(layer, "weight"), weights.tensor(layer, "bias"), hidden);
        Self {
            id: NEXT_ID.fetch_add(1, Ordering::Relaxed),
            kernel,
            encoding,
            hidden: Hidden::new(
                encoding,
                weights.tensor("hidden", "weight"),
                weights.tensor("hidden", "bias"),
            ),
            policy: outputs("policy"),
            value: outputs("value"),
        }
    }

    pub(crate) fn kernel(&self) -> Supported {
        self.kernel
    }

    pub fn layers(&self, slots: usize) -> Layers {
        let spare = self.hidden.blank();
        Layers {
            network_id: self.id,
            slots: vec![spare.clone(); slots],
            activations: spare.units.clone(),
            spare,
            ..Layers::default()
        }
    }

    /// Leaves the position's layer in `slot`. It is fastest if one of the slots in `near` has a similar position.
    /// The layers must be this network's.
    pub fn value(&self, layers: &mut Layers, slot: usize, near: &[usize], planes: &[u64; PLANES]) -> f32 {
        squash(self.kernel.run_shorts(Value { network: self, layers, slot, near, planes }))
    }

    /// For the position whose layer is in `slot`.
    pub fn logits(
        &self,
        layers: &mut Layers,
        slot: usize,
        moves: &[u16],
        logits: &mut ArrayVec<f32, MOST_MOVES>,
    ) {
        self.kernel.run_shorts(Logits { network: self, layers, slot, moves, logits });
    }

    pub(crate) fn evaluate(&self, recent: &mut Layers, batch: &mut [Evaluation]) {
        if recent.network_id != self.id {
            *recent = self.layers(RECENT);
        }
        for position in batch {
            let slot = recent.oldest;
            recent.oldest = (slot + 1) % RECENT;
            let all: [usize; RECENT] = std::array::from_fn(|slot| slot);
            position.value = self.value(recent, slot, &all, &position.planes);
            self.logits(recent, slot, &position.moves, &mut position.logits);
        }
    }

    #[inline(always)]
    fn activate(&self, simd: impl ShortSimd, sums: &Sums, activations: &mut [Shorts]) {
        let top = (self.encoding.clip() * ACTIVATION_SCALE) as i16;
        let units = activations.as_chunks_mut::<BLOCK>().0.iter_mut().zip(sums.units.as_chunks::<BLOCK>().0);
        for (activations, sums) in units {
            for at in 0..BLOCK {
                let clipped = simd.clip(sums[at], top);
                activations[at] =
                    if self.encoding == Encoding::Patterns { simd.square(clipped) } else { clipped };
            }
        }
    }
}

struct Value<'a> {
    network: &'a Flat,
    layers: &'a mut Layers,
    slot: usize,
    near: &'a [usize],
    planes: &'a [u64; PLANES],
}

impl ShortTask for Value<'_> {
    type Output = f32;

    #[inline(always)]
    fn run(self, simd: impl ShortSimd) -> f32 {
        let Self { network, layers: Layers { slots, spare, changes, activations, .. }, slot, near, planes } =
            self;
        network.hidden.sum(simd, planes, near.iter().map(|&slot| &slots[slot]), changes, spare);
        network.activate(simd, spare, activations);
        std::mem::swap(spare, &mut slots[slot]);
        network.value.output(simd, activations, 0)
    }
}

struct Logits<'a> {
    network: &'a Flat,
    layers: &'a mut Layers,
    slot: usize,
    moves: &'a [u16],
    logits: &'a mut ArrayVec<f32, MOST_MOVES>,
}

impl ShortTask for Logits<'_> {
    type Output = ();

    #[inline(always)]
    fn run(self, simd: impl ShortSimd) {
        let Self { network, layers: Layers { slots, activations, .. }, slot, moves, logits } = self;
        network.activate(simd, &slots[slot], activations);
        logits.clear();
        for &index in moves {
            let row = if slots[slot].is_mirrored { mirrored_move(index) } else { index };
            logits.push(finite(network.policy.output(simd, activations, row.into())));
        }
    }
}
