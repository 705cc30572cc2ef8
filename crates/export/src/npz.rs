//! Makes an `.npz` file of the training arrays, one row per position.

use std::io::{self, BufWriter, Cursor, Write};

use plymill_pawnwars::{Game, Ply, View};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use crate::FORMAT_VERSION;

pub(crate) const MOVE_INDICES: usize = 576;

/// A position in compact form.
pub(crate) struct Row {
    game: u64,
    number: u16,
    /// The game's result, for the mover.
    value: f32,
    ply: Ply,
}

impl Row {
    pub(crate) fn all_of(game: &Game) -> impl Iterator<Item = Self> {
        (0..).zip(game.plies()).map(|(number, ply)| {
            let value =
                game.winner().map_or(0.0, |winner| if winner == ply.position.turn() { 1.0 } else { -1.0 });
            Self { game: game.number(), number, value, ply }
        })
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Packing {
    Compressed,
    Plain,
}

pub(crate) fn encode(rows: &[Row], view: View, packing: Packing) -> io::Result<Vec<u8>> {
    // It is made in memory, as a `ZipWriter` whose file fails prints a message of its own.
    let mut file = Npz { zip: ZipWriter::new(Cursor::default()), rows, packing };
    file.zip.set_comment(format!("plymill-npz {FORMAT_VERSION}"))?;
    file.array("planes", "|u1", "10, 8, 8", |row| {
        let planes = row.ply.position.planes(view);
        std::array::from_fn::<u8, 640, _>(|cell| (planes[cell / 64] >> (cell % 64) & 1) as u8)
    })?;
    file.array("policy", "<f4", "576", |row| {
        by_index::<_, { 4 * MOVE_INDICES }>(row, view, f32::to_le_bytes)
    })?;
    file.array("legal", "|b1", "576", |row| by_index::<_, MOVE_INDICES>(row, view, |_| [1]))?;
    file.array("value", "<f4", "", |row| row.value.to_le_bytes())?;
    file.array("search_value", "<f4", "", |row| row.ply.search_value.to_le_bytes())?;
    file.array("game", "<u8", "", |row| row.game.to_le_bytes())?;
    file.array("ply", "<u2", "", |row| row.number.to_le_bytes())?;
    file.array("white_to_move", "|b1", "", |row| [u8::from(row.ply.position.turn().is_white())])?;
    Ok(file.zip.finish()?.into_inner())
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

struct Npz<'a> {
    zip: ZipWriter<Cursor<Vec<u8>>>,
    rows: &'a [Row],
    packing: Packing,
}

impl Npz<'_> {
    /// `row_shape` is the array's shape without its first dimension.
    fn array<const N: usize>(
        &mut self,
        name: &str,
        dtype: &str,
        row_shape: &str,
        bytes: impl Fn(&Row) -> [u8; N],
    ) -> io::Result<()> {
        let (method, level) = match self.packing {
            // The arrays are mostly zeros, so quick compression is nearly as good as the best.
            Packing::Compressed => (CompressionMethod::Deflated, Some(2)),
            Packing::Plain => (CompressionMethod::Stored, None),
        };
        let options = SimpleFileOptions::default().compression_method(method).compression_level(level);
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
