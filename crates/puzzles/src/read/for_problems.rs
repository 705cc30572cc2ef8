//! What the reader of composed problems shares with the reader of puzzles.

use shakmaty::Color;

pub use super::board_alone::fen_of;
use super::claims::{Claims, Stated};
pub use super::claims::{is_word_of_claims, side_named};
pub use super::lines::{Lines, NumberedLine};
pub use super::olive::{Document as OliveDocument, document as olive_document};
pub use super::records::Records;
pub use super::tags::make_unique;
pub use super::texts::Texts;
pub use super::{LARGEST_RECORD, too_large, unreadable_from_here};
use super::{ReadOptions, prose};
use crate::Puzzle;

/// A text by its format. Lines start before the first record.
pub enum Body {
    Olive(Box<Lines>),
    Popeye(Box<Lines>),
    /// Positions among other text, and EPD.
    Prose(Box<Lines>),
    /// Any other format, whose records are read as puzzles are.
    Records(Box<Records>),
}

/// A FEN, EPD or link within a line.
pub struct PositionInLine {
    pub puzzle: Puzzle,
    /// It has no opcodes.
    pub is_bare: bool,
    pub before: String,
    pub after: String,
}

impl PositionInLine {
    pub fn find(line: &str) -> Option<Self> {
        let (before, found) = prose::find_position(line)?;
        let puzzle = found.draft.finish(&ReadOptions { as_problems: true, ..ReadOptions::default() });
        Some(Self { puzzle, is_bare: found.is_bare, before: before.to_owned(), after: found.rest })
    }
}

/// What words such as "Black mates in two" or "helpmate in 3" ask for.
pub struct Wording {
    /// A sign such as `h#3`, or the words for a task that has none.
    pub stipulation: Option<String>,
    /// The side that is said to move first, or else to mate.
    pub side: Option<Color>,
}

impl Wording {
    pub fn of(text: &str) -> Self {
        let claims = Claims::with_signs(text);
        let side = claims.side();
        let stipulation = match claims.stated {
            Some(Stated::Mate { claim, .. }) => Some(format!("#{}", claim.map_or(0, |claim| claim.signed()))),
            Some(Stated::Other(genre)) => Some(genre),
            None => claims.win,
        };
        Self { stipulation, side }
    }
}
