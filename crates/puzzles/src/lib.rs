//! Reads puzzle files and writes their results.

mod puzzle;
mod row;

pub use puzzle::{LONGEST_CLAIM, Puzzle, Rejection};
pub use row::{Finding, FindingKind, Key, Limit, Row, Status, Verdict};
