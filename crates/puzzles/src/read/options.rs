//! What a user may say about an input, where its content leaves a doubt.

use encoding_rs::Encoding;

#[derive(Clone, Debug, Default)]
pub struct ReadOptions {
    pub format: Option<InputFormat>,
    /// In place of UTF-8. A byte order mark outranks it.
    pub encoding: Option<&'static Encoding>,
    pub columns: ColumnChoices,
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
    Pgn,
    Olive,
}

impl InputFormat {
    /// The names used on the command line.
    pub const NAMES: [(&str, Self); 8] = [
        ("epd", Self::Epd),
        ("fen", Self::Epd),
        ("text", Self::Text),
        ("csv", Self::Csv),
        ("tsv", Self::Csv),
        ("lichess", Self::Lichess),
        ("pgn", Self::Pgn),
        ("olive", Self::Olive),
    ];
}

impl ReadOptions {
    pub(super) fn names_a_table(&self) -> bool {
        let ColumnChoices { fen, id, claim, solution } = &self.columns;
        let has_choice =
            self.format.is_none() && [fen, id, claim, solution].iter().any(|choice| choice.is_some());
        has_choice || matches!(self.format, Some(InputFormat::Csv | InputFormat::Lichess))
    }
}
