//! `plymill verify`

use std::fs;
use std::path::{Path, PathBuf};

use clap::Args;
use plymill_tree::{Document, ReadError};

use crate::exit::{Exit, note, print};
use crate::tree_input;

/// Check that saved trees of variations prove their mates, with no search
#[derive(Args)]
#[command(after_help = "\
Every move must be legal, every defence covered and every leaf mate, and the distances must add up.
That does not show that no shorter mate or other key exists.

Example:
  plymill solve examples/puzzles.epd --trees trees && plymill verify trees")]
pub(crate) struct Verify {
    /// Files that `solve --trees` wrote, folders of them, or - for standard input
    #[arg(required = true, value_name = "TREE")]
    trees: Vec<PathBuf>,
}

impl Verify {
    pub(super) fn run(self) -> Result<(), Exit> {
        let files = self.trees.iter().map(|path| files_at(path)).collect::<Result<Vec<_>, _>>()?.concat();
        let mut failed = 0;
        for path in &files {
            let name = tree_input::name(path);
            let checked = match tree_input::read(path) {
                Err(ReadError::Io(error)) => return Err(Exit::Usage(format!("{name}: {error}"))),
                read => check(read),
            };
            failed += usize::from(checked.is_err());
            match checked {
                Ok(proved) => print(format_args!("{name}: ok: {proved}")),
                Err(cause) => print(format_args!("{name}: FAILED: {cause}")),
            }?;
        }
        note(format_args!("{} verified, {failed} failed", files.len() - failed));
        if failed > 0 { Err(Exit::Flagged) } else { Ok(()) }
    }
}

#[derive(Debug, thiserror::Error)]
enum NoProof {
    #[error(transparent)]
    Unreadable(#[from] ReadError),
    #[error("it is in CheckmateFinder's format, which is no proof; `solve --trees` writes one")]
    FinderFormat,
    #[error(transparent)]
    Refused(#[from] plymill_referee::Fault),
    #[error("at the root: the tree proves no mate")]
    NoMate,
}

/// Says what is proved.
fn check(read: Result<Document, ReadError>) -> Result<String, NoProof> {
    let Document::Plymill(tree) = read? else { return Err(NoProof::FinderFormat) };
    plymill_referee::verify(&tree)?;
    let moves = tree.nodes[0].mate_in.ok_or(NoProof::NoMate)?;
    Ok(format!("mate in {moves}, {} nodes", tree.nodes.len()))
}

/// A folder stands for its JSON files, in the order of their numbers.
fn files_at(path: &Path) -> Result<Vec<PathBuf>, Exit> {
    if !path.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let listed = fs::read_dir(path).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut files: Vec<PathBuf> = listed.map_err(|error| Exit::of_file(path, error))?;
    files.retain(|file| file.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json")));
    files.sort_by_cached_key(|file| (file.as_os_str().len(), file.clone()));
    if files.is_empty() {
        Err(Exit::Usage(format!("{} holds no .json file", path.display())))
    } else {
        Ok(files)
    }
}
