//! Where exported games go. The output takes its name only when it is complete.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use clap::ValueEnum;
use plymill_client::draft::{DRAFT_PREFIX, Draft};
use plymill_disk::{at_path, explain};
use plymill_export::{Players, Shards, is_shard, write_gif, write_jsonl, write_pgn};
use plymill_pawnwars::{Game, View};
use tempfile::TempDir;

use crate::exit::Exit;
use crate::sink::{Sink, open_sink};

const ROWS_PER_SHARD: usize = 1 << 16;

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub(crate) enum Format {
    /// For any chess program
    Pgn,
    /// A folder of NumPy shards, one row for each position
    Npz,
    /// One game to a line, with the search's values and policies
    Jsonl,
    /// One game, animated
    Gif,
}

impl Format {
    pub(crate) fn of_extension(path: &Path) -> Option<Self> {
        Self::from_str(path.extension()?.to_str()?, true).ok()
    }
}

type WriteGame = fn(&Game, &Players, &mut Sink) -> io::Result<()>;

pub(crate) enum Exporter {
    File { write: WriteGame, sink: Sink, draft: Option<Draft> },
    Folder { shards: Shards, draft: FolderDraft },
}

impl Exporter {
    pub(crate) fn open(format: Format, path: &Path, view: View) -> Result<Self, Exit> {
        let write: WriteGame = match format {
            Format::Pgn => |game, players, sink| write_pgn(game, players, sink),
            Format::Jsonl => |game, players, sink| write_jsonl(game, players, sink),
            Format::Gif => |game, _, sink| write_gif(game, sink),
            Format::Npz => {
                let draft =
                    FolderDraft::create(path).map_err(|error| Exit::of_file(path, explain(&error)))?;
                return Ok(Self::Folder {
                    shards: Shards::new(draft.new_folder(), view, ROWS_PER_SHARD),
                    draft,
                });
            }
        };
        let (sink, draft) = open_sink(path)?;
        Ok(Self::File { write, sink, draft })
    }

    pub(crate) fn add(&mut self, game: &Game, players: &Players) -> io::Result<()> {
        match self {
            Self::File { write, sink, .. } => write(game, players, sink),
            Self::Folder { shards, draft } => shards.add(game).map_err(|error| at_path(&draft.target, error)),
        }
    }

    pub(crate) fn finish(self) -> io::Result<()> {
        match self {
            Self::File { mut sink, draft, .. } => {
                sink.flush().and_then(|()| draft.map_or(Ok(()), Draft::publish))
            }
            Self::Folder { shards, draft } => {
                shards.finish().and_then(|()| draft.publish()).map_err(|error| at_path(&draft.target, error))
            }
        }
    }
}

/// A folder of shards under a temporary name, which is removed unless it is published.
pub(crate) struct FolderDraft {
    /// Holds the new folder, and at the end the one that it replaces.
    scratch: TempDir,
    target: PathBuf,
}

impl FolderDraft {
    fn create(path: &Path) -> io::Result<Self> {
        if path == Path::new("-") {
            return Err(io::Error::other("shards go to a folder, not to standard output"));
        }
        let target = path.canonicalize().or_else(|_| std::path::absolute(path))?;
        holds_only_shards(&target)?;
        let parent = target.parent().ok_or(io::ErrorKind::InvalidFilename)?;
        fs::metadata(parent)?;
        let draft = Self { scratch: TempDir::with_prefix_in(DRAFT_PREFIX, parent)?, target };
        fs::create_dir(draft.new_folder()).map(|()| draft)
    }

    fn new_folder(&self) -> PathBuf {
        self.scratch.path().join("new")
    }

    fn publish(&self) -> io::Result<()> {
        if self.target.exists() {
            // Something may have been put there during a long export.
            holds_only_shards(&self.target)?;
            fs::rename(&self.target, self.scratch.path().join("old"))?;
        }
        fs::rename(self.new_folder(), &self.target)
    }
}

fn holds_only_shards(folder: &Path) -> io::Result<()> {
    if !folder.exists() {
        return Ok(());
    }
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        if !is_shard(&entry.path()) || entry.file_type()?.is_dir() {
            let name = entry.file_name();
            return Err(io::Error::other(format!(
                "it holds {name:?}, and only a folder of nothing but shards is replaced"
            )));
        }
    }
    Ok(())
}
