//! Writes games as a folder of `.npz` shards, one row per position.

use std::fs::File;
use std::io::{self, BufWriter, Cursor, Write};
use std::path::{Path, PathBuf};

use plymill_pawnwars::{Game, Ply, View};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use crate::FORMAT_VERSION;

pub(crate) const MOVE_INDICES: usize = 576;

/// Holds one shard's positions at a time, in compact form.
pub struct Shards {
    folder: PathBuf,
    view: View,
    rows_per_shard: usize,
    rows: Vec<Row>,
    written: usize,
}

struct Row {
    game: u64,
    number: u16,
    /// The game's result, for the mover.
    value: f32,
    ply: Ply,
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
        self.rows.extend((0..).zip(game.plies()).map(|(number, ply)| {
            let value =
                game.winner().map_or(0.0, |winner| if winner == ply.position.turn() { 1.0 } else { -1.0 });
            Row { game: game.number(), number, value, ply }
        }));
        if self.rows.len() >= self.rows_per_shard { self.write_shard() } else { Ok(()) }
    }

    pub fn finish(mut self) -> io::Result<()> {
        if self.rows.is_empty() { Ok(()) } else { self.write_shard() }
    }

    fn write_shard(&mut self) -> io::Result<()> {
        // It is made in memory, as a `ZipWriter` whose file fails prints a message of its own.
        let mut shard = Shard { zip: ZipWriter::new(Cursor::default()), rows: &self.rows };
        let view = self.view;
        shard.zip.set_comment(format!("plymill-npz {FORMAT_VERSION}"))?;
        shard.array("planes", "|u1", "10, 8, 8", |row| {
            let planes = row.ply.position.planes(view);
            std::array::from_fn::<u8, 640, _>(|cell| (planes[cell / 64] >> (cell % 64) & 1) as u8)
        })?;
        shard.array("policy", "<f4", "576", |row| {
            by_index::<_, { 4 * MOVE_INDICES }>(row, view, f32::to_le_bytes)
        })?;
        shard.array("legal", "|b1", "576", |row| by_index::<_, MOVE_INDICES>(row, view, |_| [1]))?;
        shard.array("value", "<f4", "", |row| row.value.to_le_bytes())?;
        shard.array("search_value", "<f4", "", |row| row.ply.search_value.to_le_bytes())?;
        shard.array("game", "<u8", "", |row| row.game.to_le_bytes())?;
        shard.array("ply", "<u2", "", |row| row.number.to_le_bytes())?;
        shard.array("white_to_move", "|b1", "", |row| [u8::from(row.ply.position.turn().is_white())])?;
        let path = self.folder.join(format!("shard-{:06}.npz", self.written));
        let mut file = File::create(&path)?;
        file.write_all(shard.zip.finish()?.get_ref())?;
        plymill_disk::sync_file(&file, &path)?;
        self.rows.clear();
        self.written += 1;
        Ok(())
    }
}

/// A cell for each move index, filled for the legal moves from their weights and zero elsewhere.
fn by_index<const CELL: usize, const ROW: usize>(
    row: &Row,
    view: View,
    cell: impl Fn(f32) -> [u8; CELL],
) -> [u8; ROW] {
    let mut cells = [0; ROW];
    for &(candidate, weight) in &row.ply.policy {
        cells.as_chunks_mut().0[usize::from(row.ply.position.move_index(candidate, view))] = cell(weight);
    }
    cells
}

struct Shard<'a> {
    zip: ZipWriter<Cursor<Vec<u8>>>,
    rows: &'a [Row],
}

impl Shard<'_> {
    /// `row_shape` is the array's shape without its first dimension.
    fn array<const N: usize>(
        &mut self,
        name: &str,
        dtype: &str,
        row_shape: &str,
        bytes: impl Fn(&Row) -> [u8; N],
    ) -> io::Result<()> {
        // The arrays are mostly zeros, so quick compression is nearly as good as the best.
        let options = SimpleFileOptions::default()
            .compression_method(CompressionMethod::Deflated)
            .compression_level(Some(2));
        self.zip.start_file(format!("{name}.npy"), options)?;
        let mut out = BufWriter::with_capacity(1 << 16, &mut self.zip);
        let header = format!(
            "{{'descr': '{dtype}', 'fortran_order': False, 'shape': ({}, {row_shape})}}",
            self.rows.len()
        );
        // Format 1.0, with a header of 118 bytes, so that the data starts at a multiple of 64.
        out.write_all(b"\x93NUMPY\x01\x00\x76\x00")?;
        writeln!(out, "{header:117}")?;
        self.rows.iter().try_for_each(|row| out.write_all(&bytes(row)))?;
        out.into_inner().map(drop).map_err(io::IntoInnerError::into_error)
    }
}
