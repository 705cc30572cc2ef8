//! A network ready for inference: either architecture, on the fastest kernel that the processor has.

use crate::flat::{Flat, RecentSums};
use crate::residual::{Buffers, Residual};
use crate::simd::Supported;
use crate::{Architecture, Evaluation, Kernel, Weights};

/// Weights packed once, to be shared between threads.
pub struct Network {
    packed: Packed,
    kernel: Supported,
}

enum Packed {
    Flat(Flat),
    Residual(Box<Residual>),
}

/// One thread's working memory. It serves any network, and never changes a result.
#[derive(Default)]
pub struct Scratch {
    flat: RecentSums,
    residual: Buffers,
}

impl Network {
    pub fn new(weights: &Weights) -> Self {
        Self::on_kernel(weights, Supported::all().last().unwrap_or(Supported::Portable))
    }

    pub(crate) fn on_kernel(weights: &Weights, kernel: Supported) -> Self {
        let packed = match weights.architecture() {
            Architecture::Flat { hidden } => Packed::Flat(Flat::new(weights, hidden)),
            Architecture::Residual { blocks, channels } => {
                Packed::Residual(Box::new(Residual::new(weights, blocks, channels)))
            }
        };
        Self { packed, kernel }
    }

    pub fn kernel(&self) -> Kernel {
        self.kernel.kernel()
    }

    /// The smallest batch that runs at about full speed.
    pub fn batch_size(&self) -> usize {
        match &self.packed {
            Packed::Flat(_) => 1,
            Packed::Residual(residual) => residual.batch_size(),
        }
    }

    /// Fills in each position's logits and value, which depend on no other position.
    ///
    /// A flat network is fastest when a scratch sees similar positions in a row, as in one search.
    ///
    /// # Panics
    ///
    /// If a move's index is 576 or more.
    pub fn evaluate(&self, scratch: &mut Scratch, batch: &mut [Evaluation]) {
        match &self.packed {
            Packed::Flat(flat) => flat.evaluate(self.kernel, &mut scratch.flat, batch),
            Packed::Residual(residual) => residual.evaluate(self.kernel, &mut scratch.residual, batch),
        }
    }
}
