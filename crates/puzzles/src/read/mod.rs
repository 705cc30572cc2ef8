//! Reads a puzzle file as a stream of records.

mod cells;
mod decompress;
mod detect;
mod epd;
mod lichess;
mod lines;
mod operations;
mod tags;

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use crate::{Puzzle, Rejection};
use detect::Layout;
pub use lines::LONGEST_LINE;
use lines::{Line, Lines};

type Bytes = Box<dyn Read + Send>;

/// An input that cannot be read at all.
#[derive(Debug, thiserror::Error)]
#[error("cannot read {name}: {cause}")]
pub struct ReadError {
    name: String,
    cause: Unreadable,
}

#[derive(Debug, thiserror::Error)]
enum Unreadable {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error("it is a folder; name the files in it")]
    Folder,
    #[error("its name says {0}, but its content is not {0}")]
    NotCompressed(&'static str),
    #[error("it is binary data, not text in UTF-8 or in UTF-16 with a byte order mark")]
    Binary,
    #[error("it is {0}, which is not supported; use FEN or EPD lines, or a Lichess puzzle CSV")]
    Unsupported(&'static str),
    #[error("the header on line {0} has more than one {1} column")]
    RepeatedColumn(u64, &'static str),
    #[error(
        "the columns of line {0}, {1}, are not understood; use FEN or EPD lines, \
         or a Lichess puzzle CSV with the columns PuzzleId, FEN and Moves"
    )]
    UnknownColumns(u64, String),
    #[error("it does not start with FEN or EPD lines or a Lichess puzzle CSV; line {0} is {1}")]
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
    pub fn open(path: &Path) -> Result<Reader, ReadError> {
        Reader::new(path.display().to_string(), open_file(path))
    }

    /// Reads standard input. Waits until a header or a position shows the format.
    pub fn stdin() -> Result<Reader, ReadError> {
        Reader::new("stdin".to_owned(), decompress::decompress(io::stdin(), None))
    }

    fn new(name: String, bytes: Result<Bytes, Unreadable>) -> Result<Reader, ReadError> {
        let detected = bytes.map(Lines::new).and_then(|mut lines| Ok((detect::layout(&mut lines)?, lines)));
        match detected {
            Ok((layout, lines)) => Ok(Reader { name, lines, layout }),
            Err(cause) => Err(ReadError { name, cause }),
        }
    }

    /// `None` for a line that is no record, such as a comment.
    fn record(&mut self, line: Line) -> Option<Puzzle> {
        match &mut self.layout {
            _ if line.too_long => Some(too_long()),
            Layout::Epd => epd::record(&line.text),
            Layout::Lichess(table) => table.record(line, &mut self.lines),
        }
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
    /// Reads the one FEN or EPD line given as `--fen`.
    pub fn from_argument(text: &str) -> Puzzle {
        let line = lines::tidy(text.trim().to_owned());
        let puzzle = if line.len() > LONGEST_LINE {
            too_long()
        } else if line.lines().skip(1).any(epd::has_board) {
            invalid("there is more than one position; put them in a file".to_owned())
        } else {
            epd::record(&line).unwrap_or_else(|| invalid("there is no position".to_owned()))
        };
        Puzzle { source: "--fen".to_owned(), ..puzzle }
    }
}

fn open_file(path: &Path) -> Result<Bytes, Unreadable> {
    if path.is_dir() {
        return Err(Unreadable::Folder);
    }
    decompress::decompress(File::open(path)?, path.extension())
}

fn invalid(cause: String) -> Puzzle {
    Puzzle { rejection: Some(Rejection::Invalid(cause)), ..Puzzle::default() }
}

fn too_long() -> Puzzle {
    invalid(format!("the line is longer than {} KiB", LONGEST_LINE / 1024))
}
