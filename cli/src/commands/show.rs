//! `plymill show`

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use plymill_tree::Notation;

use crate::exit::{Exit, print};
use crate::tree_input;

/// Print a saved tree as numbered variations, or as PGN
#[derive(Args)]
#[command(after_help = "\
Examples:
  plymill show trees/6.json
  plymill show trees/6.json --format pgn > morphy.pgn")]
pub(crate) struct Show {
    /// A tree's file, in Plymill's or CheckmateFinder's format, or - for standard input
    #[arg(default_value = "-")]
    tree: PathBuf,
    /// The format to write
    #[arg(long, ignore_case = true, default_value = "text")]
    format: Format,
    /// Stop each variation after this many of the attacker's moves
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    moves: Option<u16>,
    /// The starting position of a tree that does not state one
    #[arg(long)]
    fen: Option<String>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Format {
    Text,
    Pgn,
}

impl Show {
    pub(super) fn run(self) -> Result<(), Exit> {
        let outline = tree_input::outline(&self.tree, self.fen.as_deref())?;
        let name = tree_input::name(&self.tree);
        if self.format == Format::Pgn && outline.start.is_none() {
            return Err(Exit::Usage(format!(
                "{name} states no position, which PGN needs; give it with --fen"
            )));
        }
        let notation = Notation::new(&outline, self.moves.map(usize::from));
        let written = if self.format == Format::Pgn { notation.pgn() } else { notation.text() };
        print(
            written
                .map_err(|error| Exit::Usage(format!("{name}: {error}; shorten it with --moves")))?
                .trim_end(),
        )
    }
}
