//! The threads that do planners' slow work, away from the engine.

use std::collections::VecDeque;
use std::{io, thread};

use crossbeam_channel::Sender;
use plymill_job_api::{BackgroundTask, JobId, Report, guarded};
use plymill_system::heap;

use super::EngineHandle;
use crate::store::{Changes, Store};

/// What an item has set aside for its task.
pub(super) enum Aside {
    Held(Vec<u8>),
    /// So many bytes, in the store's folder.
    Filed(usize),
}

impl Aside {
    fn is_large(&self) -> bool {
        matches!(*self, Self::Filed(bytes) if bytes > MOST_SMALL_BYTES)
    }
}

/// A task that is given more is a large one.
const MOST_SMALL_BYTES: usize = 256 << 10;
/// How many results of each lane may wait for the disk. They are about as large as what was set aside.
const UNSTORED_SMALL: usize = 64;
const UNSTORED_LARGE: usize = 1;

/// An idle thread holds no store, which can then be opened again as soon as the engine has stopped.
type Queued = (Store, JobId, u64, Aside, BackgroundTask);

/// Large tasks run one at a time, which bounds their memory, and no small one waits behind them.
/// The threads end once this is dropped.
pub(super) struct Background {
    store: Store,
    small: Sender<Queued>,
    large: Sender<Queued>,
}

impl Background {
    pub(super) fn new(engine: &EngineHandle, store: &Store) -> io::Result<Self> {
        let lane = |unstored| start_lane(engine.clone(), unstored);
        Ok(Self { store: store.clone(), small: lane(UNSTORED_SMALL)?, large: lane(UNSTORED_LARGE)? })
    }

    /// It starts once `changes` have been written.
    pub(super) fn start(
        &self,
        job: JobId,
        item: u64,
        aside: Aside,
        task: BackgroundTask,
        changes: &mut Changes,
    ) {
        let lane = if aside.is_large() { &self.large } else { &self.small }.clone();
        let queued = (self.store.clone(), job, item, aside, task);
        changes.when_durable(move || drop(lane.send(queued)));
    }
}

fn start_lane(engine: EngineHandle, unstored: usize) -> io::Result<Sender<Queued>> {
    let (queue, queued) = crossbeam_channel::unbounded::<Queued>();
    thread::Builder::new().name("background".into()).spawn(move || {
        let mut receipts = VecDeque::new();
        for (store, job, item, aside, task) in queued {
            let is_large = aside.is_large();
            let bytes = match aside {
                Aside::Held(bytes) => Ok(bytes),
                Aside::Filed(_) => store.aside(job, item).map_err(|error| error.to_string()),
            };
            drop(store);
            let report = bytes.and_then(|bytes| run(task, bytes));
            // Large trees pass through several threads, and the process would grow to what each has ever held.
            if is_large {
                heap::trim();
            }
            // It is dropped once the result is stored, or can no longer be.
            let (pending, receipt) = crossbeam_channel::bounded::<()>(0);
            engine.send(move |engine| {
                engine.with_tracker(job, |tracker, scheduler| {
                    tracker.finish_background(item, report, scheduler)
                });
                engine.changes.when_durable(move || drop(pending));
            });
            receipts.push_back(receipt);
            if receipts.len() >= unstored {
                receipts.pop_front().map(|receipt| receipt.recv());
            }
            if is_large {
                heap::trim();
            }
        }
    })?;
    Ok(queue)
}

fn run(task: BackgroundTask, aside: Vec<u8>) -> Result<Report, String> {
    guarded(|| task(aside)).map_err(|panicked| panicked.to_string())?.map_err(|cause| cause.to_string())
}
