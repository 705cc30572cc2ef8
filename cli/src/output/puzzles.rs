//! Chooses and writes the rows of a solve job or a mine job.

use std::io::{self, Write};
use std::path::PathBuf;

use clap::Args;
use plymill_chess::MateIn;
use plymill_job_api::words;
use plymill_job_solve::RowDecoder;
use plymill_proto::v1;
use plymill_puzzles::{
    Choice, Chooser, Filter, FindingKind, Format, LeftOut, Row, RowKind, RowWriter, Selector, Status,
    WriteOptions, packing_named_by,
};
use plymill_tree::Tree;

use super::destination::{Destination, Picker};
use super::problems::{NotationFlags, ProblemOutputArgs};
use super::{Output, Writer};
use crate::exit::{Exit, note};
use crate::flags::values::one_of;
use crate::flags::{ChoiceFlags, SheetFlags};
use crate::sink::Sink;
use crate::tree_folder::TreeFolder;

#[derive(Args)]
#[command(next_help_heading = "Output")]
pub(crate) struct OutputArgs {
    /// The format of the rows [default: from the extension of --output, else table]
    #[arg(long, ignore_case = true, value_parser = one_of(&Format::ALL, Format::name))]
    format: Option<Format>,
    #[command(flatten)]
    pub destination: Destination,
    /// Write each mate's tree to this folder, named by its row's index, in place of earlier ones
    #[arg(long, value_name = "DIR")]
    trees: Option<PathBuf>,
    /// Add each mate's themes and difficulty; choosing or sorting by them implies it
    #[arg(long)]
    grade: bool,
    #[command(flatten)]
    choice: ChoiceFlags,
    #[command(flatten)]
    sheet: SheetFlags,
}

impl OutputArgs {
    pub(crate) fn asks_for_trees(&self) -> bool {
        self.trees.is_some()
    }

    pub(crate) fn asks_for_output(&self) -> bool {
        self.asks_for_trees() || self.format.is_some() || self.destination.is_set() || self.is_about_mates()
    }

    fn is_about_mates(&self) -> bool {
        self.grade || self.choice.choice() != Choice::default()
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
        let Picker::<Status> { filter, fail_on, .. } = self.destination.picker()?;
        let may_spare_trees = !is_kept && !fail_on.lists(FindingKind::NoTree);
        [spec.trees_only_for, spec.trees_except_for] = [filter.only, filter.except]
            .map(|list| list.filter(|_| may_spare_trees).map(|list| list.to_string()));
        Ok(())
    }

    pub(crate) fn format(&self) -> Result<Format, Exit> {
        match (self.format, &self.destination.output) {
            (Some(Format::Same), Some(path)) if packing_named_by(path).is_some() => {
                Err(Exit::Usage(format!(
                    "--format same writes plain text, and a workbook's rows as CSV, so {} would be misnamed",
                    path.display()
                )))
            }
            (Some(format), _) => Ok(format),
            (None, _) => Ok(self.destination.format(Format::from_extension)?.unwrap_or(Format::Table)),
        }
    }

    /// The same flags, given for a job that turns out to be one of problems.
    pub(super) fn for_problems(&self, notation: NotationFlags) -> Result<ProblemOutputArgs, Exit> {
        use plymill_problems::Format as Theirs;
        if self.is_about_mates() {
            return Err(Exit::usage(
                "the rows of a problem job are not graded, and only --only and --except choose among them",
            ));
        }
        let theirs = |ours: Format| {
            Theirs::ALL.into_iter().find(|format| format.name() == ours.name()).ok_or_else(|| {
                let formats = Theirs::ALL.map(Theirs::name).join(", ");
                Exit::Usage(format!("the formats of a problem job are {formats}, and not {}", ours.name()))
            })
        };
        let format = self.format.map(theirs).transpose()?;
        Ok(ProblemOutputArgs {
            format,
            destination: self.destination.clone(),
            notation,
            title: self.sheet.sheet().title,
        })
    }

    /// Fails now, before any work is done, if the output cannot be written.
    pub(crate) fn open_solved(&self, mate: Option<i32>) -> Result<Output, Exit> {
        let is_graded = self.grade || self.choice.choice().needs_grades();
        self.open(
            if is_graded { RowKind::Graded } else { RowKind::Solved },
            mate.and_then(MateIn::from_signed),
            Writer::Solved,
        )
    }

    /// The same for a mine job.
    pub(crate) fn open_mined(&self) -> Result<Output, Exit> {
        if self.format()? == Format::Same || self.asks_for_trees() {
            return Err(Exit::usage(
                "mined rows have no trees and no records of their own; write them with --format epd, and give that to `solve`",
            ));
        }
        self.open(RowKind::Mined, None, Writer::Mined)
    }

    fn open(
        &self,
        rows: RowKind,
        mate: Option<MateIn>,
        as_writer: fn(Box<PuzzleRows>) -> Writer,
    ) -> Result<Output, Exit> {
        let (format, choice) = (self.format()?, self.choice.choice());
        let mut picker = self.destination.picker()?;
        // So that a worksheet has as many tasks as were asked for.
        let only = picker
            .filter
            .only
            .or((format == Format::Html && choice.first.is_some()).then_some(Selector::SOUND));
        picker.filter = Filter { only, ..picker.filter };
        let (sink, draft) = self.destination.open()?;
        let trees = self.trees.as_deref().map(TreeFolder::make).transpose()?;
        let writer = RowWriter::with(format, WriteOptions { rows, sheet: self.sheet.sheet(), mate }, sink)
            .map_err(Exit::of_output)?;
        let rows = PuzzleRows {
            writer,
            decoder: RowDecoder::default(),
            trees,
            picker,
            grades: rows == RowKind::Graded,
            chooser: Chooser::new(choice),
        };
        Ok(Output { writer: as_writer(Box::new(rows)), draft })
    }
}

pub(crate) struct PuzzleRows {
    writer: RowWriter<Sink>,
    decoder: RowDecoder,
    trees: Option<TreeFolder>,
    picker: Picker<Status>,
    grades: bool,
    chooser: Chooser<Option<Tree>>,
}

impl PuzzleRows {
    pub(crate) fn wants_trees(&self) -> bool {
        self.trees.is_some()
    }

    pub(crate) fn write(&mut self, batch: v1::RowBatch) -> io::Result<()> {
        self.trees.iter_mut().for_each(TreeFolder::clear);
        for result in self.decoder.take(batch) {
            let (mut row, tree) = result.map_err(io::Error::other)?;
            let is_kept = self.picker.keeps(&row.verdict);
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

    pub(super) fn finish(mut self) -> io::Result<bool> {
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
                note(format_args!("note: left out {}, {cause}", words::count(rows, noun)));
            }
        }
        self.writer.finish()?.flush()?;
        Ok(self.picker.is_flagged)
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
