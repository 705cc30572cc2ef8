//! Answers a search's questions: plainly, by a network, or from what the network has said before.

use std::hash::BuildHasher;

use plymill_net::{Evaluation, Network, Scratch};
use rustc_hash::FxBuildHasher;

use crate::{Position, plain};

/// Most hits come from the search for the move before. More entries would crowd the weights out of the processor's cache.
const CACHED_PER_GAME: usize = 128;
/// Where evaluations are batched they cost far more than a miss in that cache.
const CACHED_FOR_BATCHES: usize = 1 << 13;

pub(crate) struct Evaluator<'a> {
    network: Option<&'a Network>,
    scratch: &'a mut Scratch,
    /// Its length is a power of two.
    cache: Vec<Evaluation>,
}

impl<'a> Evaluator<'a> {
    pub(crate) fn new(network: Option<&'a Network>, scratch: &'a mut Scratch) -> Self {
        let cached = if network.is_some_and(|network| network.batch_size() > 1) {
            CACHED_FOR_BATCHES
        } else {
            CACHED_PER_GAME
        };
        Self { network, scratch, cache: vec![Evaluation::default(); cached] }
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
        position.ask(evaluation);
        let Some(network) = self.network else {
            plain::evaluate(position, evaluation);
            return true;
        };
        let known = &self.cache[self.slot(evaluation)];
        if known.planes == evaluation.planes && known.moves == evaluation.moves {
            evaluation.clone_from(known);
        } else if network.batch_size() == 1 {
            self.answer_batch(std::slice::from_mut(evaluation));
        } else {
            return false;
        }
        true
    }

    #[inline]
    pub(crate) fn answer_batch(&mut self, batch: &mut [Evaluation]) {
        if let Some(network) = self.network {
            network.evaluate(self.scratch, batch);
            for evaluation in batch {
                let slot = self.slot(evaluation);
                self.cache[slot].clone_from(evaluation);
            }
        }
    }

    fn slot(&self, evaluation: &Evaluation) -> usize {
        FxBuildHasher.hash_one(&evaluation.planes[..4]) as usize & (self.cache.len() - 1)
    }
}
