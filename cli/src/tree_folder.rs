//! The folder of `--trees`. Its numbered trees are those of one run, and its other files are the user's.

use std::fs::{self, File};
use std::io::{self, BufReader, BufWriter, Write};
use std::path::{Path, PathBuf};

use plymill_disk::{at_path, explain};
use plymill_puzzles::Row;
use plymill_tree::Tree;
use tempfile::TempPath;

use crate::exit::{Exit, note};

pub(crate) struct TreeFolder {
    path: PathBuf,
    /// An earlier run's trees stay until this run has something to show, in case it never starts.
    is_cleared: bool,
}

impl TreeFolder {
    pub(crate) fn make(path: &Path) -> Result<Self, Exit> {
        fs::create_dir_all(path).map_err(|error| {
            Exit::Usage(format!("cannot make the folder {}: {}", path.display(), explain(&error)))
        })?;
        Ok(Self { path: path.into(), is_cleared: false })
    }

    /// Removes the trees of earlier runs, the first time that it is called.
    pub(crate) fn clear(&mut self) {
        if std::mem::replace(&mut self.is_cleared, true) {
            return;
        }
        let warn = |path: &Path, error| {
            note(format_args!("note: an earlier tree may be left in {}: {error}", path.display()))
        };
        let entries = fs::read_dir(&self.path).map_err(|error| warn(&self.path, error));
        for path in entries.into_iter().flatten().flatten().map(|entry| entry.path()) {
            if is_numbered(&path) && path.is_file() {
                remove_if_tree(&path).unwrap_or_else(|error| warn(&path, error));
            }
        }
    }

    /// The file appears whole. It is not synced, which would take longer than most searches.
    pub(crate) fn write(&self, Row { index, puzzle, .. }: &Row, tree: &Tree) -> io::Result<()> {
        let path = self.path.join(format!("{index}.json"));
        let write = || {
            let mut draft = TempPath::try_from_path(path.with_extension("part"))?;
            let mut file = BufWriter::new(File::create(&draft)?);
            tree.write(puzzle.id.as_deref(), &mut file)?;
            file.flush()?;
            // Unlike `persist`, this takes paths of any length on Windows.
            fs::rename(&draft, &path).map(|()| draft.disable_cleanup(true))
        };
        write().map_err(|error| at_path(&path, error))
    }
}

/// Whether a row's tree could have this name.
fn is_numbered(path: &Path) -> bool {
    let index = path.file_stem().and_then(|stem| stem.to_str()?.parse::<u64>().ok());
    index.is_some_and(|index| path.ends_with(format!("{index}.json")))
}

fn remove_if_tree(path: &Path) -> io::Result<()> {
    if Tree::is_in(BufReader::new(File::open(path)?)) { fs::remove_file(path) } else { Ok(()) }
}
