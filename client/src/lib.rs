//! What a program needs to have work done: reaching a coordinator or embedding one, submitting and following
//! jobs, run folders, and the training loop. It prints nothing. It gives an [`Error`] or a [`Notice`] instead.

mod access;
mod backup;
mod checksum_line;
mod client;
mod cluster;
pub mod compare;
pub mod config;
mod differences;
pub mod draft;
mod embedded;
mod error;
pub mod follow;
mod game_source;
pub mod matches;
mod mining;
mod network_file;
mod notice;
mod openings;
mod origin;
pub mod problems;
mod records;
mod row_job;
mod run_folder;
pub mod selfplay;
#[cfg(test)]
mod testing;
mod text_file;
pub mod train;
mod upload;

pub use crate::access::Access;
pub use crate::backup::back_up_server;
pub use crate::client::{Client, JobTerms};
pub use crate::cluster::{Cluster, Location, Setup, job_selector};
pub use crate::embedded::Embedded;
pub use crate::error::{Error, InputError};
pub use crate::game_source::{GameRange, GameSource};
pub use crate::network_file::{BUILT_IN, NetworkFile};
pub use crate::notice::Notice;
pub use crate::openings::Openings;
pub use crate::records::files_in;
pub use crate::row_job::RowJob;
pub use crate::run_folder::{RunFolder, RunRecord, absolute};
pub use crate::upload::Inputs;
