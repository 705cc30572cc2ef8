//! Between the trackers and the store: loads their next items, and carries out what they decide.

use std::collections::BTreeMap;

use plymill_job_api::{Finished, JobId, JobState, Table};
use plymill_scheduler::{Effect, JobTracker, Scheduler};

use super::Engine;
use crate::store::{Store, StoreError};

/// Units that the scheduler holds for each thread, and the least and most for all jobs together.
const WINDOW_PER_THREAD: usize = 1024;
const WINDOW: (usize, usize) = (2048, 32_768);
/// However many jobs there are, each has this many.
const SMALLEST_JOB_WINDOW: usize = 64;
/// Items read from the store in one go, between two rounds of commands.
const ITEMS_PER_LOAD: u64 = 128;

impl Engine {
    /// Tops up each job's window from the store. Returns whether there is more to load at once.
    pub(super) fn refill(&mut self) -> Result<bool, StoreError> {
        let window = (self.scheduler.threads() * WINDOW_PER_THREAD).clamp(WINDOW.0, WINDOW.1);
        let window = (window / self.trackers.len().max(1)).max(SMALLEST_JOB_WINDOW);
        let mut loaded = Vec::new();
        let mut more_to_load = false;
        for (&id, tracker) in &mut self.trackers {
            let entry = &self.jobs[&id];
            let stored = entry.durable.borrow().total;
            let wants_more = |tracker: &JobTracker, scheduler: &Scheduler| {
                tracker.loaded < stored && scheduler.units_of(id).max(tracker.open_items()) < window
            };
            if entry.record.job.state == JobState::Running && wants_more(tracker, &self.scheduler) {
                load(id, tracker, stored, &self.store, &mut self.scheduler)?;
                loaded.push(id);
                more_to_load |= wants_more(tracker, &self.scheduler);
            }
        }
        for id in loaded {
            self.carry_out(id);
        }
        Ok(more_to_load)
    }

    /// Does nothing if the job has ended.
    pub(super) fn with_tracker(&mut self, id: JobId, act: impl FnOnce(&mut JobTracker, &mut Scheduler)) {
        if let Some(tracker) = self.trackers.get_mut(&id) {
            act(tracker, &mut self.scheduler);
            self.carry_out(id);
        }
    }

    fn carry_out(&mut self, id: JobId) {
        self.changed_jobs.insert(id);
        for (item, effect) in self.trackers.get_mut(&id).map(JobTracker::take_effects).unwrap_or_default() {
            match effect {
                Effect::Progress(progress) => self.changes.set_progress(id, item, progress),
                Effect::Finished(Finished { result, blob }) => {
                    self.changes.add_record(id, Table::Results, item, &result);
                    if let Some(blob) = blob {
                        self.changes.add_record(id, Table::Blobs, item, &blob);
                    }
                }
                Effect::Background(task) => self.background.start(id, item, task),
                Effect::Blame { worker, cause, outvoted } => self.blame(worker, id, item, &cause, outvoted),
            }
        }
    }
}

/// Opens the next few of the first `stored` items.
fn load(
    id: JobId,
    tracker: &mut JobTracker,
    stored: u64,
    store: &Store,
    scheduler: &mut Scheduler,
) -> Result<(), StoreError> {
    let (first, last) = (tracker.loaded + 1, stored.min(tracker.loaded + ITEMS_PER_LOAD));
    let earlier = |table| -> Result<BTreeMap<u64, Vec<u8>>, StoreError> {
        if first > tracker.inherited {
            Ok(BTreeMap::new())
        } else {
            store.records(id, table, first..=last).collect()
        }
    };
    let finished = earlier(Table::Results)?;
    let progress = earlier(Table::Progress)?;
    // Many items in a row may start from one input.
    let mut latest: Option<(u64, Vec<u8>)> = None;
    for item in (first..=last).filter(|item| !finished.contains_key(item)) {
        let number = tracker.planner.input_of(item);
        let input = match latest.take() {
            Some((known, input)) if known == number => input,
            _ => store.record(id, Table::Inputs, number)?.ok_or(StoreError::Damaged)?,
        };
        tracker
            .open(item, &input, progress.get(&item).map(Vec::as_slice), scheduler)
            .map_err(|_| StoreError::Damaged)?;
        latest = Some((number, input));
    }
    tracker.loaded = last;
    Ok(())
}
