//! Writes that reach the store together or not at all, and what is to happen once they have.

use std::ops::Range;

use plymill_job_api::{JobId, Table};

use super::JobRecord;
use super::aside::AsideChange;
use super::keys::{self, FileSlot, RecordId};
use super::packs::{self, SmallRecord};
use super::spool::Spooled;

/// sled moves a leaf with large values to a file that it never syncs, so records are cut up.
pub(super) const PIECE_BYTES: usize = 1024;

#[derive(Default)]
pub(crate) struct Changes {
    /// A value of `None` removes the key.
    pub(super) writes: Vec<(Vec<u8>, Option<Vec<u8>>)>,
    /// The writer packs those of a whole group of changes.
    pub(super) small: Vec<SmallRecord>,
    pub(super) spooled: Vec<(Spooled, Vec<u8>)>,
    /// Inputs that are needed no more.
    pub(super) spent: Vec<SpentInput>,
    pub(super) aside: Vec<(JobId, u64, AsideChange)>,
    pub(super) when_durable: Vec<Box<dyn FnOnce() + Send>>,
}

pub(super) struct SpentInput {
    pub(super) input: Spooled,
    pieces: u32,
}

impl SpentInput {
    /// Those that it has if it came from a backup.
    pub(super) fn keys(&self) -> impl Iterator<Item = Vec<u8>> {
        let (job, item) = self.input;
        (0..self.pieces).map(move |at| keys::piece(job, RecordId::Item(Table::Inputs, item), at))
    }
}

/// Even an empty record has one.
pub(super) fn pieces_of(record: &[u8]) -> impl Iterator<Item = &[u8]> {
    record.chunks(PIECE_BYTES).chain(record.is_empty().then_some(record))
}

impl Changes {
    pub(crate) fn is_empty(&self) -> bool {
        self.writes.is_empty()
            && self.small.is_empty()
            && self.spent.is_empty()
            && self.aside.is_empty()
            && self.when_durable.is_empty()
    }

    /// Runs `action` once these changes, and all before them, are on disk. If the store fails, it never runs.
    pub(crate) fn when_durable(&mut self, action: impl FnOnce() + Send + 'static) {
        self.when_durable.push(Box::new(action));
    }

    pub(crate) fn set_last_job(&mut self, job: JobId) {
        self.writes.push((keys::LAST_JOB.to_vec(), Some(job.0.to_be_bytes().to_vec())));
    }

    pub(crate) fn put_job(&mut self, record: &JobRecord) {
        self.writes.push((keys::of_job(keys::JOBS, record.job.id), Some(record.encode())));
    }

    /// The writer removes the job's records afterwards, a few at a time.
    pub(crate) fn delete_job(&mut self, job: JobId) {
        self.writes.push((keys::of_job(keys::JOBS, job), None));
        self.writes.push((keys::of_job(keys::DELETED, job), Some(Vec::new())));
    }

    pub(crate) fn add_record(&mut self, job: JobId, table: Table, item: u64, record: &[u8]) {
        self.add(job, RecordId::Item(table, item), record);
    }

    /// For an input that stays until its job is deleted.
    pub(crate) fn keep_input(&mut self, job: JobId, item: u64, input: &[u8]) {
        self.add_packable(job, Table::Inputs, item, input.to_vec());
    }

    pub(crate) fn add_result(&mut self, job: JobId, item: u64, result: Vec<u8>) {
        self.add_packable(job, Table::Results, item, result);
    }

    pub(crate) fn add_file(&mut self, job: JobId, slot: FileSlot, file: &[u8]) {
        self.add(job, RecordId::File(slot), file);
    }

    /// Adds to the end of an item's progress, which has so many pieces. Gives their number afterwards.
    pub(crate) fn append_progress(&mut self, job: JobId, item: u64, pieces: u32, bytes: &[u8]) -> u32 {
        self.put_pieces(job, RecordId::Item(Table::Progress, item), pieces, bytes.chunks(PIECE_BYTES))
    }

    pub(crate) fn remove_progress(&mut self, job: JobId, item: u64, pieces: Range<u32>) {
        let id = RecordId::Item(Table::Progress, item);
        self.writes.extend(pieces.map(|at| (keys::piece(job, id, at), None)));
    }

    /// For an input that is to be [removed](Self::remove_input). It must come with a change to its job.
    pub(crate) fn spool_input(&mut self, job: JobId, item: u64, input: &[u8]) {
        self.spooled.push(((job, item), input.to_vec()));
    }

    /// The writer removes it with these changes, or else as soon as no backup may need it.
    pub(crate) fn remove_input(&mut self, job: JobId, item: u64, bytes: usize) {
        self.spent.push(SpentInput { input: (job, item), pieces: bytes.div_ceil(PIECE_BYTES).max(1) as u32 });
    }

    pub(crate) fn set_aside(&mut self, job: JobId, item: u64, bytes: Vec<u8>) {
        self.aside.push((job, item, AsideChange::Append(bytes)));
    }

    pub(crate) fn remove_aside(&mut self, job: JobId, item: u64) {
        self.aside.push((job, item, AsideChange::Remove));
    }

    fn add_packable(&mut self, job: JobId, table: Table, item: u64, bytes: Vec<u8>) {
        if packs::is_small(&bytes) {
            self.small.push(SmallRecord { job, table, item, bytes });
        } else {
            self.add_record(job, table, item, &bytes);
        }
    }

    /// A record may be of any size, and must never be replaced.
    fn add(&mut self, job: JobId, id: RecordId, record: &[u8]) {
        self.put_pieces(job, id, 0, pieces_of(record));
    }

    /// Gives the number that a next piece would have.
    fn put_pieces<'a>(
        &mut self,
        job: JobId,
        id: RecordId,
        first: u32,
        pieces: impl Iterator<Item = &'a [u8]>,
    ) -> u32 {
        pieces.fold(first, |at, piece| {
            self.writes.push((keys::piece(job, id, at), Some(piece.to_vec())));
            at + 1
        })
    }
}
