//! Reads records, joining their pieces and opening their packs.

use std::collections::VecDeque;
use std::ops::{Range, RangeInclusive};

use plymill_job_api::{Job, JobId, ReadError, RecordIter, Records, Table};
use plymill_proto::v1;
use prost::{DecodeError, Message};
use sled::IVec;

use super::changes::PIECE_BYTES;
use super::keys::{self, FileSlot, RecordId, StoreKey};
use super::{Store, StoreError, packs};

pub(crate) struct JobRecord {
    pub job: Job,
    /// The key that the client created the job under.
    pub key: String,
}

#[derive(Message)]
struct StoredJob {
    #[prost(message, required, tag = 1)]
    job: v1::Job,
    #[prost(string, tag = 2)]
    key: String,
}

impl JobRecord {
    pub(super) fn encode(&self) -> Vec<u8> {
        StoredJob { job: self.job.clone().into(), key: self.key.clone() }.encode_to_vec()
    }

    pub(super) fn decode(bytes: &[u8]) -> Result<Self, DecodeError> {
        StoredJob::decode(bytes).map(|StoredJob { job, key }| Self { job: job.into(), key })
    }
}

impl Store {
    pub(crate) fn jobs(&self) -> impl Iterator<Item = Result<JobRecord, StoreError>> {
        self.db.scan_prefix([keys::JOBS]).values().map(|value| Ok(JobRecord::decode(&value?)?))
    }

    /// The records that exist for these items, in order, with their indices.
    pub(crate) fn records(
        &self,
        job: JobId,
        table: Table,
        items: RangeInclusive<u64>,
    ) -> impl Iterator<Item = Result<(u64, Vec<u8>), StoreError>> + use<> {
        let (first, last) = items.clone().into_inner();
        // The pack that holds the last item may lie under a later one.
        let end = last.saturating_add(packs::MOST_RECORDS.into());
        let is_wanted = move |key: &[u8]| match StoreKey::parse(key) {
            Some(StoreKey::Piece { record: RecordId::Item(_, item), .. }) => item <= last,
            Some(StoreKey::Pack { items, .. }) => *items.start() <= last,
            _ => true,
        };
        let entries = self.entries(job, RecordId::Item(table, first), RecordId::Item(table, end));
        let entries = entries.take_while(move |entry| entry.as_ref().map_or(true, |(key, _)| is_wanted(key)));
        joined(entries, items).filter_map(|record| match record {
            Ok((RecordId::Item(_, item), bytes)) => Some(Ok((item, bytes))),
            Ok((RecordId::File(_), _)) => None,
            Err(error) => Some(Err(error)),
        })
    }

    pub(crate) fn record(&self, job: JobId, table: Table, item: u64) -> Result<Option<Vec<u8>>, StoreError> {
        Ok(self.records(job, table, item..=item).next().transpose()?.map(|(_, bytes)| bytes))
    }

    /// An item's progress, and the number that its next piece is to have.
    pub(crate) fn progress(&self, job: JobId, item: u64) -> Result<Option<(Vec<u8>, u32)>, StoreError> {
        let Some(progress) = self.record(job, Table::Progress, item)? else { return Ok(None) };
        let [first, last] =
            [0, u32::MAX].map(|at| keys::piece(job, RecordId::Item(Table::Progress, item), at));
        let last = self.db.range(first..=last).keys().next_back().transpose()?;
        Ok(Some((progress, last.and_then(|key| keys::piece_in(&key)).map_or(0, |at| at.saturating_add(1)))))
    }

    pub(crate) fn file(&self, job: JobId, slot: FileSlot) -> Result<Option<Vec<u8>>, StoreError> {
        let file = RecordId::File(slot);
        Ok(joined(self.entries(job, file, file), 0..=u64::MAX).next().transpose()?.map(|(_, bytes)| bytes))
    }

    pub(crate) fn records_of(&self, job: JobId) -> JobRecords {
        JobRecords { store: self.clone(), job }
    }

    fn entries(
        &self,
        job: JobId,
        first: RecordId,
        last: RecordId,
    ) -> impl Iterator<Item = sled::Result<(IVec, IVec)>> + use<> {
        // sled trims a shard of its cache only at every 64th use, and a scan uses each page once. So a long one
        // would keep 16,000 pages, whatever the cache's size. Using a page for each of its pieces trims in time.
        let db = self.db.clone();
        (self.db.range(keys::piece(job, first, 0)..=keys::piece(job, last, u32::MAX)))
            .map(move |piece| piece.and_then(|(key, value)| db.contains_key(&key).map(|_| (key, value))))
    }
}

/// The records that these entries hold. Of a pack, it gives only those of the `wanted` items.
fn joined(
    entries: impl Iterator<Item = sled::Result<(IVec, IVec)>>,
    wanted: RangeInclusive<u64>,
) -> impl Iterator<Item = Result<(RecordId, Vec<u8>), StoreError>> {
    let mut entries = entries.peekable();
    let mut unpacked = VecDeque::new();
    let mut next = move || {
        while unpacked.is_empty() {
            let Some((key, value)) = entries.next().transpose()? else { break };
            if let Some(StoreKey::Pack { table, items, .. }) = StoreKey::parse(&key) {
                let records =
                    packs::unpack(items, &value)?.into_iter().filter(|(item, _)| wanted.contains(item));
                unpacked.extend(records.map(|(item, bytes)| (RecordId::Item(table, item), bytes.to_vec())));
                continue;
            }
            let id = keys::record_in(&key).ok_or(StoreError::Damaged)?;
            let mut record = value.to_vec();
            let ends_record = |next: &sled::Result<(IVec, _)>| {
                next.as_ref().is_ok_and(|(key, _)| keys::record_in(key) != Some(id))
            };
            while let Some(piece) = entries.next_if(|next| !ends_record(next)) {
                record.extend_from_slice(&piece?.1);
            }
            return Ok(Some((id, record)));
        }
        Ok(unpacked.pop_front())
    };
    std::iter::from_fn(move || next().transpose())
}

pub(crate) struct JobRecords {
    store: Store,
    job: JobId,
}

impl Records for JobRecords {
    fn range(&self, table: Table, items: RangeInclusive<u64>) -> RecordIter {
        Box::new(self.store.records(self.job, table, items).map(|record| Ok(record?)))
    }

    fn part_of_blob(&self, item: u64, bytes: Range<usize>) -> Result<Vec<u8>, ReadError> {
        let key = |piece| keys::piece(self.job, RecordId::Item(Table::Blobs, item), piece as u32);
        let mut part = Vec::new();
        for piece in self.store.db.range(key(bytes.start / PIECE_BYTES)..key(bytes.end.div_ceil(PIECE_BYTES)))
        {
            part.extend_from_slice(&piece.map_err(StoreError::from)?.1);
        }
        part.drain(..part.len().min(bytes.start % PIECE_BYTES));
        part.truncate(bytes.len());
        Ok(part)
    }
}

impl From<StoreError> for ReadError {
    fn from(error: StoreError) -> Self {
        match error {
            StoreError::Damaged => Self::Damaged,
            StoreError::Full(_) => Self::Unavailable(error.into()),
            _ => Self::Broken(error.into()),
        }
    }
}
