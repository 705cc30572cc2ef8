//! The layout of the store's keys. Numbers are big-endian, so keys sort as the numbers do.

use crate::ids::JobId;

pub(super) const VERSION: &[u8] = b"\0version";
pub(super) const LAST_JOB: &[u8] = b"\0last-job";
pub(super) const COMMITS: &[u8] = b"\0commits";
/// Then the job's id.
pub(super) const JOBS: u8 = 1;
/// Then the id of a deleted job whose records are still being removed.
pub(super) const DELETED: u8 = 2;
/// Then the job's id, the table, the item's index and the piece's number.
const RECORDS: u8 = 3;

/// What a job keeps about each of its items.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Table {
    Inputs = 0,
    /// Of unfinished items only.
    Progress = 1,
    Results = 2,
    /// What is too large to be read with a result, such as its tree.
    Blobs = 3,
}

impl Table {
    const ALL: [Self; 4] = [Self::Inputs, Self::Progress, Self::Results, Self::Blobs];

    /// What an item's record in it is called.
    pub(super) fn noun(self) -> &'static str {
        match self {
            Self::Inputs => "input",
            Self::Progress => "progress",
            Self::Results => "result",
            Self::Blobs => "tree",
        }
    }
}

/// What a key stands for.
pub(super) enum Key {
    Version,
    LastJob,
    Commits,
    Job(JobId),
    Deleted,
    Piece { job: JobId, table: Table, item: u64, piece: u32 },
}

impl Key {
    pub(super) fn parse(key: &[u8]) -> Option<Self> {
        Some(match key {
            VERSION => Self::Version,
            LAST_JOB => Self::LastJob,
            COMMITS => Self::Commits,
            [JOBS, ..] if key.len() == 9 => Self::Job(job_in(key)?),
            [DELETED, ..] if key.len() == 9 => Self::Deleted,
            [RECORDS, ..] if key.len() == 22 => Self::Piece {
                job: job_in(key)?,
                table: Table::ALL.into_iter().find(|table| *table as u8 == key[9])?,
                item: item_in(key)?,
                piece: u32::from_be_bytes(*key.last_chunk()?),
            },
            _ => return None,
        })
    }
}

/// Where a job's networks are among its blobs: before the first item's, and after the last.
pub(crate) const NETWORK_BLOBS: [u64; 2] = [0, u64::MAX];

pub(super) fn of_job(space: u8, job: JobId) -> Vec<u8> {
    [&[space][..], &job.0.to_be_bytes()].concat()
}

pub(super) fn job_in(key: &[u8]) -> Option<JobId> {
    number_at(key, 1).map(JobId)
}

pub(super) fn records_of(job: JobId) -> Vec<u8> {
    of_job(RECORDS, job)
}

pub(super) fn piece(job: JobId, table: Table, item: u64, piece: u32) -> Vec<u8> {
    [&[RECORDS][..], &job.0.to_be_bytes(), &[table as u8], &item.to_be_bytes(), &piece.to_be_bytes()].concat()
}

pub(super) fn item_in(piece: &[u8]) -> Option<u64> {
    number_at(piece, 10)
}

pub(super) fn number_at(bytes: &[u8], offset: usize) -> Option<u64> {
    bytes.get(offset..)?.first_chunk().map(|number| u64::from_be_bytes(*number))
}
