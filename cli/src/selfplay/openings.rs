//! The positions that the games of a run start from, in turn.

use std::path::Path;

use plymill_net::content_hash;
use plymill_pawnwars::Position;
use plymill_proto::MOST_OPENINGS;

use crate::exit::Exit;
use crate::text_file;

/// Never empty.
pub(crate) struct Openings(Vec<Position>);

impl Default for Openings {
    fn default() -> Self {
        Self(vec![Position::default()])
    }
}

impl Openings {
    pub(crate) fn of_fen(fen: &str) -> Result<Self, Exit> {
        let position =
            Position::parse_opening(fen.trim()).map_err(|error| Exit::Usage(format!("--fen: {error}")))?;
        Ok(Self(vec![position]))
    }

    /// One FEN or EPD record to a line.
    pub(crate) fn read(path: &Path) -> Result<Self, Exit> {
        let mut positions = Vec::new();
        for (number, line) in (1..).zip(text_file::read(path)?.lines()) {
            let Some(fen) = fen_in(line) else { continue };
            if positions.len() == MOST_OPENINGS {
                return Err(text_file::refuse_line(
                    path,
                    number,
                    format_args!("a run has at most {MOST_OPENINGS} openings"),
                ));
            }
            positions.push(
                Position::parse_opening(&fen).map_err(|error| text_file::refuse_line(path, number, error))?,
            );
        }
        if positions.is_empty() {
            return Err(Exit::of_file(path, "it holds no position"));
        }
        Ok(Self(positions))
    }

    pub(super) fn fens(&self) -> impl ExactSizeIterator<Item = String> {
        self.0.iter().map(Position::to_string)
    }

    pub(super) fn text(&self) -> String {
        self.fens().map(|fen| fen + "\n").collect()
    }

    /// It depends on the positions, and not on how their file was written.
    pub(crate) fn hash(&self) -> String {
        content_hash(self.text().as_bytes())
    }
}

/// A line without its comment, or the operations of an EPD record, which start with a letter.
fn fen_in(line: &str) -> Option<String> {
    let mut words = line.split(['#', ';']).next()?.split_whitespace();
    let mut fields: Vec<&str> = words.by_ref().take(4).collect();
    fields.extend(words.take_while(|word| !word.starts_with(char::is_alphabetic)));
    (!fields.is_empty()).then(|| fields.join(" "))
}
