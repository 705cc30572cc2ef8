//! Tells from an input's first lines whether it is a table, with which separator and which columns.

use super::cells::{SEPARATORS, Splitter};
use super::{Columns, Table};
use crate::read::lines::{Lines, NumberedLine};
use crate::read::{InputFormat, ReadOptions, Unreadable, epd, fen, operations};

/// A line that names a column of positions. It may be a sentence, so it counts only if a row follows.
struct Header {
    line: u64,
    cells: Vec<String>,
}

/// The first lines, as one separator splits them.
pub(in crate::read) struct Head<'a> {
    options: &'a ReadOptions,
    separator: u8,
    splitter: Splitter,
    header: Option<Header>,
}

type Found = Result<Option<Table>, Unreadable>;

fn borrowed(cells: &[String]) -> Vec<&str> {
    cells.iter().map(String::as_str).collect()
}

fn filled(cells: &[String]) -> usize {
    cells.iter().filter(|cell| !cell.is_empty()).count()
}

impl<'a> Head<'a> {
    /// One for each separator, unless the input is said to be no table.
    pub(in crate::read) fn all(options: &'a ReadOptions) -> Vec<Self> {
        let head = |separator| Self { options, separator, splitter: Splitter::new(separator), header: None };
        SEPARATORS
            .into_iter()
            .filter(|_| options.format.is_none() || options.names_a_table())
            .map(head)
            .collect()
    }

    /// For a line without a position.
    pub(in crate::read) fn note(&mut self, line: &NumberedLine) {
        let cells = self.cells(&line.text);
        let is_comment = line.text.starts_with("# ")
            && cells.first().is_some_and(|first| first.split_whitespace().count() > 2);
        if filled(&cells) > 1 && !is_comment && Columns::is_header(&borrowed(&cells), &self.options.columns) {
            self.header = Some(Header { line: line.number, cells });
        }
    }

    /// The table of which `line`, the first with a position, is a row. Only its rows stay `above`.
    pub(in crate::read) fn table(
        &mut self,
        line: &NumberedLine,
        above: &mut Vec<NumberedLine>,
        lines: &Lines,
    ) -> Found {
        let is_open = |line: &NumberedLine| line.text.matches('"').count() % 2 == 1;
        let start = above.iter().rposition(is_open).filter(|_| self.splitter.closes_cell(&line.text));
        let mut first_row = above.split_off(start.unwrap_or(above.len()));
        let texts = Vec::from_iter(first_row.iter().chain([line]).map(|line| line.text.as_str()));
        let found = self.table_from(line.number, &texts.join("\n"), above, lines);
        above.append(&mut first_row);
        found
    }

    /// The table that has a header and no position.
    pub(in crate::read) fn empty_table(&mut self, above: &mut Vec<NumberedLine>, lines: &Lines) -> Found {
        self.header.take().map_or(Ok(None), |header| self.below(header, &[], above, lines))
    }

    fn table_from(&mut self, number: u64, text: &str, above: &mut Vec<NumberedLine>, lines: &Lines) -> Found {
        let row = self.cells(text);
        if let Some(header) = self.header.take_if(|_| row.len() > 1) {
            return self.below(header, &row, above, lines);
        } else if !self.is_row(text, &row) {
            return Ok(None);
        } else if let Some(line) = above.iter().rfind(|line| epd::holds_record(&line.text)) {
            let cells = self.cells(&line.text);
            let is_name =
                |name: &String| !name.starts_with(char::is_numeric) && name.split_whitespace().count() <= 3;
            if filled(&cells) >= filled(&row) && cells.iter().all(is_name) {
                return self.below(Header { line: line.number, cells }, &row, above, lines);
            }
        }
        let columns = Columns::from_row(&borrowed(&row), self.options)
            .map_err(|cause| Unreadable::Columns(number, cause))?;
        let Some(columns) = columns else { return Ok(None) };
        // Without a header, only its few cells tell a title from a damaged row.
        let titles =
            above.iter().take_while(|line| filled(&self.cells(&line.text)) < 3 && !line.too_long).count();
        above.drain(..titles);
        Ok(Some(Table { splitter: Splitter::new(self.separator), columns, header: Vec::new() }))
    }

    /// Semicolons also end the operations of EPD.
    fn is_row(&self, text: &str, row: &[String]) -> bool {
        let is_fen = |cell: &String| fen::starts_with_board(cell) && fen::split_fields(cell).1.is_empty();
        let is_operation = |cell: &String| {
            operations::starts_operation(cell)
                || (cell.contains([' ', ':', '(']) && text.contains(&format!("{cell};")))
        };
        let is_comment = text.starts_with("# ") || text.starts_with("//");
        let is_named = matches!(self.options.format, Some(InputFormat::Csv | InputFormat::Lichess));
        filled(row) > 1
            && row.iter().any(is_fen)
            && !is_comment
            && !(fen::starts_with_board(&row[0])
                && operations::starts_operation(fen::split_fields(&row[0]).1))
            && (is_named || self.separator != b';' || !is_fen(&row[0]) || !row[1..].iter().any(is_operation))
    }

    /// What stands above a header is a title.
    fn below(&self, header: Header, row: &[String], above: &mut Vec<NumberedLine>, lines: &Lines) -> Found {
        above.retain(|line| line.number > header.line || line.too_long);
        let columns = Columns::from_header(&borrowed(&header.cells), &borrowed(row), self.options)
            .map_err(|cause| Unreadable::Columns(header.line, cause))?;
        Ok(Some(Table {
            splitter: Splitter::new(self.separator),
            columns,
            header: lines.written(header.line),
        }))
    }

    /// A quoted cell may go on in the next line.
    fn cells(&mut self, text: &str) -> Vec<String> {
        let mut split =
            |text: &str| Some(Vec::from_iter(self.splitter.split(text)?.into_iter().map(str::to_owned)));
        split(text).or_else(|| split(&format!("{text}\""))).unwrap_or_default()
    }
}
