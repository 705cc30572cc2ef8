//! Reads composed problems and writes their solutions.

mod admit;
mod problem;

mod findings;
mod row;

pub use admit::Admitted;
pub use problem::{Problem, Twin, Wanted};

pub use findings::solution_findings;
pub use row::{Key, Limit, Row, Status, Verdict};
