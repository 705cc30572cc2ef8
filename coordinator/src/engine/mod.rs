//! The one thread that owns the coordinator's state. Calls reach it as commands, so a handler that
//! is dropped half-way changes nothing; what it decides goes to the store's writer.

mod background;
mod book;
mod clock;
mod error;
mod handle;
mod intake;
mod jobs;
mod limits;
mod open_item;
mod rates;
mod status;
mod window;
mod workers;

use std::collections::{BTreeMap, BTreeSet};
use std::mem;
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use crossbeam_channel::Receiver;
use plymill_job_api::{JobId, Kinds, WorkerId};
use plymill_scheduler::Scheduler;

use self::background::Background;
use self::book::JobBook;
use self::clock::Clock;
pub use self::error::EngineError;
use self::handle::Command;
pub(crate) use self::handle::EngineHandle;
pub(crate) use self::jobs::unix_ms;
pub use self::limits::JobLimits;
pub(crate) use self::status::{ClusterStatus, Counts, WorkerStatus};
use self::window::{ServedJob, Window};
use self::workers::WorkerEntry;
pub(crate) use self::workers::{Applicant, CompletedLease, NewLease, News, Registration};
use crate::Options;
use crate::store::{Changes, Store, StoreError, Writer};

pub(crate) const RELEASE: &str = env!("CARGO_PKG_VERSION");
/// How often deadlines are looked at.
const TICK: Duration = Duration::from_millis(200);

pub(crate) struct Engine {
    handle: EngineHandle,
    kinds: Kinds,
    limits: JobLimits,
    store: Store,
    background: Background,
    scheduler: Scheduler,
    book: JobBook,
    served: BTreeMap<JobId, ServedJob>,
    window: Window,
    workers: BTreeMap<WorkerId, WorkerEntry>,
    last_job: JobId,
    /// What the commands since the last commit have changed.
    changes: Changes,
    changed_jobs: BTreeSet<JobId>,
    /// The cause for each name that is refused.
    shut_out: BTreeMap<String, String>,
    counts: Counts,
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
        kinds: options.kinds.clone(),
        limits: options.limits,
        store: store.clone(),
        background: Background::new(&handle, &store)?,
        scheduler: Scheduler::new(options.lease),
        book: JobBook::default(),
        served: BTreeMap::new(),
        window: Window::default(),
        workers: BTreeMap::new(),
        last_job: store.last_job()?,
        changes: Changes::default(),
        changed_jobs: BTreeSet::new(),
        shut_out: BTreeMap::new(),
        counts: Counts::default(),
        clock: Clock::start(),
        lease_time: options.lease,
        stopping: false,
    };
    for record in store.jobs() {
        match record {
            Ok(record) => engine.inherit(record, options.resume_jobs),
            Err(cause @ StoreError::Damaged) => {
                tracing::error!(%cause, "passing over a job that cannot be read")
            }
            Err(error) => return Err(error),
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
            self.refill()?;
            self.deliver();
            self.record_changed_jobs();
            if !self.changes.is_empty() {
                writer.commit(mem::take(&mut self.changes));
            }
            if self.stopping || writer.has_failed() {
                return Ok(());
            }
            let first = commands.recv_deadline(if self.window.hungry.is_empty() {
                next_tick
            } else {
                Instant::now()
            });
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
