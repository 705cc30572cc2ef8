//! The one thread that writes to the store. It commits in groups: one batch, one flush, then the replies.

use std::mem;
use std::thread::{self, JoinHandle};

use crossbeam_channel::{Receiver, Sender, TryRecvError};
use plymill_job_api::JobId;

use super::changes::SpentInput;
use super::keys::StoreKey;
use super::{Changes, Store, StoreError, keys, packs};

/// Few enough that a commit never waits long behind the removal of a deleted job.
const KEYS_PER_PURGE: usize = 1000;

pub(crate) struct Writer {
    queue: Sender<Changes>,
    thread: JoinHandle<Result<(), StoreError>>,
}

impl Writer {
    pub(crate) fn start(store: Store) -> Result<Self, StoreError> {
        let (queue, queued) = crossbeam_channel::unbounded();
        let thread = thread::Builder::new().name("store".into()).spawn(move || store.write_all(&queued))?;
        Ok(Self { queue, thread })
    }

    pub(crate) fn commit(&self, changes: Changes) {
        // A writer that has failed drops the changes, and `stop` reports why.
        self.queue.send(changes).ok();
    }

    pub(crate) fn has_failed(&self) -> bool {
        self.thread.is_finished()
    }

    /// Commits what is queued, and ends the thread.
    pub(crate) fn stop(self) -> Result<(), StoreError> {
        drop(self.queue);
        self.thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }
}

impl Store {
    fn write_all(&self, queued: &Receiver<Changes>) -> Result<(), StoreError> {
        let mut spent = Vec::new();
        loop {
            let first = if self.purge_some()? {
                match queued.try_recv() {
                    Err(TryRecvError::Empty) => continue,
                    next => next.ok(),
                }
            } else {
                queued.recv().ok()
            };
            let Some(first) = first else { break };
            self.commit_group(
                std::iter::once(first).chain(queued.try_iter().take(queued.len())),
                &mut spent,
            )?;
        }
        self.commit_group(std::iter::empty(), &mut spent)?;
        while self.purge_some()? {}
        self.sync()
    }

    /// `spent` holds the inputs whose items a snapshot may still see as unfinished.
    fn commit_group(
        &self,
        group: impl Iterator<Item = Changes>,
        spent: &mut Vec<SpentInput>,
    ) -> Result<(), StoreError> {
        let mut actions = Vec::new();
        let mut writes = Vec::new();
        let mut small = Vec::new();
        let mut spooled = Vec::new();
        for changes in group {
            changes
                .aside
                .into_iter()
                .try_for_each(|(job, item, change)| self.aside.change(job, item, change))?;
            writes.extend(changes.writes);
            small.extend(changes.small);
            spooled.extend(changes.spooled);
            spent.extend(changes.spent);
            actions.extend(changes.when_durable);
        }
        let packed = packs::pack(small);
        if packed.iter().any(|(key, _)| matches!(StoreKey::parse(key), Some(StoreKey::Pack { .. }))) {
            self.label.iter().try_for_each(|label| label.admit_packs())?;
        }
        writes.extend(packed.into_iter().map(|(key, value)| (key, Some(value))));

        let mut snapshots = self.snapshots.lock();
        for (key, _) in &writes {
            snapshots.values_mut().try_for_each(|since| since.note(key, &self.db))?;
        }
        self.spool.add(&spooled)?;
        let removable = if snapshots.is_empty() { mem::take(spent) } else { Vec::new() };
        let restored = removable.iter().filter(|spent| !self.spool.has(spent.input));
        writes.extend(restored.flat_map(SpentInput::keys).map(|key| (key, None)));
        let has_writes = !writes.is_empty();
        if has_writes {
            self.apply(writes)?;
        }
        drop(snapshots);
        if has_writes {
            self.sync()?;
        }
        removable.iter().for_each(|spent| self.spool.remove(spent.input));
        for action in actions {
            action();
        }
        Ok(())
    }

    /// For each batch sled writes its log twice, which is a fifth of what a small job costs. A temporary store
    /// outlives no crash, so it needs a batch only to keep readers from seeing part of a record.
    fn apply(&self, writes: Vec<(Vec<u8>, Option<Vec<u8>>)>) -> sled::Result<()> {
        let is_later_piece =
            |key: &[u8]| matches!(StoreKey::parse(key), Some(StoreKey::Piece { piece: 1.., .. }));
        if self.counter.is_none() && !writes.iter().any(|(key, _)| is_later_piece(key)) {
            return writes.into_iter().try_for_each(|(key, value)| match value {
                Some(value) => self.db.insert(key, value).map(drop),
                None => self.db.remove(key).map(drop),
            });
        }
        let mut batch = sled::Batch::default();
        for (key, value) in writes {
            match value {
                Some(value) => batch.insert(key, value),
                None => batch.remove(key),
            }
        }
        self.db.apply_batch(batch)
    }

    /// Removes some records of a deleted job. Returns false if there is no such job.
    fn purge_some(&self) -> Result<bool, StoreError> {
        let Some(job) = self.next_to_purge()? else { return Ok(false) };
        let records = self.db.scan_prefix(keys::records_of(job)).keys().take(KEYS_PER_PURGE);
        let records = records.collect::<Result<Vec<_>, _>>()?;
        if records.is_empty() {
            self.spool
                .list()?
                .into_iter()
                .filter(|input| input.0 == job)
                .for_each(|input| self.spool.remove(input));
            self.db.remove(keys::of_job(keys::DELETED, job))?;
        }
        for key in records {
            self.db.remove(key)?;
        }
        Ok(true)
    }

    /// A job that a backup is still reading waits for the first commit after that backup.
    fn next_to_purge(&self) -> Result<Option<JobId>, StoreError> {
        for marker in self.db.scan_prefix([keys::DELETED]).keys() {
            let job = keys::job_in(&marker?).ok_or(StoreError::Damaged)?;
            if !self.snapshots.still_need(job) {
                return Ok(Some(job));
            }
        }
        Ok(None)
    }
}
