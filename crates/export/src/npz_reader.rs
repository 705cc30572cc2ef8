//! Reads shards back, in either view, as plies to learn from.

use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::Path;

use npyz::{NpyHeader, Order};
use plymill_pawnwars::{Ply, Position, View};
use zip::ZipArchive;

use crate::npz::MOVE_INDICES;

/// Thirty times what an export writes. In memory a row takes about 400 bytes.
const MOST_ROWS: u64 = 2_000_000;

#[derive(Debug, thiserror::Error)]
pub enum ShardError {
    #[error(transparent)]
    Unreadable(#[from] io::Error),
    #[error("not an npz file: {0}")]
    NotZip(#[from] zip::result::ZipError),
    #[error("it has no array `{0}`")]
    Missing(&'static str),
    #[error("array `{0}`: {1}")]
    Damaged(&'static str, io::Error),
    #[error("array `{name}` must be {expected} in C order, not {found}")]
    Layout { name: &'static str, expected: String, found: String },
    #[error("it has more than {MOST_ROWS} rows")]
    TooLarge,
    #[error("row {0}: its planes and legal moves are not those of an unfinished game of Pawn Wars")]
    Position(usize),
    #[error("row {0}: a value is not from -1 to 1, or the policy has no weight or a negative one")]
    Target(usize),
}

/// Rows that follow each other in one game. In an export, that is the whole game.
pub struct Stretch {
    /// The move played is taken to be the policy's heaviest where no next row shows it.
    pub plies: Vec<Ply>,
    /// The result.
    pub for_white: f32,
}

pub struct ShardReader {
    archive: ZipArchive<BufReader<File>>,
    /// Known once an array has been read.
    rows: Option<u64>,
}

impl ShardReader {
    pub fn open(path: &Path) -> Result<Self, ShardError> {
        Ok(Self { archive: ZipArchive::new(BufReader::new(File::open(path)?))?, rows: None })
    }

    /// How many rows each stretch has. It reads only two small arrays.
    pub fn lengths(&mut self) -> Result<Vec<usize>, ShardError> {
        let games = self.array("game", "<u8", &[], |_, row| Ok(u64::from_le_bytes(*row)))?;
        let places = self.array("ply", "<u2", &[], |at, row| Ok((games[at], u16::from_le_bytes(*row))))?;
        let stretches = places.chunk_by(|one, next| *next == (one.0, one.1.wrapping_add(1)));
        Ok(stretches.map(<[_]>::len).collect())
    }

    pub fn stretches(&mut self) -> Result<Vec<Stretch>, ShardError> {
        let lengths = self.lengths()?;
        let value = |at, row: &[u8; 4]| {
            Some(f32::from_le_bytes(*row)).filter(|value| value.abs() <= 1.0).ok_or(ShardError::Target(at))
        };
        let (results, estimates) =
            (self.array("value", "<f4", &[], value)?, self.array("search_value", "<f4", &[], value)?);
        let positions = self.positions()?;
        let plies = self.array("policy", "<f4", &[576], |at, row: &[u8; 4 * MOVE_INDICES]| {
            let (position, view) = positions[at];
            let weight =
                |legal| f32::from_le_bytes(row.as_chunks().0[usize::from(position.move_index(legal, view))]);
            let weights = position.moves().into_iter().map(|legal| (legal, weight(legal)));
            let total: f32 = weights.clone().map(|(_, weight)| weight).sum();
            let next = positions.get(at + 1).map(|(next, _)| next.board());
            let leads_on = |legal| Some(position.play(legal).board()) == next;
            let played = weights.clone().max_by_key(|&(legal, weight)| (leads_on(legal), weight.to_bits()));
            let is_sound = total.is_normal() && weights.clone().all(|(_, weight)| weight >= 0.0);
            let (played, _) = played.filter(|_| is_sound).ok_or(ShardError::Target(at))?;
            let policy = weights.map(|(legal, weight)| (legal, weight / total)).collect();
            Ok(Ply { position, played, policy, search_value: estimates[at] })
        })?;
        let mut rows = plies.into_iter().zip(results);
        let stretch = |length| {
            let (plies, results): (Vec<Ply>, Vec<f32>) = rows.by_ref().take(length).unzip();
            Stretch { for_white: plies[0].position.turn().fold_wb(results[0], -results[0]), plies }
        };
        Ok(lengths.into_iter().map(stretch).collect())
    }

    fn positions(&mut self) -> Result<Vec<(Position, View)>, ShardError> {
        let is_white = self.array("white_to_move", "|b1", &[], |_, &[cell]| Ok(cell != 0))?;
        let planes = self.array("planes", "|u1", &[10, 8, 8], |_, row: &[u8; 640]| {
            let bits =
                |cells: &[u8; 64]| cells.iter().rev().fold(0, |bits, &cell| bits << 1 | u64::from(cell != 0));
            Ok(std::array::from_fn(|plane| bits(&row.as_chunks().0[plane])))
        })?;
        self.array("legal", "|b1", &[576], |at, row: &[u8; MOVE_INDICES]| {
            let legal =
                Vec::from_iter((0..).zip(row).filter(|(_, cell)| **cell != 0).map(|(index, _)| index));
            Position::of_planes(&planes[at], &legal, is_white[at]).ok_or(ShardError::Position(at))
        })
    }

    /// `read` is given each row's number, from 0, and its bytes. Every array has the same number of rows.
    fn array<const BYTES: usize, T>(
        &mut self,
        name: &'static str,
        dtype: &str,
        row_shape: &[u64],
        mut read: impl FnMut(usize, &[u8; BYTES]) -> Result<T, ShardError>,
    ) -> Result<Vec<T>, ShardError> {
        let place = self.archive.index_for_name(&format!("{name}.npy")).ok_or(ShardError::Missing(name))?;
        let mut array = BufReader::new(self.archive.by_index(place)?);
        let damaged = |error| ShardError::Damaged(name, error);
        let header = NpyHeader::from_reader(&mut array).map_err(damaged)?;
        let rows = *self.rows.get_or_insert(header.shape().first().copied().unwrap_or(0));
        let expected = format!("'{dtype}' {:?}", [&[rows], row_shape].concat());
        let found = format!("{} {:?}", header.dtype().descr(), header.shape());
        if found != expected || header.order() != Order::C {
            return Err(ShardError::Layout { name, expected, found });
        } else if rows > MOST_ROWS {
            return Err(ShardError::TooLarge);
        }
        let mut row = [0; BYTES];
        let all = (0..rows as usize)
            .map(|at| array.read_exact(&mut row).map_err(damaged).and_then(|()| read(at, &row)));
        let all = all.collect();
        // The checksum is compared only at the end.
        array.read(&mut [0]).map_err(damaged).and(all)
    }
}

#[cfg(test)]
mod tests {
    use plymill_pawnwars::{Game, SelfPlay, Settings};

    use super::*;
    use crate::Shards;

    #[test]
    fn an_export_reads_back_in_either_view_and_a_damaged_one_does_not_panic() {
        let mut games = Vec::new();
        let (settings, numbers) =
            (Settings::preset("recipe").unwrap(), (1..=40).map(|number| (number, Position::default())));
        let keep = |_, record: Vec<u8>| games.push(Game::decode(&record).unwrap());
        SelfPlay::default().play(&settings, None, numbers, |_| true, keep).unwrap();
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("shard-000000.npz");
        let read = || ShardReader::open(&path)?.stretches();
        for view in [View::Mover, View::Absolute] {
            let mut shards = Shards::new(folder.path().into(), view, usize::MAX);
            games.iter().try_for_each(|game| shards.add(game)).and_then(|()| shards.finish()).unwrap();
            let stretches = read().unwrap();
            assert_eq!(stretches.len(), games.len());
            for (Stretch { plies, for_white }, game) in stretches.iter().zip(&games) {
                assert_eq!(*for_white, game.winner().map_or(0.0, |winner| winner.fold_wb(1.0, -1.0)));
                for (at, (found, ply)) in plies.iter().zip(game.plies()).enumerate() {
                    assert_eq!(
                        (found.position.moves(), found.position.board()),
                        (ply.position.moves(), ply.position.board())
                    );
                    assert!(found.played == ply.played || at + 1 == game.ply_count());
                    assert!(
                        found
                            .policy
                            .iter()
                            .zip(&ply.policy)
                            .all(|(one, other)| (one.1 - other.1).abs() < 1e-6)
                    );
                }
            }
        }
        let sound = std::fs::read(&path).unwrap();
        let refused = (0..sound.len()).step_by(sound.len() / 20).filter(|&at| {
            let mut damaged = sound.clone();
            damaged[at] ^= 0x10;
            std::fs::write(&path, damaged).unwrap();
            read().is_err()
        });
        assert!(refused.count() >= 18);
    }
}
