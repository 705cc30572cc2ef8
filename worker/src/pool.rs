//! The threads that run leases, away from the async runtime.

use std::sync::Arc;
use std::time::Duration;
use std::{io, thread};

use plymill_job_api::{Files, RunError};
use plymill_proto::v1::{self, held_lease::Stage};
use tokio::sync::{mpsc, watch};

use crate::completion::Completion;
use crate::held::Held;
use crate::runners::{Factories, Runners};
use crate::{Directive, Options};

/// Enough for the deepest search. Only the pages that a search reaches are ever used.
const STACK_BYTES: usize = 16 << 20;
const CLEANUP_TIME: Duration = Duration::from_secs(2);

pub(crate) struct Task {
    pub lease: v1::Lease,
    /// The job's files, or why they could not be had.
    pub files: Result<Files, RunError>,
    pub held: Arc<Held>,
    pub done: mpsc::UnboundedSender<Completion>,
}

/// Its threads end once it is dropped.
pub(crate) struct Pool {
    tasks: crossbeam_channel::Sender<Task>,
    /// Tasks that are queued or running.
    busy: watch::Sender<usize>,
    /// Dropped after `tasks`, which lets the threads end.
    _cleanup: Option<Cleanup>,
}

/// When dropped, waits a little for the threads to drop their runners, since the process may be about to exit.
/// That matters only where a kind has equipment, such as another program, which must be stopped.
struct Cleanup(crossbeam_channel::Receiver<()>);

impl Drop for Cleanup {
    fn drop(&mut self) {
        self.0.recv_timeout(CLEANUP_TIME).ok();
    }
}

impl Pool {
    pub(crate) fn start(options: &Options, directives: &watch::Receiver<Directive>) -> io::Result<Self> {
        let (tasks, queue) = crossbeam_channel::unbounded::<Task>();
        let factories = Arc::new(Factories::new(&options.kinds, &options.resources));
        let busy = watch::Sender::new(0);
        let (alive, all_ended) = crossbeam_channel::bounded(0);
        for number in 0..options.resources.threads {
            let alive = alive.clone();
            let busy = busy.clone();
            let queue = queue.clone();
            let factories = factories.clone();
            let directives = directives.clone();
            thread::Builder::new().name(format!("search-{number}")).stack_size(STACK_BYTES).spawn(
                move || {
                    let _alive = alive;
                    let mut runners = Runners::new(factories, directives);
                    for mut task in queue {
                        task.held.enter(Stage::Running);
                        let results = runners.run(&mut task);
                        task.held.enter(Stage::InTransit);
                        let completion = Completion::new(task.lease.id, results);
                        busy.send_modify(|tasks| *tasks -= 1);
                        // Nobody listens if the session has ended, and then the lease has too.
                        task.done.send(completion).ok();
                    }
                },
            )?;
        }
        let has_equipment = options.kinds.iter().any(|kind| !kind.equipment().is_empty());
        Ok(Self { tasks, busy, _cleanup: has_equipment.then(|| Cleanup(all_ended)) })
    }

    pub(crate) fn submit(&self, task: Task) {
        task.held.enter(Stage::Queued);
        self.busy.send_modify(|tasks| *tasks += 1);
        self.tasks.send(task).expect("the threads outlive the pool");
    }

    /// Waits until the pool has had nothing to do for this long.
    pub(crate) async fn idle_for(&self, time: Duration) {
        let mut busy = self.busy.subscribe();
        loop {
            busy.wait_for(|tasks| *tasks == 0).await.map(drop).ok();
            if tokio::time::timeout(time, busy.changed()).await.is_err() {
                return;
            }
        }
    }
}
