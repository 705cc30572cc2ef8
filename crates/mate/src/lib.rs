//! Proves forced mates.

mod board;
mod budget;
mod perft;
mod search;
mod table;
#[cfg(test)]
mod testing;

pub use budget::{Budget, Control, Stopped};
pub use perft::perft;
pub use search::{MAX_DISTANCE, Searcher};
pub use table::Table;
