//! Reading what a job has stored.

use std::error::Error;
use std::ops::{Range, RangeInclusive};

/// What a job keeps about each of its items.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Table {
    Inputs,
    /// Of unfinished items only.
    Progress,
    Results,
    /// What is too large to be read with a result, such as its tree.
    Blobs,
}

#[derive(Debug, thiserror::Error)]
pub enum ReadError {
    #[error("the store holds a damaged record; `plymill store check` names it")]
    Damaged,
    /// The store will serve again once its operator has seen to it, as with a full disk.
    #[error("{0}")]
    Unavailable(Box<dyn Error + Send + Sync>),
    #[error("{0}")]
    Broken(Box<dyn Error + Send + Sync>),
}

impl From<prost::DecodeError> for ReadError {
    fn from(_: prost::DecodeError) -> Self {
        Self::Damaged
    }
}

pub type RecordIter = Box<dyn Iterator<Item = Result<(u64, Vec<u8>), ReadError>>>;

/// The records of one job. Reading them blocks.
pub trait Records {
    /// Those that exist for these items, in order, each with its item.
    fn range(&self, table: Table, items: RangeInclusive<u64>) -> RecordIter;

    /// These bytes of an item's blob, or as many of them as there are.
    fn part_of_blob(&self, item: u64, bytes: Range<usize>) -> Result<Vec<u8>, ReadError>;

    fn get(&self, table: Table, item: u64) -> Result<Option<Vec<u8>>, ReadError> {
        Ok(self.range(table, item..=item).next().transpose()?.map(|(_, record)| record))
    }
}
