//! The policy and value layers: quantised rows, of which only those asked for are read.

use super::{ACTIVATION_SCALE, BLOCK, TOP_ACTIVATION, row_of};
use crate::simd::{ShortSimd, Shorts};

pub(super) struct Outputs {
    /// One row after another.
    weights: Vec<Shorts>,
    scalings: Vec<Scaling>,
}

/// Turns a row's integer product back into a float.
struct Scaling {
    step: f32,
    bias: f32,
}

/// The finest step at which each weight fits an `i16`, and any product with the activations an `i32`.
fn finest_step(row: &[f32]) -> f64 {
    let sizes = || row.iter().map(|&weight| f64::from(weight).abs());
    // Rounding may add to every weight.
    let largest_total = f64::from(i32::MAX / i32::from(TOP_ACTIVATION)) - row.len() as f64;
    let step = (sizes().fold(0.0, f64::max) / f64::from(i16::MAX)).max(sizes().sum::<f64>() / largest_total);
    // A floor keeps a row of zeros from dividing by zero, and slow subnormal floats out of inference.
    step.max(1e-20)
}

impl Outputs {
    pub(super) fn new(weight: &[f32], bias: &[f32], hidden: usize) -> Self {
        let mut outputs = Self { weights: Vec::new(), scalings: Vec::new() };
        for (row, &bias) in weight.chunks_exact(hidden).zip(bias) {
            let step = finest_step(row);
            outputs
                .weights
                .extend(row_of(row.iter().map(|&weight| (f64::from(weight) / step).round() as i16)));
            outputs.scalings.push(Scaling { step: step as f32 / ACTIVATION_SCALE, bias });
        }
        outputs
    }

    #[inline(always)]
    pub(super) fn output(&self, simd: impl ShortSimd, activations: &[Shorts], row: usize) -> f32 {
        let Scaling { step, bias } = self.scalings[row];
        let weights = &self.weights[row * activations.len()..][..activations.len()];
        simd.dot::<BLOCK>(activations.as_chunks().0, weights.as_chunks().0) as f32 * step + bias
    }
}
