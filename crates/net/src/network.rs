//! A network ready for inference: any architecture, on the fastest kernel that the processor has, or on a backend.

use crate::backend::{self, Backend, BackendError};
use crate::flat::{Flat, Layers};
use crate::residual::{Buffers, Residual};
use crate::simd::Supported;
use crate::{Architecture, Encoding, Evaluation, Kernel, Weights};

/// Weights packed once, to be shared between threads.
pub struct Network(Packed);

enum Packed {
    Flat(Box<Flat>),
    Residual(Box<Residual>, Supported),
    Backend(Box<dyn Backend>),
}

/// One thread's working memory. It serves any network, and never changes a result.
#[derive(Default)]
pub struct Scratch {
    flat: Layers,
    residual: Buffers,
    failure: Option<BackendError>,
}

impl Scratch {
    pub fn has_failed(&self) -> bool {
        self.failure.is_some()
    }

    /// Only a backend can fail. Its answers are blank from then until this is called.
    pub fn take_failure(&mut self) -> Result<(), BackendError> {
        self.failure.take().map_or(Ok(()), Err)
    }
}

impl Network {
    pub fn new(weights: &Weights) -> Self {
        Self::on_kernel(weights, Supported::all().last().unwrap_or(Supported::Portable))
    }

    pub fn on_backend(backend: impl Backend + 'static) -> Self {
        Self(Packed::Backend(Box::new(backend)))
    }

    pub(crate) fn on_kernel(weights: &Weights, kernel: Supported) -> Self {
        let flat = |encoding, hidden| Packed::Flat(Box::new(Flat::new(weights, encoding, hidden, kernel)));
        Self(match weights.architecture() {
            Architecture::Flat { hidden } => flat(Encoding::Planes, hidden),
            Architecture::Pattern { hidden } => flat(Encoding::Patterns, hidden),
            Architecture::Residual { blocks, channels } => {
                Packed::Residual(Box::new(Residual::new(weights, blocks, channels)), kernel)
            }
        })
    }

    pub fn kernel(&self) -> Kernel {
        match &self.0 {
            Packed::Flat(flat) => flat.kernel().kernel(),
            Packed::Residual(_, kernel) => kernel.kernel(),
            Packed::Backend(backend) => backend.kernel(),
        }
    }

    /// `None` unless it has one hidden layer.
    pub fn as_flat(&self) -> Option<&Flat> {
        if let Packed::Flat(flat) = &self.0 { Some(flat) } else { None }
    }

    /// The smallest batch that runs at about full speed.
    pub fn batch_size(&self) -> usize {
        match &self.0 {
            Packed::Flat(..) => 1,
            Packed::Residual(residual, _) => residual.batch_size(),
            Packed::Backend(backend) => backend.batch_size(),
        }
    }

    /// Fills in each position's logits and value, which on the CPU depend on no other position.
    ///
    /// A flat network is fastest when a scratch sees similar positions in a row, as in one search.
    ///
    /// # Panics
    ///
    /// If a move's index is 576 or more.
    pub fn evaluate(&self, scratch: &mut Scratch, batch: &mut [Evaluation]) {
        match &self.0 {
            Packed::Flat(flat) => flat.evaluate(&mut scratch.flat, batch),
            Packed::Residual(residual, kernel) => residual.evaluate(*kernel, &mut scratch.residual, batch),
            Packed::Backend(backend) => backend::evaluate(backend.as_ref(), &mut scratch.failure, batch),
        }
    }
}
