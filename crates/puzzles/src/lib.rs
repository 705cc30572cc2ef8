//! Reads puzzle files and writes their results.
//!
//! ```
//! use plymill_chess::{MateIn, Mover};
//! use plymill_puzzles::{Puzzle, ReadOptions};
//!
//! let line = "6k1/5ppp/8/8/8/8/8/R3K3 w - - dm 1; id \"back rank\";";
//! let puzzle = Puzzle::from_argument(line, &ReadOptions::default());
//! assert_eq!(puzzle.claimed, MateIn::new(Mover::Attacks, 1));
//! assert_eq!(puzzle.admit().unwrap().fen, "6k1/5ppp/8/8/8/8/8/R3K3 w - - 0 1");
//! ```

mod admit;
mod choice;
mod findings;
mod grading;
pub mod layout;
mod move_notation;
mod original;
mod piece_letters;
mod puzzle;
mod read;
mod row;
mod selector;
mod stored;
mod text;
mod write;

pub use admit::{Admitted, Refused};
pub use choice::{Choice, Chooser, Order};
pub use findings::{Task, solution_findings, study_finding};
pub use original::{Original, Syntax};
pub use puzzle::{Occasion, Played, Puzzle, Rejection};
pub use read::for_problems;
pub use read::{
    ColumnChoices, Game, GameFault, GameReader, GameText, InputFormat, LONGEST_LINE, OtherVariant, ReadError,
    ReadOptions, Reader, packing_named_by,
};
pub use row::{Finding, FindingKind, Key, Limit, Row, Status, Verdict};
pub use selector::{Filter, FilterOf, Selectable, Selector, SelectorError, SelectorOf};
pub use stored::StoredLine;
pub use write::{Diagrams, Format, LeftOut, Paper, RowKind, RowWriter, Sheet, Unwritable, WriteOptions};
