//! Reads the rows of a table, which a quoted cell may spread over several lines.

use plymill_chess::excerpt;

use super::cells::Splitter;
use super::columns::Columns;
use super::lines::{LONGEST_LINE, Lines, NumberedLine};
use super::{epd, invalid};
use crate::Puzzle;

/// Bounds the search for a closing quote.
const MOST_LINES_IN_A_ROW: usize = 50;

pub(super) struct Table {
    splitter: Splitter,
    columns: Columns,
}

impl Table {
    pub(super) fn new(splitter: Splitter, columns: Columns) -> Table {
        Table { splitter, columns }
    }

    /// `None` for an empty row, a comment or a further header. A quoted cell may go on in `following`.
    pub(super) fn record(&mut self, line: NumberedLine, following: &mut Lines) -> Option<Puzzle> {
        let mut row = line.text;
        if row.trim_start().starts_with('#') && !epd::has_board(&row) {
            return None;
        }
        let mut joined = Vec::new();
        loop {
            if let Some(cells) = self.splitter.split(&row) {
                return self.columns.record(&cells);
            }
            match following.next() {
                Some(Ok(next)) if joined.len() + 1 < MOST_LINES_IN_A_ROW && may_continue(&row, &next) => {
                    row.push('\n');
                    row.push_str(&next.text);
                    joined.push(next);
                }
                next => {
                    for item in next.into_iter().chain(joined.into_iter().rev().map(Ok)) {
                        following.put_back(item);
                    }
                    return Some(invalid(format!("a quote is not closed in {}", excerpt(&row))));
                }
            }
        }
    }
}

/// A line with a position is the next record, whatever quote is open before it.
fn may_continue(row: &str, next: &NumberedLine) -> bool {
    !next.too_long && row.len() + next.text.len() < LONGEST_LINE && !epd::has_board(&next.text)
}
