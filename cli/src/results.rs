//! Puts a stream of batches back together as rows with their trees.

use std::collections::BTreeMap;
use std::io;

use plymill_proto::v1;
use plymill_puzzles::Row;
use plymill_tree::Tree;
use prost::Message;

#[derive(Default)]
pub(crate) struct Results {
    /// The encoded trees of rows that are still to come.
    trees: BTreeMap<u64, Vec<u8>>,
}

impl Results {
    pub(crate) fn take(
        &mut self,
        batch: v1::RowBatch,
    ) -> impl Iterator<Item = io::Result<(Row, Option<Tree>)>> {
        for piece in batch.trees {
            let tree = self.trees.entry(piece.index).or_default();
            // A stream that broke starts the tree again.
            tree.truncate(piece.offset as usize);
            tree.extend(piece.bytes);
        }
        batch.rows.into_iter().map(|row| {
            let decode =
                |bytes: Vec<u8>| Tree::try_from(v1::Tree::decode(&*bytes)?).map_err(io::Error::other);
            let tree = self.trees.remove(&row.index).map(decode).transpose()?;
            Ok((row.into(), tree))
        })
    }
}
