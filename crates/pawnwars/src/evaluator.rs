//! Answers a search's questions: plainly, by a network, or from what the network has said before.

use std::hash::BuildHasher;

use plymill_net::{BackendError, Evaluation, Network, Scratch};
use rustc_hash::FxBuildHasher;

use crate::lazy::LazyEvaluator;
use crate::{Position, plain};

/// An evaluation that waits for a batch costs far more than a miss in the processor's cache.
const CACHED: usize = 1 << 13;

pub(crate) struct Evaluator<'a> {
    network: Option<&'a Network>,
    scratch: &'a mut Scratch,
    pub lazy: Option<LazyEvaluator<'a>>,
    /// Empty unless evaluations wait for a batch.
    cache: Vec<Evaluation>,
}

impl<'a> Evaluator<'a> {
    pub(crate) fn new(network: Option<&'a Network>, scratch: &'a mut Scratch) -> Self {
        let lazy = network.and_then(Network::as_flat).map(LazyEvaluator::new);
        let cached = if network.is_some() && lazy.is_none() { CACHED } else { 0 };
        Self { network, scratch, lazy, cache: vec![Evaluation::default(); cached] }
    }

    pub(crate) fn batch_size(&self) -> usize {
        self.network.map_or(1, Network::batch_size)
    }

    /// As game records store it.
    pub(crate) fn kernel_code(&self) -> u8 {
        self.network.map_or(0, |network| network.kernel().code())
    }

    /// Writes the question, and the answer too unless it has to wait for a batch. Returns whether it answered.
    #[inline]
    pub(crate) fn answer_now(&mut self, position: &Position, evaluation: &mut Evaluation) -> bool {
        if let Some(lazy) = &mut self.lazy {
            evaluation.clone_from(lazy.root(position));
            return true;
        }
        position.ask(evaluation);
        if self.network.is_none() {
            plain::evaluate(position, evaluation);
            return true;
        }
        let known = &self.cache[self.slot(evaluation)];
        let is_known = known.planes == evaluation.planes && known.moves == evaluation.moves;
        if is_known {
            evaluation.clone_from(known);
        }
        is_known
    }

    #[inline]
    pub(crate) fn answer_batch(&mut self, batch: &mut [Evaluation]) -> Result<(), BackendError> {
        if let Some(network) = self.network {
            network.evaluate(self.scratch, batch);
            for evaluation in batch {
                let slot = self.slot(evaluation);
                self.cache[slot].clone_from(evaluation);
            }
        }
        self.scratch.take_failure()
    }

    fn slot(&self, evaluation: &Evaluation) -> usize {
        FxBuildHasher.hash_one(&evaluation.planes[..4]) as usize % CACHED
    }
}
