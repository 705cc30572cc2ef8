//! Flags that several commands share.

mod architecture;
mod choice;
mod cluster;
mod inference;
mod input;
mod job;
mod length;
mod mine;
mod openings;
mod player;
mod problem;
mod resources;
mod selfplay;
mod solve;
mod training;
pub(crate) mod values;
mod view;

pub(crate) use self::architecture::ArchitectureFlags;
pub(crate) use self::choice::{ChoiceFlags, SheetFlags};
pub(crate) use self::cluster::{AccessFlags, ClusterFlags, Remote};
pub(crate) use self::inference::InferenceFlags;
pub(crate) use self::input::InputFlags;
pub(crate) use self::job::JobFlags;
pub(crate) use self::length::LengthFlags;
pub(crate) use self::mine::MineFlags;
pub(crate) use self::openings::OpeningFlags;
pub(crate) use self::player::{PlayerFlags, PlayerSettings};
pub(crate) use self::problem::ProblemFlags;
pub(crate) use self::resources::{Resources, memory, table_bytes};
pub(crate) use self::selfplay::{GameFlags, SettingsFlags};
pub(crate) use self::solve::SolveFlags;
pub(crate) use self::training::TrainingFlags;
pub(crate) use self::view::ViewName;
