//! Flags that several commands share.

mod architecture;
mod choice;
mod cluster;
mod input;
mod job;
mod resources;
mod selfplay;
mod training;
pub(crate) mod values;

pub(crate) use self::architecture::ArchitectureFlags;
pub(crate) use self::choice::{ChoiceFlags, SheetFlags};
pub(crate) use self::cluster::{AccessFlags, ClusterFlags, Remote};
pub(crate) use self::input::InputFlags;
pub(crate) use self::job::JobFlags;
pub(crate) use self::resources::Resources;
pub(crate) use self::selfplay::{GameFlags, SettingsFlags};
pub(crate) use self::training::TrainingFlags;
