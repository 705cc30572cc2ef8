//! The client's side of self-play: settings, jobs, the folder of a run, and exports.

mod export;
pub(crate) mod flags;
pub(crate) mod job;
mod openings;
mod record;
mod run;
pub(crate) mod tally;

pub(crate) use self::export::{Exporter, Format};
pub(crate) use self::flags::{GameFlags, SettingsFlags};
pub(crate) use self::openings::Openings;
pub(crate) use self::record::{Part, Record};
pub(crate) use self::run::Run;
