//! The threads that run leases, away from the async runtime.

use std::sync::Arc;
use std::time::Duration;
use std::{io, thread};

use plymill_mate::Table;
use plymill_proto::v1::{self, held_lease::Stage};
use tokio::sync::{mpsc, watch};

use crate::held::Held;
use crate::networks::ByHash;
use crate::runner::Runner;
use crate::{Options, Order};

/// Enough for the deepest search. Only the pages that a search reaches are ever used.
const STACK_BYTES: usize = 16 << 20;
const ENGINE_STOP_TIME: Duration = Duration::from_secs(2);

pub(crate) struct Task {
    pub lease: v1::Lease,
    /// The job's networks, or why they could not be had.
    pub networks: Result<ByHash, String>,
    pub held: Arc<Held>,
    pub done: mpsc::UnboundedSender<v1::CompletedLease>,
}

/// Its threads end once it is dropped.
pub(crate) struct Pool {
    tasks: crossbeam_channel::Sender<Task>,
    /// Tasks that are queued or running.
    busy: watch::Sender<usize>,
    /// Dropped after `tasks`, which lets the threads end.
    _engines: Option<EngineStop>,
}

/// When dropped, waits a little for the threads to stop their engines, since the process may be about to exit.
struct EngineStop(crossbeam_channel::Receiver<()>);

impl Drop for EngineStop {
    fn drop(&mut self) {
        self.0.recv_timeout(ENGINE_STOP_TIME).ok();
    }
}

impl Pool {
    pub(crate) fn start(options: &Options, orders: &watch::Receiver<Order>) -> io::Result<Self> {
        let (tasks, queue) = crossbeam_channel::unbounded::<Task>();
        let (table, busy) = (Arc::new(Table::new(options.memory, options.threads)), watch::Sender::new(0));
        let (alive, all_ended) = crossbeam_channel::bounded(0);
        for number in 0..options.threads {
            let (alive, programs) = (alive.clone(), options.engines.clone());
            let (busy, queue, table, orders) = (busy.clone(), queue.clone(), table.clone(), orders.clone());
            thread::Builder::new().name(format!("search-{number}")).stack_size(STACK_BYTES).spawn(
                move || {
                    let _alive = alive;
                    let mut runner = Runner::new(table, programs, orders);
                    for task in queue {
                        task.held.enter(Stage::Running);
                        let results = runner.run(&task);
                        task.held.enter(Stage::InTransit);
                        busy.send_modify(|tasks| *tasks -= 1);
                        // Nobody listens if the session has ended, and then the lease has too.
                        task.done.send(v1::CompletedLease { id: task.lease.id, results }).ok();
                    }
                },
            )?;
        }
        Ok(Self { tasks, busy, _engines: (!options.engines.is_empty()).then(|| EngineStop(all_ended)) })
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
