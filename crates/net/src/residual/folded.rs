//! Folds a batch norm into the convolution before it.

use crate::Weights;
use crate::simd::{FLOAT_LANES, Floats};

/// PyTorch's default.
const EPSILON: f64 = 1e-5;

/// A convolution with a bias, in PyTorch's layout.
pub(super) struct Folded {
    pub(super) weight: Vec<f32>,
    pub(super) bias: Vec<f32>,
}

impl Folded {
    pub(super) fn new(weights: &Weights, layer: &str) -> Self {
        let [filters, scale, shift, mean, variance] =
            ["conv.weight", "norm.weight", "norm.bias", "norm.running_mean", "norm.running_var"]
                .map(|part| weights.tensor(layer, part));
        let mut folded = Self { weight: Vec::with_capacity(filters.len()), bias: Vec::new() };
        for (output, filter) in filters.chunks_exact(filters.len() / scale.len()).enumerate() {
            let factor = f64::from(scale[output]) / (f64::from(variance[output]) + EPSILON).sqrt();
            folded.weight.extend(filter.iter().map(|&weight| narrow(f64::from(weight) * factor)));
            folded.bias.push(narrow(f64::from(shift[output]) - f64::from(mean[output]) * factor));
        }
        folded
    }
}

/// Weight decay leaves dead channels with weights so small that their products are slow subnormal floats.
fn narrow(weight: f64) -> f32 {
    if weight.abs() < 1e-15 { 0.0 } else { weight as f32 }
}

/// One vector of channels, with zeros past the last channel.
pub(super) fn group_of(channels: &[f32], group: usize) -> Floats {
    Floats(std::array::from_fn(|lane| channels.get(group * FLOAT_LANES + lane).copied().unwrap_or(0.0)))
}
