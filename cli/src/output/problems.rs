//! Writes the rows of a problem job.

use std::io::{self, Write};

use clap::Args;
use plymill_job_problem::RowDecoder;
use plymill_problems::{Format, Notation, RowWriter, Status, WriteOptions};
use plymill_proto::v1;

use super::destination::{Destination, Picker};
use super::{Output, Writer};
use crate::exit::Exit;
use crate::flags::values::one_of;
use crate::sink::Sink;

#[derive(Args)]
#[command(next_help_heading = "Output")]
pub(crate) struct ProblemOutputArgs {
    /// The format of the solutions [default: from the extension of --output, else text]
    #[arg(long, ignore_case = true, value_parser = one_of(&Format::ALL, Format::name))]
    pub(super) format: Option<Format>,
    #[command(flatten)]
    pub destination: Destination,
    #[command(flatten)]
    pub(super) notation: NotationFlags,
    /// The title of the page in HTML, or of the study in PGN
    #[arg(long, value_name = "TEXT")]
    pub(super) title: Option<String>,
}

#[derive(Args, Clone, Copy)]
pub(super) struct NotationFlags {
    /// How the men are written: N, S or a figure for the knight, or the German letters [default: english]
    #[arg(long, ignore_case = true, value_parser = one_of(&Notation::ALL, Notation::name))]
    notation: Option<Notation>,
    /// Leave out the tries that fail to the capture of the man that has just moved
    #[arg(long)]
    no_trivial_tries: bool,
}

impl NotationFlags {
    pub(super) fn are_set(self) -> bool {
        self.notation.is_some() || self.no_trivial_tries
    }
}

impl ProblemOutputArgs {
    pub(crate) fn asks_for_output(&self) -> bool {
        self.format.is_some() || self.destination.is_set() || self.notation.are_set()
    }

    pub(crate) fn format(&self) -> Result<Format, Exit> {
        self.format
            .map_or_else(|| Ok(self.destination.format(Format::from_extension)?.unwrap_or(Format::Text)), Ok)
    }

    /// Fails now, before any work is done, if the output cannot be written.
    pub(crate) fn open(&self) -> Result<Output, Exit> {
        let (format, picker) = (self.format()?, self.destination.picker()?);
        let options = WriteOptions {
            notation: self.notation.notation.unwrap_or_default(),
            title: self.title.clone(),
            omits_trivial_tries: self.notation.no_trivial_tries,
        };
        let (sink, draft) = self.destination.open()?;
        let writer = RowWriter::with(format, options, sink).map_err(Exit::of_output)?;
        let rows = ProblemRows { writer, decoder: RowDecoder::default(), picker };
        Ok(Output { writer: Writer::Problems(Box::new(rows)), draft })
    }
}

pub(crate) struct ProblemRows {
    writer: RowWriter<Sink>,
    decoder: RowDecoder,
    picker: Picker<Status>,
}

impl ProblemRows {
    pub(crate) fn write(&mut self, batch: v1::ProblemRowBatch) -> io::Result<()> {
        for row in self.decoder.take(batch) {
            let row = row.map_err(io::Error::other)?;
            if self.picker.keeps(&row) {
                self.writer.write(&row)?;
            }
        }
        self.writer.flush()
    }

    pub(super) fn finish(self) -> io::Result<bool> {
        self.writer.finish()?.flush().map(|()| self.picker.is_flagged)
    }
}
