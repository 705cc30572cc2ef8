//! The forward pass as a backend of a worker's network.

use burn_tensor::{Tensor, TensorData};
use plymill_net::{Backend, BackendError, Evaluation, Kernel, MOVE_INDICES, Weights};

use super::forward::{Pass, Tensors};
use super::{Engine, read};

/// Every batch is padded to this size, so that the same kernels add in the same order whatever it holds.
const BATCH: usize = 128;

pub(crate) struct Inference {
    engine: Engine,
    tensors: Tensors,
}

impl Inference {
    pub(crate) fn new(weights: &Weights, engine: Engine) -> Self {
        let mut numbers = weights.numbers();
        let tensors = weights.shapes().map(|(name, shape)| {
            let length: usize = shape.iter().product();
            let data = TensorData::new(numbers.by_ref().take(length).collect(), [length]);
            (name.to_owned(), Tensor::from_data(data, &engine.device))
        });
        Self { tensors: tensors.collect(), engine }
    }
}

impl Backend for Inference {
    fn kernel(&self) -> Kernel {
        Kernel::Gpu
    }

    fn batch_size(&self) -> usize {
        BATCH
    }

    fn evaluate(&self, batch: &mut [Evaluation]) -> Result<(), BackendError> {
        let pass = Pass { engine: &self.engine, tensors: &self.tensors, statistics: None };
        let (logits, values) = pass.run(batch.iter(), BATCH);
        let outputs = read(Tensor::cat(vec![logits, values], 0).transpose());
        for (position, [logits @ .., value]) in
            batch.iter_mut().zip(outputs.as_chunks::<{ MOVE_INDICES + 1 }>().0)
        {
            position.set_outputs(logits, value.tanh());
        }
        Ok(())
    }
}
