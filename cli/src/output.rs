//! Where a job's rows go, in what form, and which of them.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use plymill_client::draft::Draft;
use plymill_client::files_in;
use plymill_job_api::words;
use plymill_job_solve::RowDecoder;
use plymill_proto::v1;
use plymill_puzzles::{Filter, FindingKind, Format, RowWriter, Selector, packing_named_by};

use crate::exit::{Exit, note};
use crate::sink::{Sink, open_sink};
use crate::tree_folder::TreeFolder;

#[derive(Args)]
#[command(next_help_heading = "Output")]
pub(crate) struct OutputArgs {
    /// [default: from the extension of --output, else table]
    #[arg(long, ignore_case = true, value_parser = format_parser())]
    format: Option<Format>,
    /// Write to this file, which appears once it is complete
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Write each mate's tree to this folder, named by its row's index, in place of earlier ones
    #[arg(long, value_name = "DIR")]
    trees: Option<PathBuf>,
    /// Write only the rows with one of these statuses or findings, such as no_mate,cooked; or "sound"
    #[arg(long, value_name = "LIST")]
    only: Option<Selector>,
    /// Leave out the rows with one of these statuses or findings
    #[arg(long, value_name = "LIST")]
    except: Option<Selector>,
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
        self.asks_for_trees()
            || self.format.is_some()
            || self.output.is_some()
            || self.only.or(self.except).is_some()
    }

    /// PGN takes the input's comments from them.
    pub(crate) fn needs_originals(&self) -> Result<bool, Exit> {
        Ok(matches!(self.format()?, Format::Same | Format::Pgn))
    }

    /// Has a job work out what this output shows. Unless its store is kept, nobody can ask for more later.
    pub(crate) fn ask_in(&self, spec: &mut v1::SolveSpec, is_kept: bool) -> Result<(), Exit> {
        let study = match self.format()? {
            Format::Text => v1::Study::Phases,
            Format::Pgn | Format::Html => v1::Study::Variations,
            Format::Table | Format::Jsonl | Format::Csv | Format::Epd | Format::Same | Format::Lichess => {
                v1::Study::None
            }
        };
        spec.set_study(study.max(spec.study()));
        spec.trees = spec.trees.or(self.asks_for_trees().then_some(v1::Extent::Proof.into()));
        let may_spare_trees = !is_kept && !self.fail_on.lists(FindingKind::NoTree);
        [spec.trees_only_for, spec.trees_except_for] = [self.only, self.except]
            .map(|list| list.filter(|_| may_spare_trees).map(|list| list.to_string()));
        Ok(())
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
            (Some(Format::Same), Some(path)) if packing_named_by(path).is_some() => {
                Err(Exit::Usage(format!(
                    "--format same writes plain text, and a workbook's rows as CSV, so {} would be misnamed",
                    path.display()
                )))
            }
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
        let trees = self.trees.as_deref().map(TreeFolder::make).transpose()?;
        let writer = RowWriter::new(format, sink).map_err(Exit::of_output)?;
        Ok(Output {
            writer,
            draft,
            decoder: RowDecoder::default(),
            trees,
            filter: Filter { only: self.only, except: self.except },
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
    trees: Option<TreeFolder>,
    filter: Filter,
    fail_on: Selector,
    flagged: bool,
}

impl Output {
    pub(crate) fn wants_trees(&self) -> bool {
        self.trees.is_some()
    }

    /// Whether it is a file that appears only when it is finished.
    pub(crate) fn is_draft(&self) -> bool {
        self.draft.is_some()
    }

    pub(crate) fn write(&mut self, batch: v1::RowBatch) -> io::Result<()> {
        self.trees.iter_mut().for_each(TreeFolder::clear);
        for result in self.decoder.take(batch) {
            let (row, tree) = result.map_err(io::Error::other)?;
            self.flagged |= self.fail_on.matches(&row.verdict);
            if self.filter.keeps(&row.verdict) {
                if let Some((folder, tree)) = self.trees.as_ref().zip(tree) {
                    folder.write(&row, &tree)?;
                }
                self.writer.write(&row)?;
            } else {
                self.writer.pass(&row)?;
            }
        }
        self.writer.flush()
    }

    /// Completes the output, and says whether a row matched `--fail-on`.
    pub(crate) fn finish(mut self) -> io::Result<bool> {
        self.trees.iter_mut().for_each(TreeFolder::clear);
        if let rows @ 1.. = self.writer.left_out() {
            let rows = words::amount(rows, rows, "invalid or skipped row");
            note(format_args!("note: left out {rows}, with nothing that this format can hold"));
        }
        self.writer.finish()?.flush()?;
        self.draft.map_or(Ok(()), Draft::publish)?;
        Ok(self.flagged)
    }
}
