//! The client's side of training: one task orders games from the cluster, and another learns from them.

mod flags;
mod history;
mod learner;
mod rating;
mod record;
mod report;
mod session;
mod supply;

pub(crate) use self::flags::TrainingFlags;
use self::learner::LATEST;
pub(crate) use self::learner::Learner;
pub(crate) use self::record::{Length, Record};
pub(crate) use self::session::Session;
