//! Reads JSON and JSON Lines. Each object is the row of a table, whose header is the object's keys.

mod cutter;

use std::collections::VecDeque;
use std::io::{self, BufRead, BufReader, Cursor, Read};

use plymill_chess::excerpt;
use serde_json::{Map, Value};

use super::table::{ColumnError, Columns};
use super::text::{Idle, Text};
use super::{InputFormat, LARGEST_RECORD, ReadOptions, Unreadable, broken_off, invalid, lines, prose};
use crate::{Original, Puzzle};
use cutter::{Cutter, Piece};

/// JSON must start within so many lines and bytes, unless `--input-format` names it.
const MOST_TITLE_LINES: usize = 10;
const MOST_TITLE_BYTES: u64 = 4096;
/// How many objects without a position may precede the first with one.
const LONGEST_PREAMBLE: usize = 20;

/// Says whether the text is JSON, and gives it back whole.
pub(super) fn detect(mut text: Text, options: &ReadOptions) -> io::Result<(bool, Text)> {
    match options.format {
        None | Some(InputFormat::Csv | InputFormat::Lichess) => {}
        Some(format) => return Ok((format == InputFormat::Json, text)),
    }
    let mut head = Vec::new();
    // The signs from the first line on that starts with a bracket.
    let mut signs = String::new();
    let mut limited = text.by_ref().take(MOST_TITLE_BYTES);
    for _ in 0..MOST_TITLE_LINES {
        let start = head.len();
        let length = limited.read_until(b'\n', &mut head)?;
        let line = lines::tidy(String::from_utf8_lossy(&head[start..]).into_owned());
        if !signs.is_empty() || line.trim_start().starts_with(['{', '[']) {
            signs.extend(line.chars().filter(|c| !c.is_whitespace()).take(2));
        }
        if length == 0 || signs.len() > 1 || prose::find_position(&line).is_some() {
            break;
        }
    }
    let is_json = ["{\"", "[{", "[\"", "[[", "[]"].iter().any(|start| signs.starts_with(start));
    head.extend(text.buffer());
    Ok((is_json, BufReader::with_capacity(16 << 10, Box::new(Cursor::new(head).chain(text.into_inner())))))
}

pub(super) struct Json {
    cutter: Cutter,
    /// Those that were read to see whether there are positions.
    ahead: VecDeque<Piece>,
    /// Those of the last object, with its keys.
    columns: Option<(Vec<String>, Columns)>,
}

impl Json {
    pub(super) fn open(text: Text, options: &ReadOptions, idle: Idle) -> Result<Self, Unreadable> {
        let mut json = Self { cutter: Cutter::new(text, idle), ahead: VecDeque::new(), columns: None };
        while let Some(piece) = json.cutter.next().filter(|_| json.ahead.len() < LONGEST_PREAMBLE) {
            let piece = piece?;
            let has_position = piece.has_position;
            if has_position && let Err(cause) = json.puzzle(&piece, options) {
                return Err(Unreadable::Columns(piece.line, cause));
            }
            json.ahead.push_back(piece);
            if has_position {
                return Ok(json);
            }
        }
        match json.ahead.pop_front() {
            Some(Piece { line, original, .. }) => {
                let text = original.map(|original| original.text).unwrap_or_default();
                Err(Unreadable::NoPositions(line, excerpt(&String::from_utf8_lossy(&text))))
            }
            None => Ok(json),
        }
    }

    /// With the number of its line.
    pub(super) fn next(&mut self, options: &ReadOptions) -> Option<(u64, Puzzle)> {
        let piece = match self.ahead.pop_front().map(Ok).or_else(|| self.cutter.next())? {
            Ok(piece) => piece,
            Err(error) => return Some((self.cutter.line(), broken_off(&error))),
        };
        let mut puzzle = self.puzzle(&piece, options).unwrap_or_else(|cause| invalid(cause.to_string()));
        puzzle.original = piece.original.filter(|_| options.keeps_originals).map(Box::new);
        Some((piece.line, puzzle))
    }

    fn puzzle(&mut self, piece: &Piece, options: &ReadOptions) -> Result<Puzzle, ColumnError> {
        let Some(Original { text, .. }) = &piece.original else {
            return Ok(invalid(format!(
                "the object passes the limit of {} MiB, or holds other records",
                LARGEST_RECORD >> 20
            )));
        };
        Ok(match serde_json::from_str(&String::from_utf8_lossy(text.trim_ascii_end())) {
            Ok(Value::Object(object)) => self.row(object, options)?,
            Ok(Value::String(line)) => prose::only_record(&lines::tidy(line)).finish(options),
            Ok(_) => invalid("the record is not an object that names its fields, nor a FEN".into()),
            Err(error) => {
                let cause = error.to_string();
                let cause = cause.rsplit_once(" at line").map_or(&*cause, |(cause, _)| cause);
                invalid(format!("line {} is not JSON: {cause}", piece.line + error.line() as u64 - 1))
            }
        })
    }

    fn row(&mut self, object: Map<String, Value>, options: &ReadOptions) -> Result<Puzzle, ColumnError> {
        let (keys, cells): (Vec<_>, Vec<_>) =
            object.into_iter().map(|(key, value)| (key, lines::tidy(cell(value)))).unzip();
        let cells = Vec::from_iter(cells.iter().map(|cell| cell.trim()));
        let (_, columns) = match &mut self.columns {
            Some(known) if known.0 == keys => known,
            other => {
                let columns =
                    Columns::from_header(&Vec::from_iter(keys.iter().map(String::as_str)), &cells, options)?;
                other.insert((keys, columns))
            }
        };
        Ok(columns.record(&cells, options))
    }
}

/// A list of moves or themes becomes words, as in a table.
fn cell(value: Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text,
        Value::Array(items) if items.iter().all(Value::is_string) => {
            Vec::from_iter(items.into_iter().map(cell)).join(" ")
        }
        other => other.to_string(),
    }
}
