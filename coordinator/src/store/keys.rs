//! The layout of the store's keys. Numbers are big-endian, so keys sort as the numbers do.

use std::ops::RangeInclusive;

use plymill_job_api::{JobId, Table};

pub(super) const VERSION: &[u8] = b"\0version";
pub(super) const LAST_JOB: &[u8] = b"\0last-job";
pub(super) const COMMITS: &[u8] = b"\0commits";
/// Then the job's id.
pub(super) const JOBS: u8 = 1;
/// Then the id of a deleted job whose records are still being removed.
pub(super) const DELETED: u8 = 2;
/// Then the job's id, the table, the item's index and the piece's number. A pack has the key of its last
/// record, and then the number of its records, so a scan that starts at any of its items comes to it.
const RECORDS: u8 = 3;
/// In the order of their bytes in a key.
const TABLES: [Table; 4] = [Table::Inputs, Table::Progress, Table::Results, Table::Blobs];

/// The places for a job's own files.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum FileSlot {
    First,
    Second,
}

impl FileSlot {
    pub(crate) const ALL: [Self; 2] = [Self::First, Self::Second];
}

/// One record of a job.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum RecordId {
    Item(Table, u64),
    File(FileSlot),
}

impl RecordId {
    /// The files lie among the blobs, at two indices that no item has.
    fn place(self) -> (Table, u64) {
        match self {
            Self::Item(table, item) => (table, item),
            Self::File(FileSlot::First) => (Table::Blobs, u64::MIN),
            Self::File(FileSlot::Second) => (Table::Blobs, u64::MAX),
        }
    }

    fn at(table: Table, item: u64) -> Self {
        let file = FileSlot::ALL.map(Self::File).into_iter().find(|file| file.place() == (table, item));
        file.unwrap_or(Self::Item(table, item))
    }
}

/// What a key stands for.
pub(super) enum StoreKey {
    Version,
    LastJob,
    Commits,
    Job(JobId),
    Deleted,
    Piece { job: JobId, record: RecordId, piece: u32 },
    Pack { job: JobId, table: Table, items: RangeInclusive<u64> },
}

impl StoreKey {
    pub(super) fn parse(key: &[u8]) -> Option<Self> {
        Some(match key {
            VERSION => Self::Version,
            LAST_JOB => Self::LastJob,
            COMMITS => Self::Commits,
            [JOBS, ..] if key.len() == 9 => Self::Job(job_in(key)?),
            [DELETED, ..] if key.len() == 9 => Self::Deleted,
            [RECORDS, ..] if key.len() == 22 => {
                Self::Piece { job: job_in(key)?, record: record_in(key)?, piece: piece_in(key)? }
            }
            [RECORDS, .., 0, 0, 0, 0, count] if key.len() == 23 => {
                let RecordId::Item(table @ (Table::Inputs | Table::Results), last) = record_in(key)? else {
                    return None;
                };
                let first = last.checked_sub(count.checked_sub(1)?.into())?;
                Self::Pack { job: job_in(key)?, table, items: first..=last }
            }
            _ => return None,
        })
    }
}

pub(super) fn of_job(space: u8, job: JobId) -> Vec<u8> {
    [&[space][..], &job.0.to_be_bytes()].concat()
}

pub(super) fn job_in(key: &[u8]) -> Option<JobId> {
    number_at(key, 1).map(JobId)
}

pub(super) fn records_of(job: JobId) -> Vec<u8> {
    of_job(RECORDS, job)
}

pub(super) fn piece(job: JobId, record: RecordId, piece: u32) -> Vec<u8> {
    let (table, item) = record.place();
    let table = TABLES.iter().position(|listed| *listed == table).expect("every table is listed") as u8;
    [&[RECORDS][..], &job.0.to_be_bytes(), &[table], &item.to_be_bytes(), &piece.to_be_bytes()].concat()
}

pub(super) fn pack(job: JobId, table: Table, last: u64, count: u8) -> Vec<u8> {
    [&piece(job, RecordId::Item(table, last), 0)[..], &[count]].concat()
}

pub(super) fn record_in(piece: &[u8]) -> Option<RecordId> {
    Some(RecordId::at(*TABLES.get(usize::from(*piece.get(9)?))?, number_at(piece, 10)?))
}

pub(super) fn piece_in(key: &[u8]) -> Option<u32> {
    key.last_chunk().map(|number| u32::from_be_bytes(*number))
}

pub(super) fn number_at(bytes: &[u8], offset: usize) -> Option<u64> {
    bytes.get(offset..)?.first_chunk().map(|number| u64::from_be_bytes(*number))
}
