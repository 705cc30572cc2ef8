//! Writes rows one at a time in a chosen format.

mod caption;
mod epd;
mod fields;
mod html;
mod lichess;
mod pgn;
mod same;
mod sheet;
mod solution;
mod table;
mod text;

use std::io::{self, BufWriter, Write};
use std::path::Path;

use plymill_chess::MateIn;

use crate::layout::Table;
use crate::{Row, Status};
pub use fields::RowKind;
pub(crate) use fields::is_formula;
pub use sheet::{Diagrams, Paper, Sheet};

const NO_MOVE_BEFORE: &str = "--format lichess needs the opponent's move before each puzzle, and this record has none; \
    if its solution starts with that move, use --opponent-first";
const NO_ORIGINAL: &str =
    "the job did not keep this record as it was written; solve the file again with --format same";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Table,
    Jsonl,
    Csv,
    Epd,
    Pgn,
    Html,
    Text,
    Same,
    Lichess,
}

impl Format {
    pub const ALL: [Format; 9] = [
        Self::Table,
        Self::Jsonl,
        Self::Csv,
        Self::Epd,
        Self::Pgn,
        Self::Html,
        Self::Text,
        Self::Same,
        Self::Lichess,
    ];

    /// The name used on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::Table => "table",
            Self::Jsonl => "jsonl",
            Self::Csv => "csv",
            Self::Epd => "epd",
            Self::Pgn => "pgn",
            Self::Html => "html",
            Self::Text => "text",
            Self::Same => "same",
            Self::Lichess => "lichess",
        }
    }

    /// The format that a file's extension suggests, in any letter case.
    pub fn from_extension(path: &Path) -> Option<Format> {
        match path.extension()?.to_str()?.to_ascii_lowercase().as_str() {
            "txt" => Some(Self::Table),
            "jsonl" | "ndjson" | "json" => Some(Self::Jsonl),
            "csv" => Some(Self::Csv),
            "epd" => Some(Self::Epd),
            "pgn" => Some(Self::Pgn),
            "html" | "htm" => Some(Self::Html),
            _ => None,
        }
    }
}

/// The rows lack what the format needs. It is the cause of an [`io::Error`].
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Unwritable(String);

fn unwritable(cause: String) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidInput, Unwritable(cause))
}

#[derive(Clone, Debug, Default)]
pub struct WriteOptions {
    pub rows: RowKind,
    pub sheet: Sheet,
    /// What was searched, whatever a record claims.
    pub mate: Option<MateIn>,
}

/// How many rows had nothing that the format could hold.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct LeftOut {
    /// Those that are invalid or skipped.
    pub rejected: u64,
    /// The chances that no move leads to, as their game starts with them.
    pub at_start: u64,
}

/// Writes rows through a buffer of its own. Errors keep the `io::ErrorKind` that `W` gave them.
pub struct RowWriter<W: Write> {
    out: BufWriter<W>,
    style: Style,
    options: WriteOptions,
    left_out: LeftOut,
}

enum Style {
    Table(Table<1>),
    Jsonl,
    Csv,
    Lichess,
    Pgn,
    Records(fn(&Row) -> String),
    Html(Box<html::Page>),
    Same(same::Same),
}

impl<W: Write> RowWriter<W> {
    pub fn new(format: Format, out: W) -> io::Result<Self> {
        Self::with(format, WriteOptions::default(), out)
    }

    pub fn with(format: Format, options: WriteOptions, out: W) -> io::Result<Self> {
        let mut out = BufWriter::new(out);
        let style = match format {
            Format::Table => Style::Table(table::new()),
            Format::Jsonl => Style::Jsonl,
            Format::Epd => Style::Records(epd::record),
            Format::Pgn => Style::Pgn,
            Format::Text => Style::Records(text::record),
            Format::Html => Style::Html(Box::default()),
            Format::Same => Style::Same(same::Same::default()),
            Format::Csv => {
                write_cells(&mut out, options.rows.fields().map(|(name, _)| name)).map(|()| Style::Csv)?
            }
            Format::Lichess => write_cells(&mut out, lichess::COLUMNS).map(|()| Style::Lichess)?,
        };
        Ok(Self { out, style, options, left_out: LeftOut::default() })
    }

    pub fn write(&mut self, row: &Row) -> io::Result<()> {
        self.pass(row)?;
        let out = &mut self.out;
        match &mut self.style {
            Style::Table(table) => table::write_row(table, out, row, self.options.mate),
            Style::Jsonl => self.options.rows.write_json_line(row, out),
            // A chapter of a study needs a position.
            Style::Pgn if self.options.rows == RowKind::Mined && row.verdict.status != Status::Mate => {
                self.left_out.rejected += 1;
                Ok(())
            }
            Style::Pgn => out.write_all(pgn::record(row, self.options.sheet.title.as_deref()).as_bytes()),
            Style::Records(record) => out.write_all(record(row).as_bytes()),
            Style::Html(page) => {
                page.add(row);
                Ok(())
            }
            Style::Csv => {
                write_cells(out, self.options.rows.fields().map(|(_, value)| value(row).into_cell()))
            }
            Style::Lichess => match lichess::cells(row) {
                Some(cells) => write_cells(out, cells),
                None if row.puzzle.played().is_some() => {
                    self.left_out.at_start += 1;
                    Ok(())
                }
                None => self.leave_out(row, NO_MOVE_BEFORE),
            },
            Style::Same(same) => match &row.puzzle.original {
                Some(original) => same.write(out, original),
                None => self.leave_out(row, NO_ORIGINAL),
            },
        }
    }

    /// For a row that a filter drops. The header or heading above its record is written all the same.
    pub fn pass(&mut self, Row { puzzle, .. }: &Row) -> io::Result<()> {
        match (&mut self.style, &puzzle.original) {
            (Style::Same(same), Some(original)) => same.pass(&mut self.out, original, &puzzle.source),
            _ => Ok(()),
        }
    }

    /// Only a row that is no puzzle may be left out.
    fn leave_out(&mut self, row: &Row, cause: &str) -> io::Result<()> {
        if !matches!(row.verdict.status, Status::Invalid | Status::Skipped) {
            return Err(unwritable(format!("{}: {cause}", row.puzzle.source)));
        }
        self.left_out.rejected += 1;
        Ok(())
    }

    pub fn left_out(&self) -> LeftOut {
        self.left_out
    }

    pub fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }

    /// Flushes and hands the output back.
    pub fn finish(mut self) -> io::Result<W> {
        match &mut self.style {
            Style::Html(page) => page.write(&mut self.out, &self.options.sheet)?,
            Style::Same(same) => same.finish(&mut self.out)?,
            _ => {}
        }
        self.flush()?;
        self.out.into_inner().map_err(|error| error.into_error())
    }
}

fn write_cells(out: &mut impl Write, cells: impl IntoIterator<Item: AsRef<[u8]>>) -> io::Result<()> {
    let mut row = csv::WriterBuilder::new().buffer_capacity(512).from_writer(Vec::new());
    row.write_record(cells)?;
    out.write_all(&row.into_inner().map_err(|error| error.into_error())?)
}
