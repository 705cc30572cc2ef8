//! A puzzle's stored progress: the sum of its search at some time, and then an entry for each answer since.
//!
//! The sum is a `MateAnswer`, which is all that the first release stored. The entries follow it under a field
//! number that it does not use, so the whole decodes as either message, and grows by appending.

use std::mem;

use plymill_job_api::{BadRecord, Progress};
use plymill_proto::v1;
use prost::{Message, Oneof};

#[derive(Message)]
struct Entries {
    #[prost(message, repeated, tag = 100)]
    entries: Vec<Wrapped>,
}

#[derive(Message)]
struct Wrapped {
    #[prost(oneof = "Entry", tags = "1, 2, 3")]
    entry: Option<Entry>,
}

#[derive(Oneof)]
pub(super) enum Entry {
    /// The part of the sum that an answer has changed.
    #[prost(message, tag = 1)]
    Search(v1::MateAnswer),
    #[prost(message, tag = 2)]
    Review(v1::ReviewAnswer),
    #[prost(message, tag = 3)]
    Tree(TreeEntry),
}

/// One slice of a subtree. The subtree itself is not stored, since its notes give it again without a search.
#[derive(Message)]
pub(super) struct TreeEntry {
    #[prost(uint32, tag = 1)]
    pub root_move: u32,
    #[prost(message, required, tag = 2)]
    pub answer: v1::SubtreeAnswer,
}

/// The search's sum, and then the entries.
pub(super) fn read(progress: &[u8]) -> Result<Vec<Entry>, BadRecord> {
    let sum = Entry::Search(v1::MateAnswer::decode(progress)?);
    let entries = Entries::decode(progress)?.entries.into_iter().map(|wrapped| wrapped.entry);
    [Some(sum)]
        .into_iter()
        .chain(entries)
        .collect::<Option<_>>()
        .ok_or_else(|| BadRecord::new("it has an entry of a later release"))
}

/// Keeps account of what is stored, and holds what is still to be.
#[derive(Default)]
pub(super) struct Journal {
    /// `None` while nothing is stored.
    sum_bytes: Option<usize>,
    entry_bytes: usize,
    unwritten: Vec<u8>,
}

impl Journal {
    pub(super) fn resumed(progress: &[u8]) -> Self {
        Self { sum_bytes: Some(0), entry_bytes: progress.len(), unwritten: Vec::new() }
    }

    pub(super) fn add(&mut self, entry: Entry) {
        self.unwritten.extend(Entries { entries: vec![Wrapped { entry: Some(entry) }] }.encode_to_vec());
    }

    /// While the search goes on, a new sum replaces the entries once they outweigh the last. So an answer costs
    /// a few times its own size on average, and the record stays within a few times that of the sum.
    pub(super) fn take(
        &mut self,
        is_searching: bool,
        sum: impl FnOnce() -> v1::MateAnswer,
    ) -> Option<Progress> {
        let entries = Some(mem::take(&mut self.unwritten)).filter(|entries| !entries.is_empty())?;
        self.entry_bytes += entries.len();
        if self.sum_bytes.is_some_and(|sum| !is_searching || self.entry_bytes < 2 * sum) {
            return Some(Progress::Append(entries));
        }
        let mut record = sum().encode_to_vec();
        self.sum_bytes = Some(record.len());
        self.entry_bytes = 0;
        if !is_searching {
            record.extend(entries);
        }
        Some(Progress::Replace(record))
    }
}
