//! Reads a puzzle file as a stream of records.

mod board_alone;
mod claims;
mod container;
mod detect;
mod draft;
mod epd;
mod error;
mod fen;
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
mod prose;
mod records;
mod table;
mod tags;
mod text;
mod transcript;

use std::io::{self, Read};
use std::path::Path;

use crate::{Original, Puzzle, Rejection, Syntax};
use container::Part;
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
use text::Idle;

/// Of a PGN game, an Olive problem or a JSON object.
const LARGEST_RECORD: usize = 1 << 20;
/// Of the text that a record keeps, so that it fits a message.
const LARGEST_PUZZLE: usize = 192 << 10;

type Bytes = Box<dyn Read + Send>;

/// The records of one input. Only a workbook's strings take memory that grows with it.
///
/// Once it is open nothing fails: a faulty record, or a failure to read on, is a [`Puzzle`]
/// with [`Rejection::Invalid`].
pub struct Reader {
    name: String,
    options: ReadOptions,
    records: Option<Records>,
    /// The files of an archive, or the sheets of a workbook, that are still to come.
    parts: std::vec::IntoIter<Part>,
    idle: Idle,
}

impl Reader {
    /// Opens a file, and tells its container from its first bytes and its format from its first lines.
    pub fn open(path: &Path, options: &ReadOptions) -> Result<Reader, ReadError> {
        Reader::open_in(Path::new(""), path, options)
    }

    /// The same for a path that starts from another folder than the current one. Records name it as it is given.
    pub fn open_in(base: &Path, path: &Path, options: &ReadOptions) -> Result<Reader, ReadError> {
        Reader::new(path.display().to_string(), container::of_file(&base.join(path)), options)
    }

    /// Reads a stream. Waits until a header or a position shows the format, and for the whole of an archive.
    pub fn of_stream(
        name: &str,
        stream: impl Read + Send + 'static,
        options: &ReadOptions,
    ) -> Result<Reader, ReadError> {
        Reader::new(name.into(), container::of_stream(Box::new(stream)), options)
    }

    fn new(
        name: String,
        parts: Result<Vec<Part>, Unreadable>,
        options: &ReadOptions,
    ) -> Result<Reader, ReadError> {
        let mut parts = parts.map_err(|cause| ReadError::new(name.clone(), cause))?.into_iter();
        let idle = Idle::default();
        let only = if parts.len() == 1 { parts.next() } else { None };
        let records = only.map(|part| Records::open(name.clone(), part, options, &idle)).transpose()?;
        Ok(Reader { name, options: options.clone(), records, parts, idle })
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
            let part = self.parts.next().filter(|_| !self.idle.is_over())?;
            match Records::open(part.name_in(&self.name), part, &self.options, &self.idle) {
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
}

fn invalid(cause: String) -> Puzzle {
    Puzzle { rejection: Some(Rejection::Invalid(cause)), ..Puzzle::default() }
}

fn broken_off(error: &io::Error) -> Puzzle {
    invalid(unreadable_from_here(error))
}

fn unreadable_from_here(error: &io::Error) -> String {
    format!("the input cannot be read from here on: {error}")
}

fn too_long() -> Puzzle {
    invalid(format!("the line is longer than {} KiB", LONGEST_LINE / 1024))
}

fn too_large(what: &str) -> Puzzle {
    let record = LARGEST_RECORD >> 20;
    let line = LONGEST_LINE >> 10;
    invalid(format!("the {what} passes the limit of {record} MiB, or of {line} KiB a line"))
}
