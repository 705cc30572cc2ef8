//! Reads a puzzle file as a stream of records.

mod cells;
mod claims;
mod columns;
mod decompress;
mod detect;
mod epd;
mod lichess;
mod lines;
mod movetext;
mod olive;
mod operations;
mod options;
mod pgn;
mod prose;
mod table;
mod tags;

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use crate::{Puzzle, Rejection};
use columns::ColumnError;
use detect::Layout;
pub use lines::LONGEST_LINE;
use lines::{Lines, NumberedLine};
pub use options::{ColumnChoices, InputFormat, ReadOptions};
pub(crate) use tags::make_unique;

/// Of a PGN game or an Olive problem.
const LARGEST_RECORD: usize = 1 << 20;
/// Of the text that a record keeps, so that it fits a message.
const LARGEST_PUZZLE: usize = 192 << 10;

type Bytes = Box<dyn Read + Send>;

/// An input that cannot be read at all.
#[derive(Debug, thiserror::Error)]
#[error("cannot read {name}: {cause}")]
pub struct ReadError {
    name: String,
    cause: Unreadable,
}

impl ReadError {
    /// It is some other kind of file, and not a faulty puzzle file.
    pub fn holds_no_puzzles(&self) -> bool {
        matches!(self.cause, Unreadable::Binary | Unreadable::NoPositions(..))
    }
}

#[derive(Debug, thiserror::Error)]
enum Unreadable {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error("its name says {0}, but its content is not {0}")]
    NotCompressed(&'static str),
    #[error("it is binary data, or text that needs --encoding")]
    Binary,
    #[error("line {0}: {1}")]
    Columns(u64, ColumnError),
    #[error("it does not start with positions in a known format, or in the one asked for; line {0} is {1}")]
    NoPositions(u64, String),
}

/// The records of one input, read in constant memory.
///
/// Once it is open nothing fails: a faulty record, or a failure to read on, is a [`Puzzle`]
/// with [`Rejection::Invalid`].
pub struct Reader {
    name: String,
    lines: Lines,
    layout: Layout,
}

impl Reader {
    /// Opens a file, plain or compressed, and tells its format from its first lines.
    pub fn open(path: &Path, options: &ReadOptions) -> Result<Reader, ReadError> {
        Reader::open_in(Path::new(""), path, options)
    }

    /// The same for a path that starts from another folder than the current one. Records name it as it is given.
    pub fn open_in(base: &Path, path: &Path, options: &ReadOptions) -> Result<Reader, ReadError> {
        Reader::new(path.display().to_string(), open_file(&base.join(path)), options)
    }

    /// Reads a stream, plain or compressed. Waits until a header or a position shows the format.
    pub fn of_stream(
        name: &str,
        stream: impl Read + Send + 'static,
        options: &ReadOptions,
    ) -> Result<Reader, ReadError> {
        Reader::new(name.into(), decompress::decompress(stream, None), options)
    }

    fn new(
        name: String,
        bytes: Result<Bytes, Unreadable>,
        options: &ReadOptions,
    ) -> Result<Reader, ReadError> {
        let detected = bytes
            .map(|bytes| Lines::new(bytes, options.encoding))
            .and_then(|mut lines| Ok((detect::layout(&mut lines, options)?, lines)));
        match detected {
            Ok((layout, lines)) => Ok(Reader { name, lines, layout }),
            Err(cause) => Err(ReadError { name, cause }),
        }
    }

    /// `None` for a line that is no record, such as a comment.
    fn record(&mut self, line: NumberedLine) -> Option<Puzzle> {
        let puzzle = match &mut self.layout {
            _ if line.too_long => return Some(too_long()),
            Layout::Epd => epd::record(&line.text),
            Layout::Prose(prose) => prose.record(&line, &mut self.lines),
            Layout::Table(table) => table.record(line, &mut self.lines),
            Layout::Pgn => pgn::record(&line, &mut self.lines),
            Layout::Olive => olive::record(&line, &mut self.lines),
        }?;
        let tags = puzzle.tags.iter().flat_map(|(name, value)| [name, value]);
        let texts = tags
            .chain(puzzle.solution.iter().flatten())
            .chain(&puzzle.ignored)
            .chain(&puzzle.id)
            .chain([&puzzle.fen]);
        if texts.map(|text| text.len() + 8).sum::<usize>() > LARGEST_PUZZLE {
            return Some(invalid(format!("its tags and moves take more than {} KiB", LARGEST_PUZZLE >> 10)));
        } else if !matches!(puzzle.rejection, Some(Rejection::Invalid(_))) {
            self.lines.note_record();
        }
        Some(puzzle)
    }
}

impl Iterator for Reader {
    type Item = Puzzle;

    fn next(&mut self) -> Option<Puzzle> {
        loop {
            let (number, record) = match self.lines.next()? {
                Ok(line) => (line.number, self.record(line)),
                Err(error) => {
                    let cause = format!("the input cannot be read from here on: {error}");
                    (self.lines.next_number(), Some(invalid(cause)))
                }
            };
            if let Some(puzzle) = record {
                return Some(Puzzle { source: format!("{}:{number}", self.name), ..puzzle });
            }
        }
    }
}

impl Puzzle {
    /// Reads the one FEN, EPD line or link given as `--fen`.
    pub fn from_argument(text: &str) -> Puzzle {
        let line = lines::tidy(text.trim().to_owned());
        let puzzle = if line.len() > LONGEST_LINE {
            too_long()
        } else if line.lines().skip(1).any(epd::has_board) {
            invalid("there is more than one position; put them in a file".to_owned())
        } else {
            prose::only_record(&line)
        };
        Puzzle { source: "--fen".to_owned(), ..puzzle }
    }
}

fn open_file(path: &Path) -> Result<Bytes, Unreadable> {
    decompress::decompress(File::open(path)?, path.extension())
}

fn invalid(cause: String) -> Puzzle {
    Puzzle { rejection: Some(Rejection::Invalid(cause)), ..Puzzle::default() }
}

fn too_long() -> Puzzle {
    invalid(format!("the line is longer than {} KiB", LONGEST_LINE / 1024))
}

fn too_large(what: &str) -> Puzzle {
    let record = LARGEST_RECORD >> 20;
    let line = LONGEST_LINE >> 10;
    invalid(format!("the {what} passes the limit of {record} MiB, or of {line} KiB a line"))
}
