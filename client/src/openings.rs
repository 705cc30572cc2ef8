//! The positions that the games of a run start from, in turn.

use std::collections::HashSet;
use std::path::Path;

use plymill_job_games::MOST_OPENINGS;
use plymill_net::content_hash;
use plymill_pawnwars::{FenError, Position, Settings};

use crate::{Error, InputError, RunFolder, text_file};

/// How often a random start is drawn again, before the different ones are taken to have run out.
const MOST_DRAWS: u64 = 200;

/// Never empty.
#[derive(Clone)]
pub struct Openings(Vec<Position>);

impl Default for Openings {
    fn default() -> Self {
        Self(vec![Position::default()])
    }
}

impl Openings {
    pub fn of_fen(fen: &str) -> Result<Self, FenError> {
        let position = Position::parse_opening(fen.trim())?;
        Ok(Self(vec![position]))
    }

    /// One FEN or EPD record to a line.
    pub fn read(path: &Path) -> Result<Self, InputError> {
        let mut positions = Vec::new();
        for (number, line) in (1..).zip(text_file::read(path)?.lines()) {
            let Some(fen) = fen_in(line) else { continue };
            if positions.len() == MOST_OPENINGS {
                return Err(InputError::of_line(
                    path,
                    number,
                    format_args!("a run has at most {MOST_OPENINGS} openings"),
                ));
            }
            positions.push(
                Position::parse_opening(&fen).map_err(|error| InputError::of_line(path, number, error))?,
            );
        }
        if positions.is_empty() {
            return Err(InputError::of_file(path, "it holds no position"));
        }
        Ok(Self(positions))
    }

    /// `count` starts, made from these openings in turn as `settings` say, and different as far as possible.
    /// A larger count only adds to them.
    pub(crate) fn draw(&self, settings: &Settings, count: u64) -> Self {
        let mut seen = HashSet::new();
        let mut starts = Vec::new();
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

    pub(crate) fn positions(&self) -> &[Position] {
        &self.0
    }

    pub(crate) fn count_different(&self) -> u64 {
        self.0.iter().collect::<HashSet<_>>().len() as u64
    }

    /// Keeps a copy, so that a run does not depend on a file that may move or change.
    pub fn keep_in(&self, folder: &RunFolder) -> Result<(), Error> {
        folder.write(&format!("{}.fen", self.hash()), self.text().as_bytes())
    }

    pub fn kept_in(folder: &RunFolder, hash: &str) -> Result<Self, InputError> {
        let path = folder.file(&format!("{hash}.fen"));
        Some(Self::read(&path)?)
            .filter(|openings| openings.hash() == hash)
            .ok_or_else(|| InputError::altered(&path))
    }

    fn text(&self) -> String {
        self.0.iter().map(|position| format!("{position}\n")).collect()
    }

    /// It depends on the positions, and not on how their file was written.
    pub fn hash(&self) -> String {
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
