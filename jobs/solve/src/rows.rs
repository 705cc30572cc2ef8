//! Puts a stream of batches back together as rows with their trees.

use std::collections::BTreeMap;

use plymill_proto::v1;
use plymill_puzzles::Row;
use plymill_tree::Tree;

use crate::wire::{self, Malformed};

#[derive(Default)]
pub struct RowDecoder {
    /// The encoded trees of rows that are still to come.
    trees: BTreeMap<u64, Vec<u8>>,
}

impl RowDecoder {
    pub fn take(
        &mut self,
        batch: v1::RowBatch,
    ) -> impl Iterator<Item = Result<(Row, Option<Tree>), Malformed>> {
        for piece in batch.trees {
            let tree = self.trees.entry(piece.index).or_default();
            // A stream that broke starts the tree again.
            tree.truncate(piece.offset as usize);
            tree.extend(piece.bytes);
        }
        batch.rows.into_iter().map(|row| {
            let tree = self.trees.remove(&row.index).as_deref().map(wire::tree_in).transpose()?;
            Ok((plymill_rows::decode_row(row), tree))
        })
    }
}
