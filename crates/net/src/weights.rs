//! A network's named tensors, known to be complete, well shaped and finite.

use std::fmt;

use crate::architecture::{Role, Slot};
use crate::{Architecture, NetError};

/// `f32` tensors in PyTorch's layouts.
#[derive(Clone, PartialEq)]
pub struct Weights {
    architecture: Architecture,
    tensors: Vec<(Slot, Vec<f32>)>,
}

impl Weights {
    /// Asks `values` for each tensor of the architecture in turn.
    pub(crate) fn build(
        architecture: Architecture,
        mut values: impl FnMut(&Slot) -> Result<Vec<f32>, NetError>,
    ) -> Result<Self, NetError> {
        let mut tensors = Vec::new();
        for slot in architecture.slots()? {
            let values = values(&slot)?;
            assert_eq!(values.len(), slot.len());
            if !values.iter().all(|value| value.is_finite()) {
                return Err(NetError::NotFinite(slot.name));
            }
            if slot.role == Role::Variance && values.iter().any(|&value| value < 0.0) {
                return Err(NetError::NegativeVariance(slot.name));
            }
            tensors.push((slot, values));
        }
        Ok(Self { architecture, tensors })
    }

    /// Weights to start training from, the same on every machine.
    pub fn random(architecture: Architecture, seed: u64) -> Result<Self, NetError> {
        let mut random = SplitMix(seed);
        Self::build(architecture, |slot| {
            Ok(match slot.role {
                Role::Weight { gain } => {
                    let row_length = slot.len() / slot.shape[0];
                    let bound = (3.0 * gain / row_length as f32).sqrt();
                    (0..slot.len()).map(|_| bound * random.signed_unit()).collect()
                }
                Role::Offset => vec![0.0; slot.len()],
                Role::Scale | Role::Variance => vec![1.0; slot.len()],
            })
        })
    }

    /// The inverse of [`Self::numbers`].
    ///
    /// # Panics
    ///
    /// If there are too few.
    pub fn from_numbers(
        architecture: Architecture,
        mut numbers: impl Iterator<Item = f32>,
    ) -> Result<Self, NetError> {
        Self::build(architecture, |slot| Ok(numbers.by_ref().take(slot.len()).collect()))
    }

    /// Every tensor's numbers, in the order of [`Self::shapes`].
    pub fn numbers(&self) -> impl Iterator<Item = f32> {
        self.tensors.iter().flat_map(|(_, values)| values).copied()
    }

    pub fn architecture(&self) -> Architecture {
        self.architecture
    }

    /// How many numbers the tensors hold, batch norm's statistics included.
    pub fn parameters(&self) -> usize {
        self.tensors.iter().map(|(_, values)| values.len()).sum()
    }

    /// Each tensor's name and shape, in the order of a forward pass.
    pub fn shapes(&self) -> impl Iterator<Item = (&str, &[usize])> {
        self.tensors.iter().map(|(slot, _)| (slot.name.as_str(), slot.shape.as_slice()))
    }

    pub(crate) fn tensors(&self) -> &[(Slot, Vec<f32>)] {
        &self.tensors
    }

    pub(crate) fn tensor(&self, layer: &str, part: &str) -> &[f32] {
        let name = format!("{layer}.{part}");
        let found = self.tensors.iter().find(|(slot, _)| slot.name == name);
        &found.expect("the architecture lists every tensor that inference reads").1
    }
}

impl fmt::Debug for Weights {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Weights({})", self.architecture)
    }
}

/// SplitMix64. A library's generator may change between releases, and a seed's network would with it.
struct SplitMix(u64);

impl SplitMix {
    /// Uniform from -1 to 1.
    fn signed_unit(&mut self) -> f32 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mut bits = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        bits ^= bits >> 31;
        (bits >> 40) as f32 / (1 << 23) as f32 - 1.0
    }
}
