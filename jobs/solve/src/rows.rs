//! Puts a stream of batches back together as rows with their trees.

use plymill_proto::v1;
use plymill_puzzles::Row;
use plymill_rows::Blobs;
use plymill_tree::Tree;

use crate::wire::{self, Malformed};

#[derive(Default)]
pub struct RowDecoder {
    trees: Blobs,
}

impl RowDecoder {
    pub fn take(
        &mut self,
        batch: v1::RowBatch,
    ) -> impl Iterator<Item = Result<(Row, Option<Tree>), Malformed>> {
        self.trees.add(batch.trees);
        batch.rows.into_iter().map(|row| {
            let tree = self.trees.take(row.index).as_deref().map(wire::tree_in).transpose()?;
            Ok((plymill_rows::decode_row(row), tree))
        })
    }
}
