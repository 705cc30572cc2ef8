//! A folder of exported shards, as games to learn from.

use std::cell::RefCell;
use std::fs;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use plymill_export::{ShardReader, Stretch};
use plymill_proto::v1::SelfPlaySummary;
use plymill_train::Sample;

use crate::InputError;

pub struct ShardFolder {
    /// In the order of their names, each with its number of games.
    shards: Vec<(PathBuf, u64)>,
    /// Several generations may come from one shard.
    last_read: RefCell<Option<(usize, Vec<Stretch>)>>,
}

impl ShardFolder {
    /// `None` if the path is no folder with `.npz` files.
    pub fn open(path: &Path) -> Result<Option<Self>, InputError> {
        let files = fs::read_dir(path).into_iter().flatten().flatten().map(|entry| entry.path());
        let is_shard = |file: &PathBuf| {
            // macOS leaves a hidden file beside each one that it copies to another file system.
            let is_hidden = file.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
            !is_hidden && file.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("npz"))
        };
        let mut files = Vec::from_iter(files.filter(is_shard));
        files.sort();
        let with_games = |file: PathBuf| match ShardReader::open(&file).and_then(|mut shard| shard.lengths())
        {
            Ok(lengths) => Ok((file, lengths.len() as u64)),
            Err(error) => Err(InputError::of_file(&file, error)),
        };
        let shards: Vec<_> = files.into_iter().map(with_games).collect::<Result<_, _>>()?;
        Ok((!shards.is_empty()).then(|| Self { shards, last_read: RefCell::default() }))
    }

    pub(super) fn games(&self) -> impl Iterator<Item = u64> {
        self.shards.iter().map(|(_, games)| *games)
    }

    /// A shard's games count from 1. Also adds them to `sums`.
    pub(super) fn read(
        &self,
        shard: usize,
        games: RangeInclusive<u64>,
        lambda: f32,
        sums: &mut SelfPlaySummary,
    ) -> Result<Vec<Sample>, InputError> {
        let path = &self.shards[shard].0;
        let stretches = match self.last_read.take().filter(|(last, _)| *last == shard) {
            Some((_, stretches)) => stretches,
            None => ShardReader::open(path)
                .and_then(|mut shard| shard.stretches())
                .map_err(|error| InputError::of_file(path, error))?,
        };
        let mut samples = Vec::new();
        for (_, Stretch { plies, for_white }) in
            (1..).zip(&stretches).filter(|(number, _)| games.contains(number))
        {
            Sample::extend_from_plies(&mut samples, plies.iter().cloned(), *for_white, lambda);
            *match for_white.round() {
                1.0 => &mut sums.white_wins,
                -1.0 => &mut sums.black_wins,
                _ => &mut sums.draws,
            } += 1;
            sums.plies += plies.len() as u64;
            sums.king_moves += plies.iter().filter(|ply| ply.played.is_by_king()).count() as u64;
        }
        self.last_read.replace(Some((shard, stretches)));
        Ok(samples)
    }
}
