//! Inference by code outside this crate, on a GPU.

use crate::evaluation::{finite, squash};
use crate::{Evaluation, MOVE_INDICES};

/// Shared between threads.
pub trait Backend: Send + Sync {
    /// The most positions that [`Self::outputs`] is given. At least 1.
    fn batch_size(&self) -> usize;

    /// For each position, every move's logit and then the value before its `tanh`. They must depend neither on
    /// the other positions nor on their number. Anything after the last position's is ignored.
    fn outputs(&self, batch: &[Evaluation]) -> Vec<f32>;
}

pub(crate) fn evaluate(backend: &dyn Backend, batch: &mut [Evaluation]) {
    for batch in batch.chunks_mut(backend.batch_size()) {
        let outputs = backend.outputs(batch);
        let outputs = &outputs.as_chunks::<{ MOVE_INDICES + 1 }>().0[..batch.len()];
        for (position, [logits @ .., value]) in batch.iter_mut().zip(outputs) {
            position.logits =
                position.moves.iter().map(|&index| finite(logits[usize::from(index)])).collect();
            position.value = squash(*value);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Kernel, Network, Scratch};

    /// Each output is its index times the first plane, and the value is not a number.
    struct Counting;

    impl Backend for Counting {
        fn batch_size(&self) -> usize {
            2
        }

        fn outputs(&self, batch: &[Evaluation]) -> Vec<f32> {
            assert!(batch.len() <= 2);
            let logits = |plane| (0..MOVE_INDICES as u64).map(move |index| (index * plane) as f32);
            batch.iter().flat_map(|position| logits(position.planes[0]).chain([f32::NAN])).collect()
        }
    }

    #[test]
    fn a_backend_answers_any_number_of_positions_with_finite_numbers() {
        let network = Network::on_gpu(Counting);
        let mut batch = [1, 2, 3].map(|plane| Evaluation {
            planes: [plane; 10],
            moves: [575, 1].into_iter().collect(),
            value: 0.5,
            ..Evaluation::default()
        });
        network.evaluate(&mut Scratch::default(), &mut batch);
        let answers = batch.map(|answer| (answer.logits[0], answer.logits[1], answer.value));
        assert_eq!(answers, [(575.0, 1.0, 0.0), (1150.0, 2.0, 0.0), (1725.0, 3.0, 0.0)]);
        assert_eq!((Some(network.kernel()), network.batch_size()), (Kernel::from_code(3), 2));
    }
}
