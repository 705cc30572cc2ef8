//! CheckmateFinder's JSON tree, in which every path is written out.

mod read;
mod write;

pub(crate) use read::read;
pub use write::{FinderView, FinderWriteError};
