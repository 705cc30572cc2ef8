//! A network ready for inference: either architecture, on the fastest kernel that the processor has, or on a GPU.

use crate::backend::{self, Backend};
use crate::flat::{Flat, RecentSums};
use crate::residual::{Buffers, Residual};
use crate::simd::Supported;
use crate::{Architecture, Evaluation, Kernel, Weights};

/// Weights packed once, to be shared between threads.
pub struct Network(Packed);

enum Packed {
    Flat(Flat, Supported),
    Residual(Box<Residual>, Supported),
    Gpu(Box<dyn Backend>),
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

    pub fn on_gpu(backend: impl Backend + 'static) -> Self {
        Self(Packed::Gpu(Box::new(backend)))
    }

    pub(crate) fn on_kernel(weights: &Weights, kernel: Supported) -> Self {
        Self(match weights.architecture() {
            Architecture::Flat { hidden } => Packed::Flat(Flat::new(weights, hidden), kernel),
            Architecture::Residual { blocks, channels } => {
                Packed::Residual(Box::new(Residual::new(weights, blocks, channels)), kernel)
            }
        })
    }

    pub fn kernel(&self) -> Kernel {
        match &self.0 {
            Packed::Flat(_, kernel) | Packed::Residual(_, kernel) => kernel.kernel(),
            Packed::Gpu(_) => Kernel::Gpu,
        }
    }

    /// The smallest batch that runs at about full speed.
    pub fn batch_size(&self) -> usize {
        match &self.0 {
            Packed::Flat(..) => 1,
            Packed::Residual(residual, _) => residual.batch_size(),
            Packed::Gpu(backend) => backend.batch_size(),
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
        match &self.0 {
            Packed::Flat(flat, kernel) => flat.evaluate(*kernel, &mut scratch.flat, batch),
            Packed::Residual(residual, kernel) => residual.evaluate(*kernel, &mut scratch.residual, batch),
            Packed::Gpu(backend) => backend::evaluate(backend.as_ref(), batch),
        }
    }
}
