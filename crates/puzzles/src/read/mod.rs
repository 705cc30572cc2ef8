//! Reads a puzzle file as a stream of records.

mod board_alone;
mod claims;
mod container;
mod detect;
mod draft;
mod epd;
mod error;
mod fen;
pub mod for_problems;
mod games;
mod json;
mod lichess;
mod lines;
mod link;
mod movetext;
mod olive;
mod operations;
mod options;
mod pgn;
mod popeye;
mod prose;
mod records;
mod table;
mod tags;
mod text;
mod texts;
mod transcript;

use std::io::{self, Read};
use std::path::Path;

use crate::{Original, Puzzle, Rejection, Syntax};
pub use container::packing_named_by;
pub(crate) use epd::is_comment_opcode;
pub use error::ReadError;
use error::Unreadable;
pub use games::{Game, GameFault, GameReader, GameText, OtherVariant};
pub(crate) use lichess::{LENGTH_THEMES, STANDARD_NAMES as LICHESS_COLUMNS};
pub use lines::LONGEST_LINE;
pub use options::{ColumnChoices, InputFormat, ReadOptions};
pub(crate) use pgn::movetext_of;
use records::Records;
pub use tags::known_value;
pub(crate) use tags::make_unique;
use texts::Texts;

/// The most bytes of a PGN game, a composed problem or a JSON object.
pub const LARGEST_RECORD: usize = 1 << 20;
/// Of the text that a record keeps, so that it fits a message.
const LARGEST_PUZZLE: usize = 192 << 10;

type Bytes = Box<dyn Read + Send>;

/// The records of one input. Only a workbook's strings take memory that grows with it.
///
/// Once it is open nothing fails: a faulty record, or a failure to read on, is a [`Puzzle`]
/// with [`Rejection::Invalid`].
pub struct Reader {
    texts: Texts,
    records: Option<Records>,
}

impl Reader {
    /// Opens a file, and tells its container from its first bytes and its format from its first lines.
    pub fn open(path: &Path, options: &ReadOptions) -> Result<Reader, ReadError> {
        Reader::open_in(Path::new(""), path, options)
    }

    /// The same for a path that starts from another folder than the current one. Records name it as it is given.
    pub fn open_in(base: &Path, path: &Path, options: &ReadOptions) -> Result<Reader, ReadError> {
        Ok(Reader { texts: Texts::open_in(base, path, options, |_| false)?, records: None })
    }

    /// Reads a stream. Waits until a header or a position shows the format, and for the whole of an archive.
    pub fn of_stream(
        name: &str,
        stream: impl Read + Send + 'static,
        options: &ReadOptions,
    ) -> Result<Reader, ReadError> {
        Ok(Reader { texts: Texts::of_stream(name, stream, options, |_| false)?, records: None })
    }
}

impl Iterator for Reader {
    type Item = Puzzle;

    fn next(&mut self) -> Option<Puzzle> {
        loop {
            if let Some(puzzle) = self.records.as_mut().and_then(Records::next) {
                return Some(puzzle);
            }
            self.records = None;
            match self.texts.next()? {
                Ok(records) => self.records = Some(records),
                Err(error) => return Some(error.into_record()),
            }
        }
    }
}

impl Puzzle {
    /// Reads the one FEN, EPD line or link given as `--fen`.
    pub fn from_argument(text: &str, options: &ReadOptions) -> Puzzle {
        let line = lines::tidy(text.trim().to_owned());
        let mut puzzle = if line.len() > LONGEST_LINE {
            too_long()
        } else if line.lines().skip(1).any(fen::has_board) {
            invalid("there is more than one position; put them in a file".to_owned())
        } else {
            prose::only_record(&line).finish(options)
        };
        if options.keeps_originals && line.len() <= LONGEST_LINE {
            puzzle.original = Some(Box::new(Original::new(Syntax::Lines, line.replace('\n', " ").into())));
        }
        Puzzle { source: "--fen".to_owned(), ..puzzle }
    }

    /// The same for one of a program's records, which may also be a JSON object.
    pub fn from_item(text: String, source: String, options: &ReadOptions) -> Puzzle {
        let puzzle = if text.starts_with("{\"") {
            let read =
                Reader::of_stream("the record", io::Cursor::new(text), options).map(|mut one| one.next());
            read.map_or_else(|error| invalid(error.to_string()), Option::unwrap_or_default)
        } else {
            Puzzle::from_argument(&text, options)
        };
        Puzzle { source, ..puzzle }
    }
}

fn invalid(cause: String) -> Puzzle {
    Puzzle { rejection: Some(Rejection::Invalid(cause)), ..Puzzle::default() }
}

fn broken_off(error: &io::Error) -> Puzzle {
    invalid(unreadable_from_here(error))
}

/// The cause for a read error in mid-file.
pub fn unreadable_from_here(error: &io::Error) -> String {
    format!("the input cannot be read from here on: {error}")
}

fn too_long() -> Puzzle {
    invalid(format!("the line is longer than {} KiB", LONGEST_LINE / 1024))
}

/// The cause for a record past [`LARGEST_RECORD`] or [`LONGEST_LINE`].
pub fn too_large(what: &str) -> String {
    let record = LARGEST_RECORD >> 20;
    let line = LONGEST_LINE >> 10;
    format!("the {what} passes the limit of {record} MiB, or of {line} KiB a line")
}
