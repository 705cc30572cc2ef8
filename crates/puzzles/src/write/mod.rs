//! Writes rows one at a time in a chosen format.

mod epd;
mod fields;
mod html;
mod pgn;
mod solution;
mod table;
mod text;

use std::io::{self, BufWriter, Write};
use std::path::Path;

use crate::Row;
use fields::FIELDS;
pub(crate) use fields::is_formula;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Table,
    Jsonl,
    Csv,
    Epd,
    Pgn,
    Html,
    Text,
}

impl Format {
    pub const ALL: [Format; 7] =
        [Self::Table, Self::Jsonl, Self::Csv, Self::Epd, Self::Pgn, Self::Html, Self::Text];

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

/// Writes rows through a buffer of its own. Errors keep the `io::ErrorKind` that `W` gave them.
pub struct RowWriter<W: Write>(Sink<W>);

enum Sink<W: Write> {
    Table { out: BufWriter<W>, has_header: bool },
    Jsonl(BufWriter<W>),
    Csv(Box<csv::Writer<W>>),
    Records(BufWriter<W>, fn(&Row) -> String),
    Html(BufWriter<W>, Box<html::Page>),
}

impl<W: Write> RowWriter<W> {
    pub fn new(format: Format, out: W) -> io::Result<Self> {
        Ok(RowWriter(match format {
            Format::Table => Sink::Table { out: BufWriter::new(out), has_header: false },
            Format::Jsonl => Sink::Jsonl(BufWriter::new(out)),
            Format::Epd => Sink::Records(BufWriter::new(out), epd::record),
            Format::Pgn => Sink::Records(BufWriter::new(out), pgn::record),
            Format::Text => Sink::Records(BufWriter::new(out), text::record),
            Format::Html => Sink::Html(BufWriter::new(out), Box::default()),
            Format::Csv => {
                let mut out = csv::Writer::from_writer(out);
                out.write_record(FIELDS.map(|(name, _)| name)).map_err(io_error)?;
                Sink::Csv(Box::new(out))
            }
        }))
    }

    pub fn write(&mut self, row: &Row) -> io::Result<()> {
        match &mut self.0 {
            Sink::Table { out, has_header } => {
                if !std::mem::replace(has_header, true) {
                    table::write_header(out)?;
                }
                table::write_row(out, row)
            }
            Sink::Jsonl(out) => {
                serde_json::to_writer(&mut *out, row)?;
                out.write_all(b"\n")
            }
            Sink::Records(out, record) => out.write_all(record(row).as_bytes()),
            Sink::Html(_, page) => {
                page.add(row);
                Ok(())
            }
            Sink::Csv(out) => {
                out.write_record(FIELDS.map(|(_, value)| value(row).into_cell())).map_err(io_error)
            }
        }
    }

    pub fn flush(&mut self) -> io::Result<()> {
        match &mut self.0 {
            Sink::Table { out, .. } | Sink::Jsonl(out) | Sink::Records(out, _) | Sink::Html(out, _) => {
                out.flush()
            }
            Sink::Csv(out) => out.flush(),
        }
    }

    /// Flushes and hands the output back.
    pub fn finish(mut self) -> io::Result<W> {
        if let Sink::Html(out, page) = &mut self.0 {
            page.write(out)?;
        }
        self.flush()?;
        match self.0 {
            Sink::Table { out, .. } | Sink::Jsonl(out) | Sink::Records(out, _) | Sink::Html(out, _) => {
                out.into_inner().map_err(|error| error.into_error())
            }
            Sink::Csv(out) => out.into_inner().map_err(|error| error.into_error()),
        }
    }
}

/// csv's own conversion hides the cause, such as a broken pipe or a full disk.
fn io_error(error: csv::Error) -> io::Error {
    match error.into_kind() {
        csv::ErrorKind::Io(cause) => cause,
        other => io::Error::other(format!("{other:?}")),
    }
}

/// A tag's name as PGN and EPD allow it: letters, digits and underscores, with a letter first.
fn token(name: &str) -> String {
    let token = name.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
    if token.starts_with(|c: char| c.is_ascii_alphabetic()) { token } else { format!("Tag{token}") }
}
