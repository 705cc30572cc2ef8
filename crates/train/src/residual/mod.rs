//! The residual network's gradient, through burn.

mod convolution;
mod engine;
mod forward;
mod inference;
#[cfg(test)]
mod tests;

use std::ops::Range;

use burn_tensor::activation::{log_sigmoid, log_softmax};
use burn_tensor::{Tensor, TensorData};
use plymill_net::{MOVE_INDICES, Weights};

pub(crate) use self::engine::{Engine, gpu};
use self::forward::{Pass, Tensors};
pub(crate) use self::inference::Inference;
use crate::example::Example;
use crate::model::{Layout, Losses, Model};

const SIDE: usize = 8;
const SQUARES: usize = SIDE * SIDE;
/// A batch's share of the running statistics.
const MOMENTUM: f32 = 0.1;
/// Added to an illegal move's logit. Infinity would make NaN of its target of zero.
const ILLEGAL: f32 = -1e9;

/// Its parameters are the trained tensors and then the running statistics, both in the order of a forward pass.
pub(crate) struct Residual {
    engine: Engine,
    /// Each tensor's name and length.
    tensors: Vec<(String, usize)>,
}

fn is_trained(name: &str) -> bool {
    !name.contains(".running_")
}

fn take(next: &mut usize, length: usize) -> Range<usize> {
    *next += length;
    *next - length..*next
}

fn read<const D: usize>(tensor: Tensor<D>) -> Vec<f32> {
    tensor.try_into_vec_as().expect("the device has failed")
}

impl Residual {
    pub(crate) fn new(weights: &Weights, engine: Engine) -> Self {
        let tensors = weights.shapes().map(|(name, shape)| (name.to_owned(), shape.iter().product()));
        Self { engine: Engine { device: engine.device.autodiff(), ..engine }, tensors: tensors.collect() }
    }

    fn trained(&self) -> impl Iterator<Item = &(String, usize)> {
        self.tensors.iter().filter(|(name, _)| is_trained(name))
    }

    /// The policy's and the value's.
    fn losses(&self, batch: &[Example], logits: Tensor<2>, values: Tensor<2>) -> [Tensor<1>; 2] {
        let positions = batch.len();
        let [mut mask, mut targets] = [ILLEGAL, 0.0].map(|filler| vec![filler; MOVE_INDICES * positions]);
        for (column, example) in batch.iter().enumerate() {
            for (&index, &target) in example.question.moves.iter().zip(&example.policy) {
                let at = usize::from(index) * positions + column;
                mask[at] = 0.0;
                targets[at] = target;
            }
        }
        let wins = batch.iter().map(|example| (1.0 + example.value) / 2.0).collect();
        let [mask, targets, wins] = [mask, targets, wins].map(|numbers| {
            let shape = [numbers.len() / positions, positions];
            Tensor::<2>::from_data(TensorData::new(numbers, shape), &self.engine.device)
        });
        // (1 + tanh x) / 2 is the logistic function of 2x, and log σ(2x) - log σ(-2x) = 2x.
        let odds = values * 2.0;
        [log_softmax(logits + mask, 0) * targets, log_sigmoid(-odds.clone()) + odds * wins]
            .map(|terms| terms.sum() / -(positions as f32))
    }
}

impl Model for Residual {
    fn layout(&self) -> Layout {
        let trained = self.trained().map(|(_, length)| length).sum();
        let mut next_trained = 0;
        let mut next_statistic = trained;
        let places = self.tensors.iter().flat_map(|(name, length)| {
            take(if is_trained(name) { &mut next_trained } else { &mut next_statistic }, *length)
        });
        Layout { places: places.collect(), trained, length: next_statistic }
    }

    fn gradient(
        &mut self,
        parameters: &mut [f32],
        batch: &[Example],
        value_weight: f32,
        gradient: &mut [f32],
    ) -> Losses {
        let (trained, running) = parameters.split_at_mut(gradient.len());
        let mut next = 0;
        let tensors = self.trained().map(|(name, length)| {
            let numbers = &trained[take(&mut next, *length)];
            (name.clone(), Tensor::from_data(numbers, &self.engine.device).require_grad())
        });
        let tensors: Tensors = tensors.collect();
        let mut statistics = Vec::new();
        let pass = Pass { engine: &self.engine, tensors: &tensors, statistics: Some(&mut statistics) };
        let (logits, values) = pass.run(batch.iter().map(|example| &example.question), batch.len());
        let [policy, value] = self.losses(batch, logits, values);
        let mut slopes = (policy.clone() + value.clone() * value_weight).backward();

        // Each read waits for a GPU, so there is only one.
        let slopes =
            self.trained().map(|(name, _)| tensors[name].grad_remove(&mut slopes).expect("it was used"));
        let results = [policy.inner(), value.inner()].into_iter().chain(slopes).chain(statistics);
        let results = read(Tensor::cat(results.collect(), 0));
        let (slopes, statistics) = results[2..].split_at(gradient.len());
        gradient.copy_from_slice(slopes);
        running.iter_mut().zip(statistics).for_each(|(running, new)| *running += MOMENTUM * (new - *running));
        Losses { policy: results[0], value: results[1] }
    }
}
