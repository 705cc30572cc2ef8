//! Cuts games into batches of positions for a trainer, each an `.npz` file in memory.

use std::io;

use fastrand::Rng;
use plymill_pawnwars::{Game, View};

use crate::npz::{self, Packing, Row};

/// A shuffled batch is drawn from so many positions, which are those of several thousand games.
const SHUFFLE_POOL: usize = 1 << 18;

/// Only the last batch may be smaller than the others.
pub struct Batcher<F> {
    view: View,
    size: usize,
    shuffler: Option<Rng>,
    pool: Vec<Row>,
    take: F,
}

impl<F: FnMut(Vec<u8>) -> io::Result<()>> Batcher<F> {
    /// With a seed, the positions are shuffled.
    pub fn new(view: View, size: usize, seed: Option<u64>, take: F) -> Self {
        Self { view, size, shuffler: seed.map(Rng::with_seed), pool: Vec::new(), take }
    }

    pub fn add(&mut self, game: &Game) -> io::Result<()> {
        self.pool.extend(Row::all_of(game));
        self.give_while_at_least(if self.shuffler.is_some() {
            SHUFFLE_POOL.max(self.size)
        } else {
            self.size
        })
    }

    pub fn finish(mut self) -> io::Result<()> {
        self.give_while_at_least(1)
    }

    fn give_while_at_least(&mut self, least: usize) -> io::Result<()> {
        let Self { view, size, shuffler, pool, take } = self;
        while pool.len() >= least {
            let size = pool.len().min(*size);
            let batch: Vec<Row> = match shuffler {
                Some(rng) => (0..size).map(|_| pool.swap_remove(rng.usize(..pool.len()))).collect(),
                None => pool.drain(..size).collect(),
            };
            take(npz::encode(&batch, *view, Packing::Plain)?)?;
        }
        Ok(())
    }
}
