//! Pawn Wars networks: their files, and fast inference on a CPU.
//!
//! The crate knows planes and move indices, but nothing of the rules.
//!
//! ```
//! use plymill_net::{Architecture, Evaluation, Network, Scratch, Weights};
//!
//! let file = Weights::random(Architecture::default(), 1)?.to_bytes();
//! let network = Network::new(&Weights::from_bytes(&file)?);
//!
//! // A lone pawn on a2, and its two pushes.
//! let mut batch = [Evaluation::default()];
//! batch[0].planes[0] = 1 << 48;
//! batch[0].moves.extend([48, 8 * 64 + 48]);
//! network.evaluate(&mut Scratch::default(), &mut batch);
//! assert_eq!(batch[0].logits.len(), 2);
//! # Ok::<(), plymill_net::NetError>(())
//! ```

mod architecture;
mod backend;
mod error;
mod evaluation;
mod file;
mod flat;
mod kernel;
mod network;
mod residual;
mod simd;
#[cfg(test)]
mod tests;
mod weights;

pub use architecture::Architecture;
pub use backend::{Backend, BackendError};
pub use error::NetError;
pub use evaluation::{Evaluation, MOST_MOVES, MOVE_INDICES, mirrored_move};
pub use file::{BUILT_IN_FILE, LARGEST_FILE, content_hash};
pub use flat::{Encoding, Flat, Layers};
pub use kernel::Kernel;
pub use network::{Network, Scratch};
pub use weights::Weights;
