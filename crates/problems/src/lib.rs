//! Reads composed problems and writes their solutions.

mod admit;
mod problem;
mod read;

mod findings;
mod notation;
mod popeye;
mod replay;
mod row;
mod write;

pub use admit::Admitted;
pub use problem::{Problem, Twin, Wanted};
pub use read::{Duplex, Language, PopeyeOptions, PopeyeRecord, ProblemReader, read_popeye};

pub use findings::solution_findings;
pub use notation::Notation;
pub use popeye::PopeyeAnswer;
pub use row::{Filter, Key, Limit, Row, Selector, Status, Verdict};
pub use write::{Format, Outline, Playable, RowWriter, WriteOptions};
