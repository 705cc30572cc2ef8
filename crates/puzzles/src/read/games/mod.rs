//! Reads a PGN file as whole games, in two steps: one cuts it up cheaply, and the other replays a game.

mod cutter;
mod main_line;
mod replay;

use std::fs::File;
use std::io::Read;
use std::path::Path;

use encoding_rs::Encoding;

use super::container::{self, Part, SharedFile};
use super::text::Idle;
use super::{ReadError, Unreadable};
use crate::Rejection;
use cutter::Cutter;
pub use replay::{Game, GameFault, OtherVariant};

/// One game as it was written, or else the news of a fault between games.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct GameText {
    pub file: String,
    /// Where it starts, from 1. It is 0 for a whole file.
    pub line: u64,
    /// Lines end in LF. It is empty if this is no game.
    pub pgn: String,
    /// Why it is no game, or why the text is cut short.
    pub rejection: Option<Rejection>,
}

/// The games of one input. Once it is open nothing fails: a failure to read on is a text with a rejection.
pub struct GameReader {
    name: String,
    encoding: Option<&'static Encoding>,
    cutter: Option<Cutter>,
    /// The files of an archive that are still to come.
    parts: std::vec::IntoIter<Part>,
    idle: Idle,
    /// If it is a plain file.
    file: Option<SharedFile>,
}

impl GameReader {
    /// The path starts from `base`. Games name it as it is given.
    pub fn open_in(base: &Path, path: &Path, encoding: Option<&'static Encoding>) -> Result<Self, ReadError> {
        let (name, whole) = (path.display().to_string(), base.join(path));
        let file =
            SharedFile::new(File::open(&whole).map_err(|error| ReadError::new(name.clone(), error.into()))?);
        let mut parts = container::of_open_file(file.clone(), &whole);
        if whole.is_file() {
            parts = parts.map(|parts| parts.into_iter().map(Part::read_ahead).collect());
        }
        Ok(Self { file: whole.is_file().then_some(file), ..Self::new(name, parts, encoding)? })
    }

    pub fn of_stream(
        name: &str,
        stream: impl Read + Send + 'static,
        encoding: Option<&'static Encoding>,
    ) -> Result<Self, ReadError> {
        Self::new(name.into(), container::of_stream(Box::new(stream)), encoding)
    }

    fn new(
        name: String,
        parts: Result<Vec<Part>, Unreadable>,
        encoding: Option<&'static Encoding>,
    ) -> Result<Self, ReadError> {
        let mut parts = parts.map_err(|cause| ReadError::new(name.clone(), cause))?.into_iter();
        let idle = Idle::default();
        let only = if parts.len() == 1 { parts.next() } else { None };
        let cutter = only.map(|part| Cutter::open(name.clone(), part, encoding, &idle)).transpose()?;
        Ok(Self { name, encoding, cutter, parts, idle, file: None })
    }

    /// How far into its file it has read, in bytes as they are on the disk. `None` for a pipe.
    pub fn bytes_read(&self) -> Option<u64> {
        self.file.as_ref().map(SharedFile::place)
    }
}

impl Iterator for GameReader {
    type Item = GameText;

    fn next(&mut self) -> Option<GameText> {
        loop {
            if let Some(game) = self.cutter.as_mut().and_then(Cutter::next) {
                return Some(game);
            }
            self.cutter = None;
            let part = self.parts.next().filter(|_| !self.idle.is_over())?;
            match Cutter::open(part.name_in(&self.name), part, self.encoding, &self.idle) {
                Ok(cutter) => self.cutter = Some(cutter),
                Err(error) => return Some(error.into_game_text()),
            }
        }
    }
}

/// Of what a line of a game's head has besides tags. A broken tag or a remark does not end the head.
fn starts_moves(text: &str) -> bool {
    text.trim_start().starts_with(|c| !matches!(c, '[' | '%' | ';'))
}
