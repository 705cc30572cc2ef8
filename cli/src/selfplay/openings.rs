//! The positions that the games of a run start from, in turn.

use std::collections::HashSet;
use std::path::Path;

use plymill_net::content_hash;
use plymill_pawnwars::{Position, Settings};
use plymill_proto::MOST_OPENINGS;

use crate::exit::Exit;
use crate::text_file;

/// How often a random start is drawn again, before the different ones are taken to have run out.
const MOST_DRAWS: u64 = 200;

/// Never empty.
pub(crate) struct Openings(Vec<Position>);

impl Default for Openings {
    fn default() -> Self {
        Self(vec![Position::default()])
    }
}

impl Openings {
    pub(crate) fn of_fen(fen: &str) -> Result<Self, Exit> {
        let position = Position::parse_opening(fen.trim()).map_err(Exit::of_fen)?;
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

    /// `count` starts, made from these openings in turn as `settings` say, and different as far as possible.
    /// A larger count only adds to them.
    pub(crate) fn draw(&self, settings: &Settings, count: u64) -> Self {
        let (mut seen, mut starts) = (HashSet::new(), Vec::new());
        for (number, opening) in (0..count.max(1)).zip(self.0.iter().cycle()) {
            let draw = |attempt| settings.start_of(number * MOST_DRAWS + attempt, opening);
            let attempts = if settings.starts.random_plies[1] == 0 { 0 } else { MOST_DRAWS };
            let fresh = (0..attempts).map(draw).find(|start| seen.insert((start.board(), start.turn())));
            if fresh.is_none() {
                seen.clear();
            }
            starts.push(fresh.unwrap_or_else(|| draw(0)));
        }
        Self(starts)
    }

    pub(crate) fn count(&self) -> u64 {
        self.0.len() as u64
    }

    pub(crate) fn count_different(&self) -> u64 {
        self.0.iter().collect::<HashSet<_>>().len() as u64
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
