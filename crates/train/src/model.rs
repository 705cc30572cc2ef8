//! What the trainer needs from an architecture.

use plymill_net::{Architecture, Encoding, Weights};

use crate::TrainError;
use crate::example::Example;
use crate::flat::Flat;
#[cfg(feature = "residual")]
use crate::residual::{Engine, Residual};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Device {
    #[default]
    Cpu,
    Gpu,
}

/// Cross-entropies in nats, as means over positions.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Losses {
    /// Over the legal moves.
    pub policy: f32,
    /// Of (1 + value) / 2, taken as a probability.
    pub value: f32,
}

/// How a model keeps a network's numbers in one slice.
pub(crate) struct Layout {
    /// The place of each of [`Weights::numbers`]. Any other place holds zero.
    pub places: Vec<usize>,
    /// The optimiser moves this many, from the start. The rest, such as batch norm's statistics, are the model's to update.
    pub trained: usize,
    pub length: usize,
}

impl Layout {
    pub(crate) fn arrange(&self, numbers: impl Iterator<Item = f32>) -> Vec<f32> {
        let mut arranged = vec![0.0; self.length];
        self.places.iter().zip(numbers).for_each(|(&place, number)| arranged[place] = number);
        arranged
    }

    pub(crate) fn gather(&self, arranged: &[f32]) -> impl Iterator<Item = f32> {
        self.places.iter().map(|&place| arranged[place])
    }
}

pub(crate) trait Model: Send {
    fn layout(&self) -> Layout;

    /// Overwrites `gradient`, which has the trained length, with that of `policy + value_weight * value`.
    fn gradient(
        &mut self,
        parameters: &mut [f32],
        batch: &[Example],
        value_weight: f32,
        gradient: &mut [f32],
    ) -> Losses;
}

pub(crate) fn for_weights(weights: &Weights, device: Device) -> Result<Box<dyn Model>, TrainError> {
    match (weights.architecture(), device) {
        (Architecture::Flat { hidden }, Device::Cpu) => Ok(Box::new(Flat::new(Encoding::Planes, hidden))),
        (Architecture::Pattern { hidden }, Device::Cpu) => {
            Ok(Box::new(Flat::new(Encoding::Patterns, hidden)))
        }
        (Architecture::Flat { .. } | Architecture::Pattern { .. }, Device::Gpu) => {
            Err(TrainError::Unavailable(
                "a flat or pattern network is faster on the CPU, and does not run on a GPU".into(),
            ))
        }
        #[cfg(feature = "residual")]
        (Architecture::Residual { .. }, _) => Ok(Box::new(Residual::new(weights, Engine::on(device)?))),
        #[cfg(not(feature = "residual"))]
        (Architecture::Residual { .. }, _) => Err(TrainError::Unavailable(
            "this build cannot train a residual network; build it with the feature `residual`".into(),
        )),
    }
}
