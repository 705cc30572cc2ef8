//! The gradient of a flat or pattern network. Only the rows of active inputs and legal moves are touched, and the
//! result does not depend on the number of threads.

mod block;

use multiversion::multiversion;
use plymill_net::{Encoding, MOVE_INDICES, mirrored_move};
use rayon::prelude::*;

use self::block::{BIAS_ROW, Block, FIRST_INPUT_ROW, SparseBatch, UNITS, VALUE_ROW};
use crate::example::Example;
use crate::model::{Layout, Losses, Model};

/// Its parameters are the blocks, and then the outputs' biases.
pub(crate) struct Flat {
    encoding: Encoding,
    hidden: usize,
    blocks: Vec<Block>,
    batch: SparseBatch,
    /// The batch's outputs, and then the loss's slopes by them.
    outputs: Vec<f32>,
}

impl Flat {
    pub(crate) fn new(encoding: Encoding, hidden: usize) -> Self {
        let blocks = (0..hidden.div_ceil(UNITS)).map(|_| Block::default()).collect();
        Self { encoding, hidden, blocks, batch: SparseBatch::default(), outputs: Vec::new() }
    }

    fn block_length(&self) -> usize {
        (FIRST_INPUT_ROW + self.encoding.inputs()) * UNITS
    }

    /// Turns the outputs into slopes.
    fn losses(&mut self, examples: &[Example], value_weight: f32) -> Losses {
        let mut losses = Losses::default();
        let mut start = 0;
        let share = 1.0 / examples.len() as f32;
        for (example, &(_, end)) in examples.iter().zip(&self.batch.ends) {
            let (value, logits) = self.outputs[start..end].split_first_mut().expect("the value comes first");
            // (1 + tanh x) / 2 is the logistic function of 2x.
            let softplus = (2.0 * *value).max(0.0) + (-2.0 * value.abs()).exp().ln_1p();
            losses.value += share * (softplus - (1.0 + example.value) * *value);
            *value = share * value_weight * (value.tanh() - example.value);

            let top = logits.iter().copied().fold(f32::MIN, f32::max);
            let mut total = 0.0;
            for (logit, target) in logits.iter_mut().zip(&example.policy) {
                losses.policy -= share * target * (*logit - top);
                // The floor keeps slow subnormal floats out of the gradient.
                *logit = (*logit - top).max(-20.0).exp();
                total += *logit;
            }
            losses.policy += share * total.ln();
            for (weight, target) in logits.iter_mut().zip(&example.policy) {
                *weight = share * (*weight / total - target);
            }
            start = end;
        }
        losses
    }
}

#[multiversion(targets("x86_64+avx2+bmi1+popcnt"))]
fn gather(encoding: Encoding, examples: &[Example], batch: &mut SparseBatch) {
    let SparseBatch { inputs, outputs, ends } = batch;
    inputs.clear();
    outputs.clear();
    ends.clear();
    for Example { question, .. } in examples {
        let is_mirrored = encoding.encode(&question.planes, inputs);
        outputs.push(VALUE_ROW as u16);
        outputs.extend(
            question.moves.iter().map(|&index| if is_mirrored { mirrored_move(index) } else { index }),
        );
        ends.push((inputs.len(), outputs.len()));
    }
}

impl Model for Flat {
    fn layout(&self) -> Layout {
        let place = |row: usize, unit: usize| unit / UNITS * self.block_length() + row * UNITS + unit % UNITS;
        let row = |row| (0..self.hidden).map(move |unit| place(row, unit));
        let biases = self.blocks.len() * self.block_length();
        let places = (0..self.hidden)
            .flat_map(|unit| {
                (0..self.encoding.inputs()).map(move |input| place(FIRST_INPUT_ROW + input, unit))
            })
            .chain(row(BIAS_ROW))
            .chain((0..VALUE_ROW).flat_map(row))
            .chain(biases..biases + MOVE_INDICES)
            .chain(row(VALUE_ROW))
            .chain([biases + MOVE_INDICES]);
        let length = biases + MOVE_INDICES + 1;
        Layout { places: places.collect(), trained: length, length }
    }

    fn gradient(
        &mut self,
        parameters: &mut [f32],
        examples: &[Example],
        value_weight: f32,
        gradient: &mut [f32],
    ) -> Losses {
        gather(self.encoding, examples, &mut self.batch);
        let (weights, biases) = parameters.split_at(self.blocks.len() * self.block_length());
        let (gradient, bias_gradient) = gradient.split_at_mut(weights.len());
        let weights = weights.par_chunks(self.block_length());

        (&mut self.blocks, weights.clone())
            .into_par_iter()
            .for_each(|(block, weights)| block::forward(block, self.encoding, weights, &self.batch));
        self.outputs.clear();
        self.outputs.extend(self.batch.outputs.iter().map(|row| biases[usize::from(*row)]));
        for block in &self.blocks {
            self.outputs.iter_mut().zip(&block.sums).for_each(|(output, sum)| *output += sum);
        }
        let losses = self.losses(examples, value_weight);

        (&self.blocks, weights, gradient.par_chunks_mut(self.block_length())).into_par_iter().for_each(
            |(block, weights, gradient)| {
                block::backward(block, self.encoding, weights, &self.batch, &self.outputs, gradient)
            },
        );
        bias_gradient.fill(0.0);
        for (row, slope) in self.batch.outputs.iter().zip(&self.outputs) {
            bias_gradient[usize::from(*row)] += slope;
        }
        losses
    }
}
