//! What the engine keeps of an open item beside its planner, and what it has the store do for it.

use std::mem;

use plymill_job_api::{Finished, JobId, Progress, Table};

use super::background::Aside;
use crate::store::Changes;

/// About what an open item takes in memory beside its input.
const ITEM_BYTES: usize = 2 << 10;
/// More than this is set aside in a file.
const MOST_HELD_BYTES: usize = 16 << 10;

pub(super) struct OpenItem {
    job: JobId,
    item: u64,
    input_bytes: usize,
    /// The most memory that it has taken.
    bytes: usize,
    /// Of its stored progress.
    pieces: u32,
    aside: Aside,
}

impl OpenItem {
    pub(super) fn new(job: JobId, item: u64, input_bytes: usize, pieces: u32) -> Self {
        Self {
            job,
            item,
            input_bytes,
            bytes: ITEM_BYTES + input_bytes,
            pieces,
            aside: Aside::Held(Vec::new()),
        }
    }

    pub(super) fn bytes(&self) -> usize {
        self.bytes
    }

    pub(super) fn store_progress(&mut self, progress: Progress, changes: &mut Changes) {
        let before = self.pieces;
        self.pieces = match progress {
            Progress::Append(more) => changes.append_progress(self.job, self.item, before, &more),
            Progress::Replace(whole) => changes.append_progress(self.job, self.item, 0, &whole),
        };
        changes.remove_progress(self.job, self.item, self.pieces..before);
    }

    pub(super) fn set_aside(&mut self, more: Vec<u8>, changes: &mut Changes) {
        let earlier = match &mut self.aside {
            Aside::Held(held) if held.len() + more.len() <= MOST_HELD_BYTES => {
                self.bytes += more.len();
                return held.extend(more);
            }
            Aside::Held(held) => {
                let bytes = held.len();
                changes.set_aside(self.job, self.item, mem::take(held));
                bytes
            }
            Aside::Filed(bytes) => *bytes,
        };
        self.aside = Aside::Filed(earlier + more.len());
        changes.set_aside(self.job, self.item, more);
    }

    /// A file stays until the item is closed.
    pub(super) fn take_aside(&mut self) -> Aside {
        match &mut self.aside {
            Aside::Held(held) => Aside::Held(mem::take(held)),
            Aside::Filed(bytes) => Aside::Filed(*bytes),
        }
    }

    pub(super) fn remove_input(&self, changes: &mut Changes) {
        changes.remove_input(self.job, self.item, self.input_bytes);
    }

    pub(super) fn finish(self, Finished { result, blob }: Finished, changes: &mut Changes) {
        changes.add_result(self.job, self.item, result);
        if let Some(blob) = blob {
            changes.add_record(self.job, Table::Blobs, self.item, &blob);
        }
        changes.remove_progress(self.job, self.item, 0..self.pieces);
        self.close(changes);
    }

    pub(super) fn close(self, changes: &mut Changes) {
        if let Aside::Filed(_) = self.aside {
            changes.remove_aside(self.job, self.item);
        }
    }
}
