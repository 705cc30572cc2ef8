//! Writes rows one at a time in a chosen format. No format holds a row back.

mod html;
mod json;
mod pgn;
mod playable;
mod records;
mod solution;
mod table;
#[cfg(test)]
mod tests;
mod text;
mod variations;
mod view;

use std::io::{self, BufWriter, Write};
use std::path::Path;

use plymill_puzzles::layout::Table;

use crate::{Notation, Row};
pub use playable::{Outline, Playable};
use records::Records;
use view::View;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Text,
    Table,
    Jsonl,
    Pgn,
    Html,
}

impl Format {
    pub const ALL: [Format; 5] = [Self::Text, Self::Table, Self::Jsonl, Self::Pgn, Self::Html];

    /// The name used on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::Text => "text",
            Self::Table => "table",
            Self::Jsonl => "jsonl",
            Self::Pgn => "pgn",
            Self::Html => "html",
        }
    }

    /// The format that a file's extension suggests, in any letter case.
    pub fn from_extension(path: &Path) -> Option<Format> {
        use plymill_puzzles::Format as Other;
        match Other::from_extension(path)? {
            Other::Table => Some(Self::Text),
            other => Self::ALL.into_iter().find(|format| format.name() == other.name()),
        }
    }

    /// Whether it shows set play, tries and variations without being asked.
    pub fn implies_play(self) -> bool {
        matches!(self, Self::Text | Self::Pgn | Self::Html)
    }
}

#[derive(Clone, Debug, Default)]
pub struct WriteOptions {
    pub notation: Notation,
    /// Of a page, or of a study in PGN.
    pub title: Option<String>,
    /// Leaves out the tries that are refuted by taking the man that has just moved, other than en passant.
    pub omits_trivial_tries: bool,
}

/// Writes rows through a buffer of its own. Errors keep the `io::ErrorKind` that `W` gave them.
pub struct RowWriter<W: Write> {
    out: BufWriter<W>,
    style: Style,
    options: WriteOptions,
}

enum Style {
    Text(Records),
    Table(Table<2>),
    Jsonl,
    Pgn,
    Html(html::Page),
}

impl<W: Write> RowWriter<W> {
    pub fn new(format: Format, out: W) -> io::Result<Self> {
        Self::with(format, WriteOptions::default(), out)
    }

    pub fn with(format: Format, options: WriteOptions, out: W) -> io::Result<Self> {
        let mut out = BufWriter::new(out);
        let style = match format {
            Format::Text => Style::Text(Records::default()),
            Format::Table => Style::Table(table::new()),
            Format::Jsonl => Style::Jsonl,
            Format::Pgn => Style::Pgn,
            Format::Html => Style::Html(html::Page::start(&mut out, options.title.as_deref())?),
        };
        Ok(Self { out, style, options })
    }

    pub fn write(&mut self, row: &Row) -> io::Result<()> {
        let (out, view) = (&mut self.out, View::of(row, &self.options));
        match &mut self.style {
            Style::Text(records) => text::write(out, &view, records.place(&view)),
            Style::Table(table) => table::write(out, &view, table),
            Style::Jsonl => json::write(out, &view),
            Style::Pgn => out.write_all(pgn::game(&view, self.options.title.as_deref()).as_bytes()),
            Style::Html(page) => page.write(out, &view),
        }
    }

    pub fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }

    /// Flushes and hands the output back.
    pub fn finish(mut self) -> io::Result<W> {
        if let Style::Html(page) = &self.style {
            page.finish(&mut self.out)?;
        }
        self.flush()?;
        self.out.into_inner().map_err(|error| error.into_error())
    }
}
