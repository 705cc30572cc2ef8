//! Reads the rows of a table, which a quoted cell may spread over several lines.

mod cells;
mod columns;
mod head;
mod row;

use plymill_chess::excerpt;

use super::lines::{LONGEST_LINE, Lines, NumberedLine};
use super::{ReadOptions, fen, invalid};
use crate::Puzzle;
use cells::Splitter;
pub(super) use columns::{ColumnError, Columns};
pub(super) use head::Head;

/// Bounds the search for a closing quote.
const MOST_LINES_IN_A_ROW: usize = 50;

pub(super) struct Table {
    splitter: Splitter,
    columns: Columns,
    /// As it was written, if originals are kept.
    header: Vec<u8>,
}

impl Table {
    pub(super) fn header(&self) -> &[u8] {
        &self.header
    }

    /// `None` for an empty row, a comment or a further header. A quoted cell may go on in `following`.
    pub(super) fn record(
        &mut self,
        line: NumberedLine,
        following: &mut Lines,
        options: &ReadOptions,
    ) -> Option<Puzzle> {
        let mut row = line.text;
        if row.trim_start().starts_with(['#', '`']) && !fen::has_board(&row) {
            return None;
        }
        let mut joined = Vec::new();
        loop {
            if let Some(cells) = self.splitter.split(&row) {
                // Files that were joined have a header in the middle.
                if !cells.get(self.columns.fen).is_some_and(|position| position.contains('/'))
                    && Columns::is_header(&cells, &options.columns)
                    && let Ok(columns) = Columns::from_header(&cells, &[], options)
                {
                    self.columns = columns;
                    self.header = following.written(line.number);
                    return None;
                }
                return cells
                    .iter()
                    .any(|cell| !cell.is_empty())
                    .then(|| self.columns.record(&cells, options));
            }
            match following.next() {
                Some(Ok(next))
                    if joined.len() + 1 < MOST_LINES_IN_A_ROW && self.may_continue(&row, &next) =>
                {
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

    /// A line with a position is the next record, unless it closes the quote that is open before it.
    fn may_continue(&self, row: &str, next: &NumberedLine) -> bool {
        let fits = !next.too_long && row.len() + next.text.len() < LONGEST_LINE;
        fits && (!fen::has_board(&next.text) || self.splitter.closes_cell(&next.text))
    }
}
