//! Between the trackers and the store: loads their next items, and carries out what they decide.

use std::collections::{BTreeMap, BTreeSet};
use std::mem;

use plymill_job_api::{JobId, JobState, Table};
use plymill_scheduler::{Effect, JobTracker, Scheduler};

use super::Engine;
use super::open_item::OpenItem;
use crate::store::{InputReader, StoreError};

/// Units that the scheduler holds for each thread, and the least and most for all jobs together.
const WINDOW_PER_THREAD: usize = 4096;
const WINDOW: (usize, usize) = (2048, 32_768);
/// However many jobs there are, each may have this many.
const SMALLEST_JOB_WINDOW: usize = 64;
/// For the open items of all jobs. Past it, a job opens another only when it has no unit waiting.
const WINDOW_BYTES: usize = 96 << 20;
/// The least and most items that one job opens between two rounds of commands. Each load costs a commit, and
/// small ones would leave too few units waiting to fill a bundle.
const ITEMS_PER_LOAD: (usize, usize) = (128, 1024);
const BYTES_PER_LOAD: usize = 1 << 20;

/// An unfinished job that this coordinator is working on, or has paused.
pub(super) struct ServedJob {
    pub tracker: JobTracker,
    items: BTreeMap<u64, OpenItem>,
    keeps_inputs: bool,
}

#[derive(Default)]
pub(super) struct Window {
    /// Every job that could open another item is among these.
    pub hungry: BTreeSet<JobId>,
    bytes: usize,
}

impl ServedJob {
    pub(super) fn new(tracker: JobTracker, keeps_inputs: bool) -> Self {
        Self { tracker, keeps_inputs, items: BTreeMap::new() }
    }
}

impl Engine {
    /// Tops up the jobs' windows from the store.
    pub(super) fn refill(&mut self) -> Result<(), StoreError> {
        for id in mem::take(&mut self.window.hungry) {
            if self.wants_more(id) {
                self.load(id)?;
            }
        }
        Ok(())
    }

    /// Does nothing if the job has ended.
    pub(super) fn with_tracker(&mut self, id: JobId, act: impl FnOnce(&mut JobTracker, &mut Scheduler)) {
        if let Some(served) = self.served.get_mut(&id) {
            act(&mut served.tracker, &mut self.scheduler);
            self.carry_out(id);
        }
    }

    pub(super) fn stop_serving(&mut self, id: JobId) {
        if let Some(served) = self.served.remove(&id) {
            for open in served.items.into_values() {
                self.window.bytes -= open.bytes();
                open.close(&mut self.changes);
            }
            self.scheduler.remove_job(id);
        }
    }

    fn wants_more(&self, id: JobId) -> bool {
        let Some((ServedJob { tracker, .. }, entry)) = self.served.get(&id).zip(self.book.get(id)) else {
            return false;
        };
        entry.record.job.state == JobState::Running
            && tracker.loaded < entry.durable.borrow().total
            && self.scheduler.units_of(id).max(tracker.open_items()) < self.window_of_each_job()
            && self.has_room_for(id)
    }

    fn window_of_each_job(&self) -> usize {
        let window = (self.scheduler.threads() * WINDOW_PER_THREAD).clamp(WINDOW.0, WINDOW.1);
        (window / self.served.len()).max(SMALLEST_JOB_WINDOW)
    }

    fn has_room_for(&self, id: JobId) -> bool {
        self.window.bytes < WINDOW_BYTES || !self.scheduler.has_waiting_units(id)
    }

    /// Opens the job's next few items.
    fn load(&mut self, id: JobId) -> Result<(), StoreError> {
        let stored = self.book.get(id).map_or(0, |entry| entry.durable.borrow().total);
        let JobTracker { loaded, inherited, .. } = self.served[&id].tracker;
        let most = (self.window_of_each_job() / 4).clamp(ITEMS_PER_LOAD.0, ITEMS_PER_LOAD.1) as u64;
        let mut read = 0;
        let mut inputs = InputReader::new(&self.store, id);
        for item in loaded + 1..=stored.min(loaded + most) {
            if read >= BYTES_PER_LOAD || !self.has_room_for(id) {
                break;
            }
            let served = self.served.get_mut(&id).expect("only a served job is loaded");
            served.tracker.loaded = item;
            if item <= inherited && self.store.record(id, Table::Results, item)?.is_some() {
                continue;
            }
            let (progress, pieces) =
                if item <= inherited { self.store.progress(id, item)?.unzip() } else { (None, None) };
            let input = inputs.read(served.tracker.input_of(item))?;
            let open = OpenItem::new(id, item, input.map_or(0, <[u8]>::len), pieces.unwrap_or(0));
            read += input.map_or(0, <[u8]>::len) + progress.as_ref().map_or(0, Vec::len);
            self.window.bytes += open.bytes();
            served.items.insert(item, open);
            served.tracker.open(item, input, progress.as_deref(), &mut self.scheduler);
        }
        self.carry_out(id);
        Ok(())
    }

    pub(super) fn carry_out(&mut self, id: JobId) {
        self.changed_jobs.insert(id);
        self.window.hungry.insert(id);
        let Some(ServedJob { tracker, items, keeps_inputs }) = self.served.get_mut(&id) else { return };
        let mut blames = Vec::new();
        for (item, effect) in tracker.take_effects() {
            const OPEN: &str = "only blame may follow the end of an item";
            match effect {
                Effect::Progress(progress) => {
                    items.get_mut(&item).expect(OPEN).store_progress(progress, &mut self.changes)
                }
                Effect::SetAside(more) => {
                    let open = items.get_mut(&item).expect(OPEN);
                    self.window.bytes -= open.bytes();
                    open.set_aside(more, &mut self.changes);
                    self.window.bytes += open.bytes();
                }
                Effect::Background(task) => {
                    let aside = items.get_mut(&item).expect(OPEN).take_aside();
                    self.background.start(id, item, aside, task, &mut self.changes);
                }
                Effect::Finished(finished) => {
                    let open = items.remove(&item).expect(OPEN);
                    self.window.bytes -= open.bytes();
                    if !*keeps_inputs {
                        open.remove_input(&mut self.changes);
                    }
                    open.finish(finished, &mut self.changes);
                }
                Effect::Blame { worker, cause, outvoted } => blames.push((worker, item, cause, outvoted)),
            }
        }
        for (worker, item, cause, outvoted) in blames {
            self.blame(worker, id, item, &cause, outvoted);
        }
    }
}
