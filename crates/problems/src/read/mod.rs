//! Reads a file of composed problems as a stream of positions to solve.

mod composition;
mod expansion;
mod olive;
mod popeye;
mod puzzle;
mod task;
mod twin;
mod typed;

use std::io::Read;
use std::path::Path;

use plymill_puzzles::for_problems::{Body, Lines, Records, Texts, olive_document, unreadable_from_here};
use plymill_puzzles::{ReadError, ReadOptions};

use crate::Problem;
use composition::Composition;
use popeye::PopeyeInput;
pub use popeye::language::Language;
pub use popeye::options::{Duplex, PopeyeOptions};
pub use popeye::{PopeyeRecord, read_popeye};
use typed::Typed;

/// The problems of one input: for each record the diagram, its twins, and the halves of a duplex.
///
/// A faulty record, or a failure to read on, is a [`Problem`] with a rejection. An error is one file of an
/// archive that cannot be read, and the next file follows it. [`Problem::from`] makes a row of it.
pub struct ProblemReader {
    texts: Texts,
    /// With its name.
    text: Option<(String, Text)>,
    /// What is left of the last record.
    problems: std::vec::IntoIter<Problem>,
}

enum Text {
    Olive(Box<Lines>),
    Popeye(PopeyeInput),
    Typed(Typed),
    Records(Box<Records>),
}

impl ProblemReader {
    /// Opens a file, and tells its container from its first bytes and its format from its first lines.
    pub fn open(path: &Path, options: &ReadOptions) -> Result<Self, ReadError> {
        Self::open_in(Path::new(""), path, options)
    }

    /// The same for a path that starts from another folder than the current one. Problems name it as it is given.
    pub fn open_in(base: &Path, path: &Path, options: &ReadOptions) -> Result<Self, ReadError> {
        Texts::open_in(base, path, &for_problems(options), typed::starts_list).map(Self::new)
    }

    /// Reads a stream. Waits until its lines show the format, and for the whole of an archive.
    pub fn of_stream(
        name: &str,
        stream: impl Read + Send + 'static,
        options: &ReadOptions,
    ) -> Result<Self, ReadError> {
        Texts::of_stream(name, stream, &for_problems(options), typed::starts_list).map(Self::new)
    }

    fn new(texts: Texts) -> Self {
        Self { texts, text: None, problems: Vec::new().into_iter() }
    }
}

fn for_problems(options: &ReadOptions) -> ReadOptions {
    ReadOptions { as_problems: true, keeps_originals: false, ..options.clone() }
}

impl Iterator for ProblemReader {
    type Item = Result<Problem, ReadError>;

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            if let Some(problem) = self.problems.next() {
                return Some(Ok(problem));
            } else if let Some(problems) = self.text.as_mut().and_then(|(name, text)| text.next(name)) {
                self.problems = problems.into_iter();
                continue;
            }
            self.text = None;
            match self.texts.next()? {
                Ok(records) => self.text = Some((records.name().to_owned(), Text::new(records.into_body()))),
                Err(error) => return Some(Err(error)),
            }
        }
    }
}

impl Text {
    fn new(body: Body) -> Self {
        match body {
            Body::Olive(lines) => Self::Olive(lines),
            Body::Popeye(lines) => Self::Popeye(PopeyeInput::new(lines)),
            Body::Prose(lines) => Self::Typed(Typed::new(lines)),
            Body::Records(records) => Self::Records(records),
        }
    }

    /// The problems of the next record.
    fn next(&mut self, name: &str) -> Option<Vec<Problem>> {
        let (line, composition) = match self {
            Self::Olive(lines) => next_in_olive(lines)?,
            Self::Popeye(input) => input.next().map(|cut| (cut.line, cut.composition))?,
            Self::Typed(typed) => typed.next()?,
            Self::Records(records) => {
                let puzzle = records.next()?;
                let source = puzzle.source.clone();
                return Some(puzzle::composition(puzzle).into_problems(&source));
            }
        };
        Some(composition.into_problems(&format!("{name}:{line}")))
    }
}

fn next_in_olive(lines: &mut Lines) -> Option<(u64, Composition)> {
    loop {
        let number = lines.next_number();
        let document = match lines.next()? {
            Ok(first) => olive_document(&first, lines),
            Err(error) => Some(Err(unreadable_from_here(&error))),
        };
        let Some(document) = document else { continue };
        let composition =
            document.map_or_else(Composition::invalid, |document| olive::composition(&document));
        if composition.is_sound() {
            lines.note_record();
        }
        return Some((number, composition));
    }
}

impl Problem {
    /// Reads what `--fen` and `--stipulation` give: a FEN, EPD, board or list of pieces, and a stipulation that may be
    /// empty if the position has its own. There are several problems if it names twins or a duplex.
    pub fn all_from_arguments(position: &str, stipulation: &str) -> Vec<Problem> {
        let mut composition = typed::only_position(position);
        if !stipulation.trim().is_empty() {
            composition.set_stipulation(stipulation);
        }
        composition.into_problems("--fen")
    }
}

/// The row that stands for one file among many.
impl From<ReadError> for Problem {
    fn from(error: ReadError) -> Self {
        let record = error.into_record();
        Self { source: record.source, rejection: record.rejection, ..Self::default() }
    }
}
