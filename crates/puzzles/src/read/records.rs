//! The records of one text: a file, a file of an archive, or a sheet of a workbook.

use super::container::Part;
use super::detect::{self, Layout};
use super::for_problems::Body;
use super::json::{self, Json};
use super::lines::{Lines, NumberedLine};
use super::text::{self, Idle};
use super::{LARGEST_PUZZLE, ReadError, ReadOptions, Unreadable, broken_off, invalid, too_long};
use super::{epd, olive, pgn, prose};
use crate::{Original, Puzzle, Rejection, Syntax};

/// One text of an input, whose format is known.
pub struct Records {
    name: String,
    options: ReadOptions,
    source: Source,
    idle: Idle,
}

enum Source {
    Lines(Box<Lines>, Layout),
    Json(Box<Json>),
}

impl Records {
    pub(super) fn open(
        name: String,
        part: Part,
        options: &ReadOptions,
        idle: &Idle,
        starts_position: fn(&str) -> bool,
    ) -> Result<Self, ReadError> {
        match Source::open(part, options, idle, starts_position) {
            Ok(source) => Ok(Self { name, options: options.clone(), source, idle: idle.clone() }),
            Err(cause) => Err(ReadError::new(name, cause)),
        }
    }

    /// As records name it.
    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn into_body(self) -> Body {
        match self.source {
            Source::Lines(lines, Layout::Olive) => Body::Olive(lines),
            Source::Lines(lines, Layout::Popeye) => Body::Popeye(lines),
            Source::Lines(lines, Layout::Prose(_)) => Body::Prose(lines),
            _ => Body::Records(Box::new(self)),
        }
    }
}

impl Iterator for Records {
    type Item = Puzzle;

    fn next(&mut self) -> Option<Puzzle> {
        let (number, mut puzzle) = match &mut self.source {
            Source::Lines(lines, layout) => next_in_lines(lines, layout, &self.options)?,
            Source::Json(json) => json.next(&self.options)?,
        };
        if size(&puzzle) > LARGEST_PUZZLE {
            let cause = format!("its tags and moves take more than {} KiB", LARGEST_PUZZLE >> 10);
            puzzle = Puzzle { original: puzzle.original, ..invalid(cause) };
        } else if !matches!(puzzle.rejection, Some(Rejection::Invalid(_))) {
            self.idle.reset();
        }
        puzzle.source = format!("{}:{number}", self.name);
        Some(puzzle)
    }
}

impl Source {
    fn open(
        part: Part,
        options: &ReadOptions,
        idle: &Idle,
        starts_position: fn(&str) -> bool,
    ) -> Result<Self, Unreadable> {
        let (is_json, text) = json::detect(text::decode((part.open)()?, options.encoding), options)?;
        if is_json {
            return Ok(Self::Json(Box::new(Json::open(text, options, idle.clone())?)));
        }
        let mut lines = Lines::new(text, options.keeps_originals, idle.clone());
        let layout = detect::layout(&mut lines, options, starts_position)?;
        Ok(Self::Lines(Box::new(lines), layout))
    }
}

/// With the number of its line.
fn next_in_lines(lines: &mut Lines, layout: &mut Layout, options: &ReadOptions) -> Option<(u64, Puzzle)> {
    loop {
        let line = match lines.next()? {
            Ok(line) => line,
            Err(error) => return Some((lines.next_number(), broken_off(&error))),
        };
        let number = line.number;
        if let Some(mut puzzle) = record(line, lines, layout, options) {
            puzzle.original = original(number, lines, layout).map(Box::new);
            return Some((number, puzzle));
        }
    }
}

/// `None` for a line that is no record, such as a comment.
fn record(
    line: NumberedLine,
    lines: &mut Lines,
    layout: &mut Layout,
    options: &ReadOptions,
) -> Option<Puzzle> {
    match layout {
        _ if line.too_long => Some(too_long()),
        Layout::Epd => Some(epd::record(&line.text)?.finish(options)),
        Layout::Prose(prose) => Some(prose.record(&line, lines)?.finish(options)),
        Layout::Table(table) => table.record(line, lines, options),
        Layout::Pgn => pgn::record(&line, lines, options),
        Layout::Olive => olive::record(&line, lines),
        Layout::Popeye => None,
    }
}

/// Of the record that has just been read from this line on.
fn original(line: u64, lines: &mut Lines, layout: &mut Layout) -> Option<Original> {
    match layout {
        Layout::Epd => with_last_lines(line, lines, |text| !epd::holds_record(text)),
        Layout::Prose(prose) => {
            let first = prose.take_title_line().unwrap_or(line);
            with_last_lines(first, lines, |text| prose::find_position(text).is_none())
        }
        Layout::Popeye => None,
        Layout::Pgn => lines.original(Syntax::Pgn, line),
        Layout::Olive => lines.original(Syntax::Olive, line),
        // A program that loads a table would stumble over its title and its empty rows.
        Layout::Table(table) => {
            let row = lines.original(Syntax::Table, line)?;
            Some(Original { header: [&row.header, table.header()].concat(), before: Vec::new(), ..row })
        }
    }
}

/// No later record would bring along the comments that end a file.
fn with_last_lines(first: u64, lines: &mut Lines, is_text: fn(&str) -> bool) -> Option<Original> {
    let original = lines.original(Syntax::Lines, first)?;
    Some(Original { footer: lines.rest_if(is_text), ..original })
}

fn size(puzzle: &Puzzle) -> usize {
    let tags = puzzle.tags.iter().flat_map(|(name, value)| [name, value]);
    let texts = tags
        .chain(puzzle.solution.iter().flatten())
        .chain(&puzzle.ignored)
        .chain(&puzzle.id)
        .chain([&puzzle.fen]);
    texts.map(|text| text.len() + 8).sum()
}
