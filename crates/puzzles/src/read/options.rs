//! What a user may say about an input, where its content leaves a doubt.

use encoding_rs::Encoding;
use plymill_chess::MateIn;

#[derive(Clone, Debug, Default)]
pub struct ReadOptions {
    pub format: Option<InputFormat>,
    /// In place of UTF-8. A byte order mark outranks it.
    pub encoding: Option<&'static Encoding>,
    pub columns: ColumnChoices,
    /// Each solution starts with the opponent's move, which leads to the position to solve.
    pub opponent_first: bool,
    /// What is to be searched, whatever a record claims.
    pub mate: Option<MateIn>,
    /// Each record gets its [`Original`](crate::Original).
    pub keeps_originals: bool,
    /// Records are read as composed problems: a task of any genre becomes the tag `stipulation`.
    pub as_problems: bool,
}

/// Each is a column's name, its number from 1, or `none`.
#[derive(Clone, Debug, Default)]
pub struct ColumnChoices {
    pub fen: Option<String>,
    pub id: Option<String>,
    pub claim: Option<String>,
    pub solution: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InputFormat {
    Epd,
    Text,
    Csv,
    Lichess,
    Json,
    Pgn,
    Olive,
}

impl InputFormat {
    /// The names used on the command line.
    pub const NAMES: [(&str, Self); 11] = [
        ("epd", Self::Epd),
        ("fen", Self::Epd),
        ("text", Self::Text),
        ("csv", Self::Csv),
        ("tsv", Self::Csv),
        ("xlsx", Self::Csv),
        ("lichess", Self::Lichess),
        ("json", Self::Json),
        ("jsonl", Self::Json),
        ("pgn", Self::Pgn),
        ("olive", Self::Olive),
    ];

    /// The first of its names.
    pub fn name(self) -> &'static str {
        Self::NAMES.into_iter().find(|(_, format)| *format == self).expect("every format has a name").0
    }
}

impl ReadOptions {
    pub(super) fn names_a_table(&self) -> bool {
        let ColumnChoices { fen, id, claim, solution } = &self.columns;
        let has_choice =
            self.format.is_none() && [fen, id, claim, solution].iter().any(|choice| choice.is_some());
        has_choice || matches!(self.format, Some(InputFormat::Csv | InputFormat::Lichess))
    }
}
