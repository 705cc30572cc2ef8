//! The flags that say where rows go and which of them, whatever their kind.

use std::path::{Path, PathBuf};

use clap::Args;
use plymill_client::draft::Draft;
use plymill_client::files_in;
use plymill_puzzles::{FilterOf, Selectable, SelectorOf};

use super::no_format;
use crate::exit::Exit;
use crate::sink::{Sink, open_sink};

// The lists are read once the kind of row is known, since each kind has statuses of its own.
#[derive(Args, Clone)]
pub(crate) struct Destination {
    /// Write to this file, which appears once it is complete
    #[arg(long, short, value_name = "FILE")]
    pub(super) output: Option<PathBuf>,
    /// Write only the rows with one of these statuses or findings, such as unknown,cooked; or "sound"
    #[arg(long, value_name = "LIST")]
    only: Option<String>,
    /// Leave out the rows with one of these statuses or findings
    #[arg(long, value_name = "LIST")]
    except: Option<String>,
    /// Exit with 1 if any row has one of these statuses or findings; "none" for never
    #[arg(long, value_name = "LIST", default_value = "invalid,unknown")]
    fail_on: String,
}

/// Says which rows are written, and notes whether any matches `--fail-on`.
pub(super) struct Picker<S> {
    pub filter: FilterOf<S>,
    pub fail_on: SelectorOf<S>,
    pub is_flagged: bool,
}

impl<S: Selectable> Picker<S> {
    pub(super) fn keeps(&mut self, row: &S::Row) -> bool {
        self.is_flagged |= self.fail_on.matches(row);
        self.filter.keeps(row)
    }
}

impl Destination {
    pub(super) fn is_set(&self) -> bool {
        self.output.is_some() || self.only.is_some() || self.except.is_some()
    }

    pub(super) fn picker<S: Selectable>(&self) -> Result<Picker<S>, Exit> {
        let read = |flag, list: &str| list.parse().map_err(|cause| Exit::Usage(format!("{flag}: {cause}")));
        let given = |flag, list: &Option<String>| list.as_deref().map(|list| read(flag, list)).transpose();
        let filter =
            FilterOf { only: given("--only", &self.only)?, except: given("--except", &self.except)? };
        Ok(Picker { filter, fail_on: read("--fail-on", &self.fail_on)?, is_flagged: false })
    }

    /// The format that the file's extension names, if it has one.
    pub(super) fn format<F>(&self, named_by: fn(&Path) -> Option<F>) -> Result<Option<F>, Exit> {
        let path = self.output.as_deref().filter(|path| path.extension().is_some());
        path.map(|path| named_by(path).ok_or_else(|| no_format(path))).transpose()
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

    pub(super) fn open(&self) -> Result<(Sink, Option<Draft>), Exit> {
        open_sink(self.output.as_deref().unwrap_or(Path::new("-")))
    }
}
