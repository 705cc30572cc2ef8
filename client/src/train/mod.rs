//! A training run: one task has the cluster play games, and another learns from them.

mod charts;
mod history;
mod learner;
mod rating;
mod record;
mod replay;
mod report;
mod reporter;
mod segment;
mod shards;
mod supply;
mod training;

pub use self::history::Rating;
pub(crate) use self::learner::LATEST;
pub use self::learner::Learner;
pub use self::record::{Length, Record};
pub use self::replay::StoredGames;
pub use self::shards::ShardFolder;
pub use self::training::{Event, Outcome, Stopped, Training};

/// So that `RUST_LOG=plymill::train=debug` follows the loop.
const LOG: &str = "plymill::train";
