//! A self-play run: its folder, its record, and the jobs that play its games.

mod job;
mod record;
mod run;

pub(crate) use self::job::SelfPlayJob;
pub use self::record::{Part, Record};
pub use self::run::SelfPlayRun;
