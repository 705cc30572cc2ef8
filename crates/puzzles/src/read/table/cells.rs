//! Splits one row of a table into cells.

use csv_core::{ReadRecordResult, ReaderBuilder};

pub(super) const SEPARATORS: [u8; 4] = *b",;\t|";

/// A CSV parser that is fed row by row, so that a stray quote cannot swallow later rows.
pub(super) struct Splitter {
    parser: Box<csv_core::Reader>,
    separator: u8,
    unquoted: Vec<u8>,
    ends: Vec<usize>,
}

impl Splitter {
    pub(super) fn new(separator: u8) -> Splitter {
        Splitter {
            parser: Box::new(ReaderBuilder::new().delimiter(separator).build()),
            separator,
            unquoted: Vec::new(),
            ends: Vec::new(),
        }
    }

    /// Whether a line's first lone quote ends a cell that an earlier line must have begun.
    pub(super) fn closes_cell(&self, line: &str) -> bool {
        let separator = char::from(self.separator);
        let lone = line.replace("\"\"", "");
        let Some((before, after)) = lone.split_once('"') else { return false };
        let opens_too = before.is_empty() || before.ends_with(separator);
        let is_odd = after.matches('"').count().is_multiple_of(2);
        (after.trim().is_empty() || after.starts_with(separator)) && (is_odd || !opens_too)
    }

    /// The cells without quotes or surrounding spaces. `None` if the row ends inside quotes.
    pub(super) fn split(&mut self, row: &str) -> Option<Vec<&str>> {
        if row.is_empty() {
            return Some(Vec::new());
        }
        // No row has more bytes or cells than this, so the parser never stops for room.
        let room = row.len() + 2;
        if self.ends.len() < room {
            self.unquoted.resize(room, 0);
            self.ends.resize(room, 0);
        }
        self.parser.reset();
        let (_, _, written, ended) =
            self.parser.read_record(row.as_bytes(), &mut self.unquoted, &mut self.ends);
        let (result, _, _, last) =
            self.parser.read_record(b"\n", &mut self.unquoted[written..], &mut self.ends[ended..]);
        if result != ReadRecordResult::Record {
            return None;
        }
        let text = std::str::from_utf8(&self.unquoted[..written]).ok()?;
        let mut start = 0;
        let mut cells = Vec::with_capacity(ended + last);
        for &end in &self.ends[..ended + last] {
            cells.push(trim(text.get(start..end)?));
            start = end;
        }
        Some(cells)
    }
}

/// The parser takes quotes that follow a space, as in `a, "b"`, for part of the cell.
fn trim(cell: &str) -> &str {
    let trimmed = cell.trim();
    let inner = trimmed.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
    inner.filter(|_| !cell.starts_with('"')).map_or(trimmed, str::trim)
}
