//! Where a job's rows go, in what form, and which of them.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use plymill_client::draft::Draft;
use plymill_client::files_in;
use plymill_job_api::{Spec, words};
use plymill_job_solve::RowDecoder;
use plymill_proto::v1;
use plymill_puzzles::{
    Choice, Chooser, Filter, FindingKind, Format, LeftOut, Row, RowKind, RowWriter, Selector, WriteOptions,
    packing_named_by,
};
use plymill_tree::Tree;

use crate::exit::{Exit, note};
use crate::flags::{ChoiceFlags, SheetFlags};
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
    /// Add each mate's themes and difficulty; choosing or sorting by them implies it
    #[arg(long)]
    grade: bool,
    #[command(flatten)]
    choice: ChoiceFlags,
    #[command(flatten)]
    sheet: SheetFlags,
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
            || self.grade
            || self.choice.choice() != Choice::default()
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
    pub(crate) fn open(&self, job: &Spec) -> Result<Output, Exit> {
        let (format, choice) = (self.format()?, self.choice.choice());
        let rows = match plymill_job_mine::settings(job) {
            Some(_) if format == Format::Same || self.asks_for_trees() => {
                return Err(Exit::usage(
                    "mined rows have no trees and no records of their own; write them with --format epd, and give that to `solve`",
                ));
            }
            Some(_) => RowKind::Mined,
            None if self.grade || choice.needs_grades() => RowKind::Graded,
            None => RowKind::Solved,
        };
        // So that a worksheet has as many tasks as were asked for.
        let only =
            self.only.or((format == Format::Html && choice.first.is_some()).then_some(Selector::SOUND));
        let (sink, draft) = open_sink(self.output.as_deref().unwrap_or(Path::new("-")))?;
        let trees = self.trees.as_deref().map(TreeFolder::make).transpose()?;
        let writer = RowWriter::with(format, WriteOptions { rows, sheet: self.sheet.sheet() }, sink)
            .map_err(Exit::of_output)?;
        Ok(Output {
            writer,
            draft,
            decoder: RowDecoder::default(),
            trees,
            filter: Filter { only, except: self.except },
            grades: rows == RowKind::Graded,
            chooser: Chooser::new(choice),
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
    grades: bool,
    chooser: Chooser<Option<Tree>>,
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
            let (mut row, tree) = result.map_err(io::Error::other)?;
            self.flagged |= self.fail_on.matches(&row.verdict);
            let is_kept = self.filter.keeps(&row.verdict);
            if is_kept && self.grades {
                row.verdict.grade = row.grade();
            }
            if is_kept && self.chooser.admits(&row.verdict) {
                let ready = self.chooser.take(row, tree);
                ready.map_or(Ok(()), |row| write_chosen(&mut self.writer, self.trees.as_ref(), row))?;
            } else if !self.chooser.sorts() {
                self.writer.pass(&row)?;
            }
        }
        self.writer.flush()
    }

    /// Whether it has all the rows that it is to write.
    pub(crate) fn is_full(&self) -> bool {
        self.chooser.is_full()
    }

    /// Completes the output, and says whether a row matched `--fail-on`.
    pub(crate) fn finish(mut self) -> io::Result<bool> {
        self.trees.iter_mut().for_each(TreeFolder::clear);
        for chosen in self.chooser.finish() {
            write_chosen(&mut self.writer, self.trees.as_ref(), chosen)?;
        }
        let LeftOut { rejected, at_start } = self.writer.left_out();
        for (rows, noun, cause) in [
            (rejected, "invalid or skipped row", "with nothing that this format can hold"),
            (at_start, "chance", "at ply 0, which has no move before it"),
        ] {
            if rows > 0 {
                note(format_args!("note: left out {}, {cause}", words::amount(rows, rows, noun)));
            }
        }
        self.writer.finish()?.flush()?;
        self.draft.map_or(Ok(()), Draft::publish)?;
        Ok(self.flagged)
    }
}

fn write_chosen(
    writer: &mut RowWriter<Sink>,
    trees: Option<&TreeFolder>,
    (row, tree): (Row, Option<Tree>),
) -> io::Result<()> {
    if let Some((folder, tree)) = trees.zip(tree) {
        folder.write(&row, &tree)?;
    }
    writer.write(&row)
}
