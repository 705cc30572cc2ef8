//! Writes Pawn Wars games as PGN, JSON Lines, NumPy shards and GIF, or as batches for a trainer, and reads shards back.

mod batcher;
mod gif;
mod npz;
mod npz_reader;
mod shards;
mod text;

use plymill_pawnwars::{Game, Ply};

pub use crate::batcher::Batcher;
pub use crate::gif::write_gif;
pub use crate::npz_reader::{ShardError, ShardReader, Stretch};
pub use crate::shards::{Shards, is_shard};
pub use crate::text::{Players, write_jsonl, write_pgn};

/// Of the JSON Lines and the shards.
const FORMAT_VERSION: u8 = 1;

/// As PGN writes it.
pub fn result(game: &Game) -> &'static str {
    game.winner().map_or("1/2-1/2", |winner| winner.fold_wb("1-0", "0-1"))
}

/// Such as `12.` or `12...`.
fn move_number(ply: &Ply) -> String {
    format!("{}{}", ply.position.fullmoves(), ply.position.turn().fold_wb(".", "..."))
}
