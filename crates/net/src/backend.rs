//! Inference by code outside this crate: on a GPU, or by ONNX Runtime.

use crate::{Evaluation, Kernel};

/// Why a backend could not answer.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct BackendError(pub String);

/// Shared between threads.
pub trait Backend: Send + Sync {
    fn kernel(&self) -> Kernel;

    /// The most positions that [`Self::evaluate`] is given. At least 1.
    fn batch_size(&self) -> usize;

    /// Gives each position [its outputs](Evaluation::set_outputs).
    fn evaluate(&self, batch: &mut [Evaluation]) -> Result<(), BackendError>;
}

/// After a failure the positions get blank answers, so that a search need not look for one at every node.
pub(crate) fn evaluate(backend: &dyn Backend, failure: &mut Option<BackendError>, batch: &mut [Evaluation]) {
    for batch in batch.chunks_mut(backend.batch_size()) {
        if failure.is_none() {
            *failure = backend.evaluate(batch).err();
        }
        if failure.is_some() {
            batch.iter_mut().for_each(|position| position.set_outputs(&[0.0; _], 0.0));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Network, Scratch};

    /// Each logit is its index times the first plane, and the value is not a number. It fails on an empty plane.
    struct Counting;

    impl Backend for Counting {
        fn kernel(&self) -> Kernel {
            Kernel::Gpu
        }

        fn batch_size(&self) -> usize {
            2
        }

        fn evaluate(&self, batch: &mut [Evaluation]) -> Result<(), BackendError> {
            assert!(batch.len() <= 2);
            for position in batch {
                let plane = Some(position.planes[0])
                    .filter(|&plane| plane > 0)
                    .ok_or(BackendError("empty".into()))?;
                position.set_outputs(&std::array::from_fn(|index| (index as u64 * plane) as f32), f32::NAN);
            }
            Ok(())
        }
    }

    fn answers(planes: [u64; 3], scratch: &mut Scratch) -> [(f32, f32, f32); 3] {
        let mut batch = planes.map(|plane| Evaluation {
            planes: [plane; 10],
            moves: [575, 1].into_iter().collect(),
            value: 0.5,
            ..Evaluation::default()
        });
        Network::on_backend(Counting).evaluate(scratch, &mut batch);
        batch.map(|answer| (answer.logits[0], answer.logits[1], answer.value))
    }

    #[test]
    fn a_backend_answers_any_number_of_positions_with_finite_numbers() {
        let mut scratch = Scratch::default();
        assert_eq!(
            answers([1, 2, 3], &mut scratch),
            [(575.0, 1.0, 0.0), (1150.0, 2.0, 0.0), (1725.0, 3.0, 0.0)]
        );
        assert_eq!(scratch.take_failure(), Ok(()));
    }

    #[test]
    fn a_failure_is_kept_until_it_is_taken() {
        let mut scratch = Scratch::default();
        assert_eq!(answers([1, 0, 3], &mut scratch), [(0.0, 0.0, 0.0); 3]);
        assert_eq!(
            [scratch.take_failure(), scratch.take_failure()],
            [Err(BackendError("empty".into())), Ok(())]
        );
    }
}
