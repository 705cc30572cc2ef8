//! Writes games as a folder of `.npz` shards.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use plymill_pawnwars::{Game, View};

use crate::npz::{self, Packing, Row};

/// Holds one shard's positions at a time, in compact form.
pub struct Shards {
    folder: PathBuf,
    view: View,
    rows_per_shard: usize,
    rows: Vec<Row>,
    written: usize,
}

/// Whether an export could have written a file of this name.
pub fn is_shard(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    name.starts_with("shard-") && name.ends_with(".npz")
}

impl Shards {
    /// A shard ends with the first game that brings it to `rows_per_shard`.
    pub fn new(folder: PathBuf, view: View, rows_per_shard: usize) -> Self {
        Self { folder, view, rows_per_shard, rows: Vec::new(), written: 0 }
    }

    pub fn add(&mut self, game: &Game) -> io::Result<()> {
        self.rows.extend(Row::all_of(game));
        if self.rows.len() >= self.rows_per_shard { self.write_shard() } else { Ok(()) }
    }

    pub fn finish(mut self) -> io::Result<()> {
        if self.rows.is_empty() { Ok(()) } else { self.write_shard() }
    }

    fn write_shard(&mut self) -> io::Result<()> {
        let shard = npz::encode(&self.rows, self.view, Packing::Compressed)?;
        let path = self.folder.join(format!("shard-{:06}.npz", self.written));
        let mut file = File::create(&path)?;
        file.write_all(&shard)?;
        plymill_disk::sync_file(&file, &path)?;
        self.rows.clear();
        self.written += 1;
        Ok(())
    }
}
