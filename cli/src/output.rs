//! Where a job's rows go, in what form, and which of them.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use plymill_client::draft::Draft;
use plymill_client::files_in;
use plymill_job_solve::RowDecoder;
use plymill_proto::v1;
use plymill_puzzles::{Format, RowWriter, Selector};
use plymill_tree::Tree;
use tempfile::TempPath;

use crate::exit::Exit;
use crate::sink::{Sink, open_sink};

#[derive(Args)]
#[command(next_help_heading = "Output")]
pub(crate) struct OutputArgs {
    /// [default: from the extension of --output, else table]
    #[arg(long, ignore_case = true, value_parser = format_parser())]
    format: Option<Format>,
    /// Write to this file, which appears once it is complete
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Write each mate's tree to this folder, named by its row's index
    #[arg(long, value_name = "DIR")]
    trees: Option<PathBuf>,
    /// Write only the rows with one of these statuses or findings, such as no_mate,cooked
    #[arg(long, value_name = "LIST")]
    only: Option<Selector>,
    /// Exit with 1 if any row has one of these statuses or findings; "none" for never
    #[arg(long, value_name = "LIST", default_value = "invalid,unknown")]
    fail_on: Selector,
}

fn format_parser() -> impl TypedValueParser<Value = Format> {
    PossibleValuesParser::new(Format::ALL.map(Format::name)).try_map(|name| {
        Format::ALL.into_iter().find(|format| format.name().eq_ignore_ascii_case(&name)).ok_or("unknown")
    })
}

impl OutputArgs {
    pub(crate) fn asks_for_trees(&self) -> bool {
        self.trees.is_some()
    }

    pub(crate) fn asks_for_output(&self) -> bool {
        self.asks_for_trees() || self.format.is_some() || self.output.is_some() || self.only.is_some()
    }

    pub(crate) fn refuse_to_overwrite(&self, inputs: &[PathBuf]) -> Result<(), Exit> {
        let Some(output) = self.output.as_ref().and_then(|path| path.canonicalize().ok()) else {
            return Ok(());
        };
        let folders = inputs.iter().filter(|input| input.is_dir()).map(|folder| files_in(folder));
        let in_folders = folders.collect::<Result<Vec<_>, _>>()?.concat();
        match inputs
            .iter()
            .chain(&in_folders)
            .find(|input| input.canonicalize().is_ok_and(|input| input == output))
        {
            Some(input) => {
                Err(Exit::Usage(format!("--output would overwrite the input {}", input.display())))
            }
            None => Ok(()),
        }
    }

    pub(crate) fn format(&self) -> Result<Format, Exit> {
        match (self.format, &self.output) {
            (Some(format), _) => Ok(format),
            (None, Some(path)) if path.extension().is_some() => {
                Format::from_extension(path).ok_or_else(|| no_format(path))
            }
            (None, _) => Ok(Format::Table),
        }
    }

    /// Fails now, before any work is done, if the output cannot be written.
    pub(crate) fn open(&self) -> Result<Output, Exit> {
        let format = self.format()?;
        let (sink, draft) = open_sink(self.output.as_deref().unwrap_or(Path::new("-")))?;
        if let Some(folder) = &self.trees {
            fs::create_dir_all(folder).map_err(|error| {
                Exit::Usage(format!("cannot make the folder {}: {error}", folder.display()))
            })?;
        }
        let writer = RowWriter::new(format, sink).map_err(Exit::of_output)?;
        Ok(Output {
            writer,
            draft,
            decoder: RowDecoder::default(),
            trees: self.trees.clone(),
            only: self.only,
            fail_on: self.fail_on,
            flagged: false,
        })
    }
}

pub(crate) fn no_format(path: &Path) -> Exit {
    Exit::Usage(format!("the extension of {} names no format; choose one with --format", path.display()))
}

pub(crate) struct Output {
    writer: RowWriter<Sink>,
    draft: Option<Draft>,
    decoder: RowDecoder,
    trees: Option<PathBuf>,
    only: Option<Selector>,
    fail_on: Selector,
    flagged: bool,
}

impl Output {
    pub(crate) fn wants_trees(&self) -> bool {
        self.trees.is_some()
    }

    pub(crate) fn write(&mut self, batch: v1::RowBatch) -> io::Result<()> {
        for result in self.decoder.take(batch) {
            let (row, tree) = result.map_err(io::Error::other)?;
            self.flagged |= self.fail_on.matches(&row.verdict);
            if self.only.is_none_or(|only| only.matches(&row.verdict)) {
                if let Some((folder, tree)) = self.trees.as_ref().zip(tree) {
                    write_tree(&tree, &folder.join(format!("{}.json", row.index)))?;
                }
                self.writer.write(&row)?;
            }
        }
        self.writer.flush()
    }

    /// Completes the output, and says whether a row matched `--fail-on`.
    pub(crate) fn finish(self) -> io::Result<bool> {
        self.writer.finish()?.flush()?;
        self.draft.map_or(Ok(()), Draft::publish)?;
        Ok(self.flagged)
    }
}

/// The file appears whole. It is not synced, which would take longer than most searches.
fn write_tree(tree: &Tree, path: &Path) -> io::Result<()> {
    let draft = TempPath::try_from_path(path.with_extension("part"))?;
    let mut file = BufWriter::new(File::create(&draft)?);
    tree.write(&mut file)?;
    file.flush()?;
    Ok(draft.persist(path)?)
}
