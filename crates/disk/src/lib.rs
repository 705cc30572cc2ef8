//! What differs from one disk to another: whether it syncs, whether it locks, and how it says that it is full.

mod failure;
mod support;

pub use crate::failure::{Full, at_path, explain, path_in};
pub use crate::support::{go_on_unlocked, sync_file, sync_folder};
