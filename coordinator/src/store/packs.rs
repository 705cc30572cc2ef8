//! Packs the small records of consecutive items into one value, since sled's cost is by the key.
//!
//! A pack holds whole records, each after its length in two bytes, and is no larger than a piece.

use std::ops::RangeInclusive;

use plymill_job_api::{JobId, Table};

use super::StoreError;
use super::changes::PIECE_BYTES;
use super::keys::{self, RecordId, StoreKey};

const LENGTH_BYTES: usize = size_of::<u16>();
/// Its key counts them in one byte.
pub(super) const MOST_RECORDS: u8 = u8::MAX;

/// A key and its value.
pub(super) type Entry = (Vec<u8>, Vec<u8>);

/// A record that could share a pack.
pub(super) struct SmallRecord {
    pub job: JobId,
    pub table: Table,
    pub item: u64,
    pub bytes: Vec<u8>,
}

pub(super) fn is_small(record: &[u8]) -> bool {
    LENGTH_BYTES + record.len() < PIECE_BYTES
}

/// A record that is left alone is stored as a plain piece.
pub(super) fn pack(mut records: Vec<SmallRecord>) -> Vec<Entry> {
    records.sort_by_key(|record| (record.job, record.table, record.item));
    let follows = |one: &SmallRecord, next: &SmallRecord| {
        (one.job, one.table, one.item.checked_add(1)) == (next.job, next.table, Some(next.item))
    };
    let mut entries = Vec::new();
    for mut run in records.chunk_by(follows) {
        while !run.is_empty() {
            let mut bytes = 0;
            let fits = |record: &&SmallRecord| {
                bytes += LENGTH_BYTES + record.bytes.len();
                bytes <= PIECE_BYTES
            };
            let count = run.iter().take(MOST_RECORDS.into()).take_while(fits).count();
            let (together, rest) = run.split_at(count.max(1));
            entries.push(entry_of(together));
            run = rest;
        }
    }
    entries
}

fn entry_of(records: &[SmallRecord]) -> Entry {
    let SmallRecord { job, table, item, ref bytes } = records[records.len() - 1];
    if records.len() == 1 {
        return (keys::piece(job, RecordId::Item(table, item), 0), bytes.clone());
    }
    let mut pack = Vec::with_capacity(PIECE_BYTES);
    for record in records {
        pack.extend((record.bytes.len() as u16).to_be_bytes());
        pack.extend(&record.bytes);
    }
    (keys::pack(job, table, item, records.len() as u8), pack)
}

/// Fails unless the pack holds exactly one record for each item.
pub(super) fn unpack(items: RangeInclusive<u64>, mut pack: &[u8]) -> Result<Vec<(u64, &[u8])>, StoreError> {
    let mut records = Vec::with_capacity(items.size_hint().0);
    for item in items {
        let (length, rest) = pack.split_first_chunk().ok_or(StoreError::Damaged)?;
        let record;
        (record, pack) =
            rest.split_at_checked(u16::from_be_bytes(*length).into()).ok_or(StoreError::Damaged)?;
        records.push((item, record));
    }
    if pack.is_empty() { Ok(records) } else { Err(StoreError::Damaged) }
}

/// Passes on the entry itself or, for a pack, the entries that its records would have had alone.
pub(super) fn as_plain<E: From<StoreError>>(
    key: &[u8],
    value: &[u8],
    mut take: impl FnMut(&[u8], &[u8]) -> Result<(), E>,
) -> Result<(), E> {
    let Some(StoreKey::Pack { job, table, items }) = StoreKey::parse(key) else { return take(key, value) };
    let mut records = unpack(items, value)?.into_iter();
    records.try_for_each(|(item, record)| take(&keys::piece(job, RecordId::Item(table, item), 0), record))
}
