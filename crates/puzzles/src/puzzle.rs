//! One record of a puzzle file, as it was read and before any chess is checked.

use std::num::NonZeroU32;

use plymill_chess::MateIn;

use crate::Original;

/// One record of an input. Every record gets exactly one row.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Puzzle {
    /// The record's own identifier.
    pub id: Option<String>,
    /// Where the record stands, as `file:line`.
    pub source: String,
    /// The record's other columns or opcodes, in their order. Names are unique.
    pub tags: Vec<(String, String)>,
    /// The position as written, in four to six fields. Empty if the record has none.
    pub fen: String,
    /// A move in UCI that leads from `fen` to the position to solve, as in a Lichess row.
    pub first_move: Option<String>,
    pub claimed: Option<MateIn>,
    /// The claim is only the stored solution's length.
    pub claim_inferred: bool,
    /// How many keys its composer meant it to have, if that is said.
    pub intended_keys: Option<NonZeroU32>,
    /// The stored solution, as lines of moves from the position to solve, each move as written. The main line is first.
    pub solution: Vec<Vec<String>>,
    /// What the reader has passed over, such as twins, each as a sentence.
    pub ignored: Vec<String>,
    /// Set if the reader already knows that the record is not to be solved.
    pub rejection: Option<Rejection>,
    /// Kept if that was asked for, unless the record passes a limit on size.
    pub original: Option<Box<Original>>,
    /// Set if the record was mined from a game.
    pub occasion: Option<Occasion>,
}

impl Puzzle {
    /// The move that its game went on with.
    pub fn played(&self) -> Option<&Played> {
        self.occasion.as_ref()?.played.as_ref()
    }
}

/// Where in a game a chance or a fault stands.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Occasion {
    /// Counts games from 1 across all inputs.
    pub game: u64,
    /// The moves of either side that were played before it.
    pub ply: u32,
    /// `None` at a fault.
    pub played: Option<Played>,
}

/// The move that the game went on with.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Played {
    pub uci: String,
    /// It is not a fastest mate, nor one a move slower.
    pub missed: bool,
}

/// Why a record is not solved. The text names the cause but not the source.
#[derive(Clone, Debug, PartialEq)]
pub enum Rejection {
    /// The record is faulty.
    Invalid(String),
    /// The record is sound, but no directmate puzzle.
    Skipped(String),
}

impl Rejection {
    pub fn into_cause(self) -> String {
        let (Self::Invalid(cause) | Self::Skipped(cause)) = self;
        cause
    }
}
