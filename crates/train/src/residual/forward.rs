//! The forward pass. Activations are `[features, positions]`, with the features in PyTorch's flattened order.

use std::collections::HashMap;

use burn_tensor::activation::relu;
use burn_tensor::module::{batch_norm, batch_norm_train};
use burn_tensor::{Tensor, TensorData};
use plymill_net::Evaluation;

use super::{Engine, SQUARES};

const PLANES: usize = 10;
const EPSILON: f64 = 1e-5;

/// Flattened, by their names in a network's file.
pub(super) type Tensors = HashMap<String, Tensor<1>>;

pub(super) struct Pass<'a> {
    pub engine: &'a Engine,
    pub tensors: &'a Tensors,
    /// In training, it gets each batch norm's mean and unbiased variance. Without it the running ones are used.
    pub statistics: Option<&'a mut Vec<Tensor<1>>>,
}

impl Pass<'_> {
    /// The logits, and the values before their `tanh`. Empty boards make up the number of `positions`.
    pub(super) fn run<'q>(
        mut self,
        questions: impl Iterator<Item = &'q Evaluation>,
        positions: usize,
    ) -> (Tensor<2>, Tensor<2>) {
        let mut planes = vec![0.0f32; PLANES * SQUARES * positions];
        for (column, question) in questions.enumerate() {
            for row in 0..PLANES * SQUARES {
                planes[row * positions + column] =
                    ((question.planes[row / SQUARES] >> (row % SQUARES)) & 1) as f32;
            }
        }
        let planes = TensorData::new(planes, [PLANES * SQUARES, positions]);

        let mut trunk = relu(self.layer("stem", Tensor::from_data(planes, &self.engine.device)));
        for block in 0..self.tensors.keys().filter(|name| name.ends_with("first.conv.weight")).count() {
            let branch = relu(self.layer(&format!("blocks.{block}.first"), trunk.clone()));
            trunk = relu(self.layer(&format!("blocks.{block}.second"), branch) + trunk);
        }
        let bias = self.tensor("policy", "bias");
        let logits = self.convolve(self.tensor("policy", "weight"), bias.dims()[0], trunk.clone());
        let logits = logits.reshape([bias.dims()[0], SQUARES * positions]) + bias.unsqueeze_dim(1);
        let hidden = relu(self.layer("value_planes", trunk));
        let hidden = relu(self.linear("value_hidden", hidden));
        (logits.reshape([-1, positions as i32]), self.linear("value", hidden))
    }

    fn tensor(&self, layer: &str, part: &str) -> Tensor<1> {
        self.tensors[&format!("{layer}.{part}")].clone()
    }

    fn layer(&mut self, name: &str, boards: Tensor<2>) -> Tensor<2> {
        let [scale, shift] = ["norm.weight", "norm.bias"].map(|part| self.tensor(name, part));
        let [channels] = scale.dims();
        let [_, positions] = boards.dims();
        let count = SQUARES * positions;
        let sums =
            self.convolve(self.tensor(name, "conv.weight"), channels, boards).reshape([1, channels, count]);
        let normalised = if let Some(statistics) = &mut self.statistics {
            let batch = batch_norm_train(sums, scale, shift, EPSILON);
            let unbiased = batch.variance.inner() * (count as f32 / (count - 1) as f32);
            statistics.extend([batch.mean.inner(), unbiased]);
            batch.output
        } else {
            let [mean, variance] =
                ["norm.running_mean", "norm.running_var"].map(|part| self.tensor(name, part));
            batch_norm(sums, scale, shift, mean, variance, EPSILON)
        };
        normalised.reshape([channels * SQUARES, positions])
    }

    /// The filters are 1×1 or 3×3.
    fn convolve(&self, filters: Tensor<1>, outputs: usize, boards: Tensor<2>) -> Tensor<2> {
        let [rows, positions] = boards.dims();
        let inputs = rows / SQUARES;
        if filters.dims() == [outputs * inputs] {
            let sums =
                filters.reshape([outputs, inputs]).matmul(boards.reshape([inputs, SQUARES * positions]));
            return sums.reshape([outputs * SQUARES, positions]);
        }
        (self.engine.convolve)(boards, filters.reshape([outputs, inputs, 3, 3]))
    }

    fn linear(&self, name: &str, inputs: Tensor<2>) -> Tensor<2> {
        let bias = self.tensor(name, "bias");
        let weight = self.tensor(name, "weight").reshape([bias.dims()[0], inputs.dims()[0]]);
        weight.matmul(inputs) + bias.unsqueeze_dim(1)
    }
}
