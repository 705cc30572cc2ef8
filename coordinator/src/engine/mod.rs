//! The one thread that owns the coordinator's state. Calls reach it as commands, so a handler that
//! is dropped half-way changes nothing; what it decides goes to the store's writer.

mod chores;
mod clock;
mod handle;
mod intake;
mod jobs;
mod rates;
mod window;
mod workers;

use std::collections::{BTreeMap, BTreeSet};
use std::mem;
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use crossbeam_channel::Receiver;
use plymill_proto::v1::{self, JobState};

use self::chores::Chores;
use self::clock::Clock;
use self::handle::Command;
pub(crate) use self::handle::EngineHandle;
use self::jobs::JobEntry;
use self::workers::WorkerEntry;
use crate::Options;
use crate::ids::{JobId, WorkerId};
use crate::run::Run;
use crate::scheduler::Scheduler;
use crate::store::{Changes, Store, StoreError, Writer};

/// How often deadlines are looked at.
const TICK: Duration = Duration::from_millis(200);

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
    /// The cause for each name that is refused.
    shut_out: BTreeMap<String, String>,
    counts: v1::ClusterCounts,
    clock: Clock,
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
        shut_out: BTreeMap::new(),
        counts: v1::ClusterCounts::default(),
        clock: Clock::start(),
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
            self.clock.advance();
            for command in first.into_iter().chain(commands.try_iter().take(commands.len())) {
                command(self);
            }
            if Instant::now() >= next_tick {
                self.expire();
                next_tick = Instant::now() + TICK;
            }
        }
    }
}
