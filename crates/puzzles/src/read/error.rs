//! Why an input cannot be read at all.

use std::io;

use super::container::Foreign;
use super::table::ColumnError;
use crate::{GameText, Puzzle, Rejection};

/// An input that cannot be read at all.
#[derive(Debug, thiserror::Error)]
#[error("cannot read {name}: {cause}")]
pub struct ReadError {
    name: String,
    cause: Box<Unreadable>,
}

impl ReadError {
    pub(super) fn new(name: String, cause: Unreadable) -> Self {
        Self { name, cause: cause.into() }
    }

    /// The record that stands for one file among many. It is skipped if it is some other kind of file.
    pub fn into_record(self) -> Puzzle {
        Puzzle { rejection: Some(self.rejection()), source: self.name, ..Puzzle::default() }
    }

    /// The same among games.
    pub fn into_game_text(self) -> GameText {
        GameText { rejection: Some(self.rejection()), file: self.name, ..GameText::default() }
    }

    fn rejection(&self) -> Rejection {
        match *self.cause {
            Unreadable::Binary
            | Unreadable::Foreign(_)
            | Unreadable::NoPositions(..)
            | Unreadable::Popeye
            | Unreadable::PieceList
            | Unreadable::NoGames => Rejection::Skipped(self.to_string()),
            _ => Rejection::Invalid(self.to_string()),
        }
    }
}

#[derive(Debug, thiserror::Error)]
pub(super) enum Unreadable {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error("its name says {0}, but its content is not {0}")]
    Misnamed(&'static str),
    #[error("it is {}, which Plymill does not read; {}", .0.name, .0.advice)]
    Foreign(&'static Foreign),
    #[error("it is a damaged zip archive: {0}")]
    Zip(#[from] zip::result::ZipError),
    #[error("it is a damaged workbook: {0}")]
    Workbook(#[from] calamine::XlsxError),
    #[error("{0}")]
    TooLarge(String),
    #[error("it is binary data, or text that needs --encoding")]
    Binary,
    #[error("line {0}: {1}")]
    Columns(u64, ColumnError),
    #[error("it does not start with positions in a known format, or in the one asked for; line {0} is {1}")]
    NoPositions(u64, String),
    #[error("it does not start with games in PGN; if it holds positions, give it to `plymill solve`")]
    NoGames,
    #[error("it is in Popeye's language; give it to `plymill problem`")]
    Popeye,
    #[error("it has lists of pieces in place of FENs; give it to `plymill problem`")]
    PieceList,
}
