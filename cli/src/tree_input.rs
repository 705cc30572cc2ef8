//! Reads a tree that a user names, in either format.

use std::fs::File;
use std::io::{self, IsTerminal};
use std::path::Path;

use plymill_chess::parse_position;
use plymill_tree::{Document, Outline, ReadError};
use shakmaty::Position;

use crate::exit::Exit;

/// `-` is standard input.
pub(crate) fn name(path: &Path) -> String {
    if path == Path::new("-") { "standard input".into() } else { path.display().to_string() }
}

pub(crate) fn read(path: &Path) -> Result<Document, ReadError> {
    if path != Path::new("-") {
        return Document::read(File::open(path)?);
    }
    if io::stdin().is_terminal() {
        return Err(io::Error::other("it is a terminal; name a tree's file, or pipe a tree in").into());
    }
    Document::read(io::stdin().lock())
}

/// A Plymill tree must pass the referee. `fen` gives the position of a tree that does not state one.
pub(crate) fn outline(path: &Path, fen: Option<&str>) -> Result<Outline, Exit> {
    let refuse = |cause: &dyn std::fmt::Display| Exit::Usage(format!("{}: {cause}", name(path)));
    match read(path).map_err(|error| refuse(&error))? {
        Document::Plymill(tree) => {
            Ok(Outline::of(&tree, plymill_referee::verify(&tree).map_err(|fault| refuse(&fault))?))
        }
        Document::Finder { outline, fen: stated } => {
            let start = stated.as_deref().or(fen).map(parse_position).transpose();
            let start = start
                .map_err(|error| refuse(&format_args!("its position: {error}")))?
                .map(|(start, _)| start);
            if start.as_ref().is_some_and(|start| start.turn() != outline.first_mover) {
                return Err(refuse(&"the tree and its position have different sides to move"));
            }
            Ok(Outline { start, ..outline })
        }
    }
}
