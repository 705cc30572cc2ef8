//! The threads that run leases, away from the async runtime.

use std::sync::Arc;

use std::{io, thread};

use plymill_mate::{Control, Table};
use plymill_net::Network;
use plymill_proto::v1;
use tokio::sync::{mpsc, watch};

use crate::Order;
use crate::runner::Runner;

/// Enough for the deepest search. Only the pages that a search reaches are ever used.
const STACK_BYTES: usize = 16 << 20;

pub(crate) struct Task {
    pub lease: v1::Lease,
    /// The job's network if it has one, or why it could not be had.
    pub network: Result<Option<Arc<Network>>, String>,
    pub control: Arc<Control>,
    pub done: mpsc::UnboundedSender<v1::CompletedLease>,
}

/// Its threads end once it is dropped.
pub(crate) struct Pool {
    tasks: crossbeam_channel::Sender<Task>,
}

impl Pool {
    pub(crate) fn start(threads: usize, memory: usize, orders: &watch::Receiver<Order>) -> io::Result<Self> {
        let (tasks, queue) = crossbeam_channel::unbounded::<Task>();
        let table = Arc::new(Table::new(memory));
        for number in 0..threads {
            let (queue, table, orders) = (queue.clone(), table.clone(), orders.clone());
            thread::Builder::new().name(format!("search-{number}")).stack_size(STACK_BYTES).spawn(
                move || {
                    let mut runner = Runner::new(table, orders);
                    for task in queue {
                        let results = runner.run(&task);
                        // Nobody listens if the session has ended, and then the lease has too.
                        task.done.send(v1::CompletedLease { id: task.lease.id, results }).ok();
                    }
                },
            )?;
        }
        Ok(Self { tasks })
    }

    pub(crate) fn submit(&self, task: Task) {
        self.tasks.send(task).expect("the threads outlive the pool");
    }
}
