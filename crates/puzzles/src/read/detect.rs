//! Tells an input's format from its first lines, reading no further than it must.

use plymill_chess::excerpt;

use super::cells::{SEPARATORS, Splitter};
use super::columns::Columns;
use super::lines::{Lines, NumberedLine};
use super::prose::{self, Prose};
use super::table::Table;
use super::{InputFormat, ReadOptions, Unreadable, epd, olive, pgn};

/// How many lines of other text, besides comments and empty lines, may precede the first record.
const LONGEST_PREAMBLE: usize = 1000;

pub(super) enum Layout {
    /// Every line is a record or a comment.
    Epd,
    Prose(Prose),
    Table(Box<Table>),
    Pgn,
    Olive,
}

/// Leaves in `lines` every line that may belong to a record.
pub(super) fn layout(lines: &mut Lines, options: &ReadOptions) -> Result<Layout, Unreadable> {
    let mut scan = Scan {
        options,
        head: Vec::new(),
        headers: Default::default(),
        splitters: SEPARATORS.map(Splitter::new),
    };
    let layout = if options.format == Some(InputFormat::Epd) { Layout::Epd } else { scan.run(lines)? };
    scan.head.into_iter().rev().for_each(|line| lines.put_back(Ok(line)));
    Ok(layout)
}

/// A line that names a column of positions. It may be a sentence, so it counts only if a row follows.
struct Header {
    line: u64,
    separator: usize,
    cells: Vec<String>,
}

struct Scan<'a> {
    options: &'a ReadOptions,
    head: Vec<NumberedLine>,
    /// By separator.
    headers: [Option<Header>; SEPARATORS.len()],
    splitters: [Splitter; SEPARATORS.len()],
}

fn borrowed(cells: &[String]) -> Vec<&str> {
    cells.iter().map(String::as_str).collect()
}

fn filled(cells: &[String]) -> usize {
    cells.iter().filter(|cell| !cell.is_empty()).count()
}

impl Scan<'_> {
    fn run(&mut self, lines: &mut Lines) -> Result<Layout, Unreadable> {
        let format = self.options.format;
        let may_be = |wanted| format.is_none_or(|chosen| chosen == wanted);
        let separators =
            0..if format.is_none() || self.options.names_a_table() { SEPARATORS.len() } else { 0 };
        let mut text_lines = 0;
        let mut is_binary = false;
        while text_lines <= LONGEST_PREAMBLE {
            let Some(line) = lines.next().transpose()? else { break };
            let is_blank = |line: &NumberedLine| line.text.trim().is_empty() && !line.too_long;
            if is_blank(&line) && self.head.last().is_none_or(is_blank) {
                continue;
            }
            is_binary |= line.text.contains('\0');
            let has_position = prose::find_position(&line.text).is_some();
            let starts_with =
                |key: &str| line.text.get(..key.len()).is_some_and(|start| start.eq_ignore_ascii_case(key));
            let is_olive =
                starts_with("algebraic:") || (format.is_some() && olive::starts_document(&line.text));
            let layout = if may_be(InputFormat::Pgn) && pgn::leading_tag(&line.text).is_some() {
                Some(Layout::Pgn)
            } else if may_be(InputFormat::Olive) && is_olive {
                Some(Layout::Olive)
            } else if has_position || epd::has_board(&line.text) {
                let table = separators
                    .clone()
                    .find_map(|separator| self.table(&line, separator).transpose())
                    .transpose()?;
                let may_be_prose = has_position && (may_be(InputFormat::Text) || !separators.is_empty());
                table.or(may_be_prose.then(|| Layout::Prose(Prose::default())))
            } else {
                separators.clone().for_each(|separator| self.note_header(&line, separator));
                None
            };
            let is_text =
                has_position || line.too_long || epd::holds_record(&line.text) || line.text.len() < 6;
            text_lines += usize::from(is_text);
            self.head.extend((is_text || layout.is_some()).then_some(line));
            if let Some(layout) = layout {
                return Ok(layout);
            }
        }
        if let Some(header) = self.headers.iter_mut().find_map(Option::take) {
            return self.below(header, &[]);
        } else if is_binary {
            return Err(Unreadable::Binary);
        }
        match self.head.iter().find(|line| epd::holds_record(&line.text)) {
            Some(first) if !self.head.iter().any(|line| line.too_long) => {
                Err(Unreadable::NoPositions(first.number, excerpt(&first.text)))
            }
            _ => Ok(Layout::Epd),
        }
    }

    /// A quoted cell may go on in the next line.
    fn cells(&mut self, text: &str, separator: usize) -> Vec<String> {
        let mut split = |text: &str| {
            Some(Vec::from_iter(self.splitters[separator].split(text)?.into_iter().map(str::to_owned)))
        };
        split(text).or_else(|| split(&format!("{text}\""))).unwrap_or_default()
    }

    fn note_header(&mut self, line: &NumberedLine, separator: usize) {
        let cells = self.cells(&line.text, separator);
        let is_comment = line.text.starts_with("# ")
            && cells.first().is_some_and(|first| first.split_whitespace().count() > 2);
        if filled(&cells) > 1 && !is_comment && Columns::is_header(&borrowed(&cells), &self.options.columns) {
            self.headers[separator] = Some(Header { line: line.number, separator, cells });
        }
    }

    /// What stands above a header is a title.
    fn below(&mut self, header: Header, row: &[String]) -> Result<Layout, Unreadable> {
        self.head.retain(|line| line.number > header.line || line.too_long);
        let columns = Columns::from_header(&borrowed(&header.cells), &borrowed(row), self.options);
        Ok(table_of(header.separator, columns.map_err(|cause| Unreadable::Columns(header.line, cause))?))
    }

    /// The table of which this line, the first with a position, is a row.
    fn table(&mut self, line: &NumberedLine, separator: usize) -> Result<Option<Layout>, Unreadable> {
        let row = self.cells(&line.text, separator);
        if let Some(header) = self.headers[separator].take_if(|_| row.len() > 1) {
            return self.below(header, &row).map(Some);
        }
        let is_fen = |cell: &String| epd::starts_with_board(cell) && epd::split_fields(cell).1.is_empty();
        let is_operation = |cell: &String| {
            epd::starts_with_opcode(cell) || (cell.contains(' ') && line.text.contains(&format!("{cell};")))
        };
        let is_comment = line.text.starts_with("# ") || line.text.starts_with("//");
        if filled(&row) < 2
            || !row.iter().any(is_fen)
            || is_comment
            || (SEPARATORS[separator] == b';' && is_fen(&row[0]) && row[1..].iter().any(is_operation))
        {
            return Ok(None);
        }
        let above = self
            .head
            .iter()
            .rfind(|line| epd::holds_record(&line.text))
            .map(|line| (line.number, line.text.clone()));
        if let Some((line, text)) = above {
            let cells = self.cells(&text, separator);
            let is_name =
                |name: &String| !name.starts_with(char::is_numeric) && name.split_whitespace().count() <= 3;
            if filled(&cells) >= filled(&row) && cells.iter().all(is_name) {
                return self.below(Header { line, separator, cells }, &row).map(Some);
            }
        }
        let columns = Columns::from_row(&borrowed(&row), self.options)
            .map_err(|cause| Unreadable::Columns(line.number, cause))?;
        let Some(columns) = columns else { return Ok(None) };
        // Without a header, only its few cells tell a title from a damaged row.
        let mut head = std::mem::take(&mut self.head);
        let titles = head
            .iter()
            .take_while(|line| filled(&self.cells(&line.text, separator)) < 3 && !line.too_long)
            .count();
        self.head = head.split_off(titles);
        Ok(Some(table_of(separator, columns)))
    }
}

fn table_of(separator: usize, columns: Columns) -> Layout {
    Layout::Table(Box::new(Table::new(Splitter::new(SEPARATORS[separator]), columns)))
}
