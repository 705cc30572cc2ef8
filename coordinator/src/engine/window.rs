//! Between the runs and the store: loads their next items, and carries out what they decide.

use std::collections::BTreeMap;

use plymill_proto::v1::JobState;

use super::Engine;
use crate::ids::JobId;
use crate::run::{Effect, Run};
use crate::scheduler::Scheduler;
use crate::store::{Store, StoreError, Table};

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
        let window = (window / self.runs.len().max(1)).max(SMALLEST_JOB_WINDOW);
        let (mut loaded, mut more_to_load) = (Vec::new(), false);
        for (&id, run) in &mut self.runs {
            let entry = &self.jobs[&id];
            let stored = entry.durable.borrow().total;
            let wants_more = |run: &Run, scheduler: &Scheduler| {
                run.loaded < stored && scheduler.units_of(id).max(run.open_items()) < window
            };
            if entry.record.job.state() == JobState::Running && wants_more(run, &self.scheduler) {
                load(id, run, stored, &self.store, &mut self.scheduler)?;
                loaded.push(id);
                more_to_load |= wants_more(run, &self.scheduler);
            }
        }
        for id in loaded {
            self.carry_out(id);
        }
        Ok(more_to_load)
    }

    /// Does nothing if the job has ended.
    pub(super) fn with_run(&mut self, id: JobId, act: impl FnOnce(&mut Run, &mut Scheduler)) {
        if let Some(run) = self.runs.get_mut(&id) {
            act(run, &mut self.scheduler);
            self.carry_out(id);
        }
    }

    fn carry_out(&mut self, id: JobId) {
        self.changed_jobs.insert(id);
        for (item, effect) in self.runs.get_mut(&id).map(Run::take_effects).unwrap_or_default() {
            match effect {
                Effect::Progress(progress) => self.changes.set_progress(id, item, progress),
                Effect::Finished { result, blob } => {
                    self.changes.add_record(id, Table::Results, item, &result);
                    if let Some(blob) = blob {
                        self.changes.add_record(id, Table::Blobs, item, &blob);
                    }
                }
                Effect::Chore(chore) => self.chores.start(id, item, chore),
                Effect::Blame { worker, cause, outvoted } => self.blame(worker, (id, item), &cause, outvoted),
            }
        }
    }
}

/// Opens the next few of the first `stored` items.
fn load(
    id: JobId,
    run: &mut Run,
    stored: u64,
    store: &Store,
    scheduler: &mut Scheduler,
) -> Result<(), StoreError> {
    let (first, last) = (run.loaded + 1, stored.min(run.loaded + ITEMS_PER_LOAD));
    let earlier = |table| -> Result<BTreeMap<u64, Vec<u8>>, StoreError> {
        if first > run.inherited {
            Ok(BTreeMap::new())
        } else {
            store.records(id, table, first..=last).collect()
        }
    };
    let (finished, progress) = (earlier(Table::Results)?, earlier(Table::Progress)?);
    let (mut input_number, mut input) = (0, Vec::new());
    for item in (first..=last).filter(|item| !finished.contains_key(item)) {
        if run.planner.input_of(item) != input_number {
            input_number = run.planner.input_of(item);
            input = store.record(id, Table::Inputs, input_number)?.ok_or(StoreError::Damaged)?;
        }
        run.open(item, &input, progress.get(&item).map(Vec::as_slice), scheduler)?;
    }
    run.loaded = last;
    Ok(())
}
