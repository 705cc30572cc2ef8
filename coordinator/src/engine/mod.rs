//! The one thread that owns the coordinator's state. Calls reach it as commands, so a handler that
//! is dropped half-way changes nothing; what it decides goes to the store's writer.

mod chores;
mod handle;
mod jobs;
mod run;
mod workers;

use std::collections::{BTreeMap, BTreeSet};
use std::mem;
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use crossbeam_channel::Receiver;
use plymill_proto::v1::JobState;

use self::chores::Chores;
use self::handle::Command;
pub(crate) use self::handle::EngineHandle;
use self::jobs::JobEntry;
use self::run::Run;
use self::workers::WorkerEntry;
use crate::Options;
use crate::ids::{JobId, WorkerId};
use crate::scheduler::Scheduler;
use crate::store::{Changes, Store, StoreError, Writer};

/// How often deadlines are looked at.
const TICK: Duration = Duration::from_millis(200);
/// Units that the scheduler holds for each thread, and the least and most for all jobs together.
const WINDOW_PER_THREAD: usize = 1024;
const WINDOW: (usize, usize) = (2048, 32_768);
/// However many jobs there are, each has this many.
const SMALLEST_JOB_WINDOW: usize = 64;

pub(crate) struct Engine {
    handle: EngineHandle,
    store: Store,
    chores: Chores,
    scheduler: Scheduler,
    jobs: BTreeMap<JobId, JobEntry>,
    /// The unfinished jobs that this coordinator is working on, or has paused.
    runs: BTreeMap<JobId, Run>,
    workers: BTreeMap<WorkerId, WorkerEntry>,
    last_job: JobId,
    /// What the commands since the last commit have changed.
    changes: Changes,
    changed_jobs: BTreeSet<JobId>,
    started: Instant,
    lease_time: Duration,
    stopping: bool,
}

pub(crate) fn start(
    store: Store,
    options: &Options,
) -> Result<(EngineHandle, JoinHandle<Result<(), StoreError>>), StoreError> {
    let (handle, commands, alive) = EngineHandle::new();
    let mut engine = Engine {
        handle: handle.clone(),
        store: store.clone(),
        chores: Chores::new(handle.clone())?,
        scheduler: Scheduler::new(options.lease),
        jobs: BTreeMap::new(),
        runs: BTreeMap::new(),
        workers: BTreeMap::new(),
        last_job: store.last_job()?,
        changes: Changes::default(),
        changed_jobs: BTreeSet::new(),
        started: Instant::now(),
        lease_time: options.lease,
        stopping: false,
    };
    for record in store.jobs() {
        let record = record?;
        let (id, running) = (JobId(record.job.id), record.job.state() == JobState::Running);
        engine.jobs.insert(id, JobEntry::new(record));
        if running && options.resume_jobs {
            engine.start_run(id).map_err(|_| StoreError::Damaged)?;
            tracing::info!(job = id.0, "resuming");
        }
    }
    let writer = Writer::start(store)?;
    let thread = thread::Builder::new().name("engine".into()).spawn(move || {
        let _alive = alive;
        let served = engine.serve(&commands, &writer);
        served.and(writer.stop())
    })?;
    Ok((handle, thread))
}

impl Engine {
    fn serve(&mut self, commands: &Receiver<Command>, writer: &Writer) -> Result<(), StoreError> {
        let mut next_tick = Instant::now() + TICK;
        loop {
            let more_to_load = self.refill()?;
            self.deliver();
            self.record_changed_jobs();
            if !self.changes.is_empty() {
                writer.commit(mem::take(&mut self.changes));
            }
            if self.stopping || writer.has_failed() {
                return Ok(());
            }
            let first = commands.recv_deadline(if more_to_load { Instant::now() } else { next_tick });
            for command in first.into_iter().chain(commands.try_iter().take(commands.len())) {
                command(self);
            }
            if Instant::now() >= next_tick {
                self.expire();
                next_tick = Instant::now() + TICK;
            }
        }
    }

    /// Tops up each job's window from the store. Returns whether there is more to load at once.
    fn refill(&mut self) -> Result<bool, StoreError> {
        let window = (self.scheduler.threads() * WINDOW_PER_THREAD).clamp(WINDOW.0, WINDOW.1);
        let window = (window / self.runs.len().max(1)).max(SMALLEST_JOB_WINDOW);
        let mut more_to_load = false;
        for (&id, run) in &mut self.runs {
            let entry = &self.jobs[&id];
            let stored = entry.durable.borrow().total;
            let wants_more = |run: &Run, scheduler: &Scheduler| {
                run.loaded() < stored && scheduler.units_of(id).max(run.open_items()) < window
            };
            if entry.record.job.state() == JobState::Running && wants_more(run, &self.scheduler) {
                run.load(stored, &self.store, &mut self.scheduler, &mut self.changes)?;
                self.changed_jobs.insert(id);
                more_to_load |= wants_more(run, &self.scheduler);
            }
        }
        Ok(more_to_load)
    }
}
