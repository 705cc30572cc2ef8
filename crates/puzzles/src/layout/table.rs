//! Fixed columns for a terminal, so that each row can be printed as it arrives.

use std::io::{self, Write};

use plymill_chess::printable;
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use super::{printable_text, wrap};

const TABLE_WIDTH: usize = 100;
const INDEX_WIDTH: usize = 5;
const ID_WIDTH: usize = 22;
const GAP: usize = 2;

/// An index, an id, `N` more columns, and a last one of paragraphs. The header comes with the first row.
pub struct Table<const N: usize> {
    headings: [&'static str; N],
    widths: [usize; N],
    last_heading: &'static str,
    has_header: bool,
}

impl<const N: usize> Table<N> {
    pub fn new(columns: [(&'static str, usize); N], last_heading: &'static str) -> Self {
        let (headings, widths) = (columns.map(|column| column.0), columns.map(|column| column.1));
        Self { headings, widths, last_heading, has_header: false }
    }

    /// A record is named by the start of its id or, without one, by the end of its source, where the line number is.
    pub fn write(
        &mut self,
        out: &mut impl Write,
        index: u64,
        (id, source): (Option<&str>, &str),
        cells: [&str; N],
        paragraphs: &[String],
    ) -> io::Result<()> {
        if !std::mem::replace(&mut self.has_header, true) {
            writeln!(out, "{}{}", self.columns("index", "id", self.headings), self.last_heading)?;
        }
        let label = match id {
            Some(id) => shorten(id.chars(), ID_WIDTH),
            None => shorten(source.chars().rev(), ID_WIDTH).chars().rev().collect(),
        };
        let indent = [INDEX_WIDTH, ID_WIDTH].iter().chain(&self.widths).map(|width| width + GAP).sum();
        let wrapped = Vec::from_iter(
            paragraphs.iter().map(|paragraph| wrap(&printable_text(paragraph), TABLE_WIDTH - indent)),
        );
        let mut lines = wrapped.iter().flat_map(|paragraph| paragraph.lines());
        let first = self.columns(&index.to_string(), &label, cells) + lines.next().unwrap_or_default();
        writeln!(out, "{}", first.trim_end())?;
        lines.try_for_each(|line| writeln!(out, "{:indent$}{line}", ""))
    }

    fn columns(&self, index: &str, id: &str, cells: [&str; N]) -> String {
        let cells = [(id, ID_WIDTH)].into_iter().chain(cells.into_iter().zip(self.widths));
        cells.fold(format!("{index:>INDEX_WIDTH$}{:GAP$}", ""), |line, (cell, width)| {
            line + cell + &" ".repeat(width.saturating_sub(cell.width()) + GAP)
        })
    }
}

/// Printable text of at most `most` columns.
pub fn shorten(chars: impl Iterator<Item = char>, most: usize) -> String {
    let text: String = chars.map(printable).collect();
    if text.width() <= most {
        return text;
    }
    let mut width = 0;
    let fits = |c: &char| {
        width += c.width().unwrap_or(0);
        width < most
    };
    text.chars().take_while(fits).chain(['…']).collect()
}
