//! Teaches Pawn Wars networks from games: a [`Window`] of positions goes into a [`Trainer`], and weights come out.

mod adam;
mod checkpoint;
mod example;
mod flat;
mod gpu;
mod model;
#[cfg(feature = "residual")]
mod residual;
mod settings;
#[cfg(test)]
mod tests;
mod trainer;
mod window;

pub use example::Sample;
pub use gpu::{network_on_gpu, open_gpu};
pub use model::{Device, Losses};
pub use settings::{Evaluation, Learning, Settings};
pub use trainer::Trainer;
pub use window::Window;

#[derive(Debug, thiserror::Error)]
pub enum TrainError {
    #[error("the loss is not finite")]
    NotFinite,
    #[error(transparent)]
    Network(#[from] plymill_net::NetError),
    #[error("{0}")]
    Checkpoint(String),
    /// The device or the threads cannot be had, or this build lacks them.
    #[error("{0}")]
    Unavailable(String),
}
