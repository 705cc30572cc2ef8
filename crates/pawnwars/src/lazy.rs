//! Evaluates for a search with a network of one hidden layer, and computes no policy before it is needed.
//!
//! Most nodes of a small search are never left, and the policy is most of such a network's work.

use std::hash::BuildHasher;

use plymill_net::{Evaluation, Flat, Layers};
use rustc_hash::FxBuildHasher;

use crate::{Position, View};

/// The newest positions are kept, which in a usual search are its own and those of the move before.
/// More would crowd the weights out of the processor's cache.
const SLOTS: usize = 128;
const HASHES: usize = 1024;

/// All that a network sees of a position.
type Key = (u64, u64, [u8; 3]);

#[derive(Clone, Default)]
struct Entry {
    key: Key,
    /// It has no moves until its policy is asked for.
    evaluation: Evaluation,
}

pub(crate) struct LazyEvaluator<'a> {
    network: &'a Flat,
    layers: Layers,
    entries: Box<[Entry; SLOTS]>,
    /// The slot of the newest position with each hash.
    slots: [u8; HASHES],
    newest: usize,
    /// The root of this search, and that of the last.
    roots: [usize; 2],
}

#[inline(always)]
fn key(position: &Position) -> Key {
    (position.pawns, position.enemy_pawns, [position.king, position.enemy_king, position.en_passant])
}

#[inline(always)]
fn hash((pawns, enemy_pawns, [king, enemy_king, _]): Key) -> usize {
    FxBuildHasher.hash_one((pawns | u64::from(king), enemy_pawns | u64::from(enemy_king))) as usize % HASHES
}

impl<'a> LazyEvaluator<'a> {
    pub(crate) fn new(network: &'a Flat) -> Self {
        let entries = Box::new(std::array::from_fn(|_| Entry::default()));
        Self { network, layers: network.layers(SLOTS), entries, slots: [0; HASHES], newest: 0, roots: [0; 2] }
    }

    /// The same side moves in the `grandparent`, so few of its inputs differ. A child of the root has none.
    #[inline(always)]
    pub(crate) fn value(&mut self, position: &Position, grandparent: Option<&Position>) -> f32 {
        let near = grandparent.map_or(self.roots[1], |grandparent| self.slots[hash(key(grandparent))].into());
        let slot = self.slot(position, near);
        self.entries[slot].evaluation.value
    }

    /// Without the planes.
    #[inline(always)]
    pub(crate) fn evaluation(&mut self, position: &Position) -> &Evaluation {
        let slot = self.slot(position, self.newest);
        let Evaluation { moves, logits, .. } = &mut self.entries[slot].evaluation;
        if moves.is_empty() {
            position.for_each_move(|index| moves.push(index.0));
            self.network.logits(&mut self.layers, slot, moves, logits);
        }
        &self.entries[slot].evaluation
    }

    pub(crate) fn root(&mut self, position: &Position) -> &Evaluation {
        self.roots = [self.slot(position, self.roots[1]), self.roots[0]];
        self.evaluation(position)
    }

    /// Evaluates the position unless it is known.
    #[inline(always)]
    fn slot(&mut self, position: &Position, near: usize) -> usize {
        let key = key(position);
        let known = usize::from(self.slots[hash(key)]) % SLOTS;
        if self.entries[known].key == key {
            return known;
        }
        let slot = (self.newest + 1) % SLOTS;
        let entry = &mut self.entries[slot];
        entry.key = key;
        entry.evaluation.moves.clear();
        entry.evaluation.value =
            self.network.value(&mut self.layers, slot, &[near, self.newest], &position.planes(View::Mover));
        self.slots[hash(key)] = slot as u8;
        self.newest = slot;
        slot
    }
}
