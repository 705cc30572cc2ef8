//! The forward passes as the manual gives them: in floats, with no packing, folding or transforms.

use crate::{Architecture, Weights};

pub(super) struct Answer {
    /// For all 576 moves.
    pub(super) logits: Vec<f64>,
    pub(super) value: f64,
}

pub(super) fn forward(weights: &Weights, planes: &[u64; 10]) -> Answer {
    let squares: Vec<f64> = (0..640).map(|input| (planes[input / 64] >> (input % 64) & 1) as f64).collect();
    match weights.architecture() {
        Architecture::Flat { .. } => flat(weights, &squares),
        Architecture::Pattern { .. } => pattern(weights, planes),
        Architecture::Residual { blocks, .. } => residual(weights, blocks, &squares),
    }
}

fn flat(weights: &Weights, squares: &[f64]) -> Answer {
    let files = squares[384..].chunks(64).flat_map(|plane| &plane[..8]);
    let inputs: Vec<f64> = squares[..384].iter().chain(files).copied().collect();
    let hidden: Vec<f64> = linear(weights, "hidden", &inputs).iter().map(|sum| sum.clamp(0.0, 8.0)).collect();
    Answer { logits: linear(weights, "policy", &hidden), value: linear(weights, "value", &hidden)[0].tanh() }
}

fn pattern(weights: &Weights, planes: &[u64; 10]) -> Answer {
    let (inputs, is_mirrored) = super::plain_patterns::inputs(planes);
    let hidden: Vec<f64> =
        linear(weights, "hidden", &inputs).iter().map(|sum| sum.clamp(0.0, 4.0).powi(2) / 2.0).collect();
    let logits = linear(weights, "policy", &hidden);
    let seen = |index: usize| match index / 64 {
        _ if !is_mirrored => index,
        0 | 8 => index ^ 7,
        direction => 64 * (8 - direction) + ((index % 64) ^ 7),
    };
    Answer {
        logits: (0..576).map(|index| logits[seen(index)]).collect(),
        value: linear(weights, "value", &hidden)[0].tanh(),
    }
}

fn residual(weights: &Weights, blocks: usize, squares: &[f64]) -> Answer {
    let mut trunk = relu(normalised(weights, "stem", squares));
    for block in 0..blocks {
        let branch = relu(normalised(weights, &format!("blocks.{block}.first"), &trunk));
        let branch = normalised(weights, &format!("blocks.{block}.second"), &branch);
        trunk = relu(trunk.iter().zip(branch).map(|(skip, sum)| skip + sum).collect());
    }
    let mut logits = convolve(weights.tensor("policy", "weight"), 9, &trunk);
    for (index, logit) in logits.iter_mut().enumerate() {
        *logit += f64::from(weights.tensor("policy", "bias")[index / 64]);
    }
    let planes = relu(normalised(weights, "value_planes", &trunk));
    let hidden = relu(linear(weights, "value_hidden", &planes));
    Answer { logits, value: linear(weights, "value", &hidden)[0].tanh() }
}

fn relu(sums: Vec<f64>) -> Vec<f64> {
    sums.into_iter().map(|sum| sum.max(0.0)).collect()
}

fn linear(weights: &Weights, layer: &str, inputs: &[f64]) -> Vec<f64> {
    let rows = weights.tensor(layer, "weight").chunks(inputs.len());
    let output = |(row, &bias): (&[f32], &f32)| {
        row.iter().zip(inputs).map(|(&weight, input)| f64::from(weight) * input).sum::<f64>()
            + f64::from(bias)
    };
    rows.zip(weights.tensor(layer, "bias")).map(output).collect()
}

fn normalised(weights: &Weights, layer: &str, inputs: &[f64]) -> Vec<f64> {
    let [scale, shift, mean, variance] = ["weight", "bias", "running_mean", "running_var"]
        .map(|part| weights.tensor(layer, &format!("norm.{part}")));
    let mut sums = convolve(weights.tensor(layer, "conv.weight"), scale.len(), inputs);
    for (index, sum) in sums.iter_mut().enumerate() {
        let [scale, shift, mean, variance] =
            [scale, shift, mean, variance].map(|part| f64::from(part[index / 64]));
        *sum = (*sum - mean) / (variance + 1e-5).sqrt() * scale + shift;
    }
    sums
}

/// The filters are 3×3 or 1×1, and the board is padded with zeros.
fn convolve(filters: &[f32], outputs: usize, inputs: &[f64]) -> Vec<f64> {
    let channels = inputs.len() / 64;
    let side = (filters.len() / outputs / channels).isqrt();
    let mut sums = vec![0.0; outputs * 64];
    for (index, filter) in filters.chunks(side * side).enumerate() {
        let (output, input) = (index / channels, index % channels);
        for (tap, &weight) in filter.iter().enumerate() {
            for square in 0..64 {
                let row = (square / 8 + tap / side).wrapping_sub(side / 2);
                let column = (square % 8 + tap % side).wrapping_sub(side / 2);
                if row < 8 && column < 8 {
                    sums[64 * output + square] += f64::from(weight) * inputs[64 * input + 8 * row + column];
                }
            }
        }
    }
    sums
}
