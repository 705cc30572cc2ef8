//! The threads that run leases, away from the async runtime.

use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;
use std::time::{Duration, Instant};
use std::{io, thread};

use plymill_mate::{Control, Table};
use plymill_proto::v1::{self, unit_result::Outcome};
use tokio::sync::{mpsc, watch};

use crate::Order;
use crate::runner::Runner;

/// What is left of a bundle after this long is handed back, for other threads to share.
const BUNDLE_TIME: Duration = Duration::from_millis(50);
/// Enough for the deepest search. Only the pages that a search reaches are ever used.
const STACK_BYTES: usize = 16 << 20;

pub(crate) struct Task {
    pub lease: v1::Lease,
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
                    let mut runner = None;
                    for task in queue {
                        let results = run_lease(
                            runner.get_or_insert_with(|| Runner::new(table.clone())),
                            &task,
                            &orders,
                        );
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

fn run_lease(runner: &mut Runner, task: &Task, orders: &watch::Receiver<Order>) -> Vec<v1::UnitResult> {
    let start = Instant::now();
    let mut results = Vec::new();
    for unit in &task.lease.units {
        let overdue = !results.is_empty() && start.elapsed() >= BUNDLE_TIME;
        if overdue || task.control.is_cancelled() || *orders.borrow() != Order::Work {
            break;
        }
        let outcome = panic::catch_unwind(AssertUnwindSafe(|| runner.run(unit, &task.control)))
            .unwrap_or_else(|_| Err("the worker panicked; its log has the details".into()));
        let outcome = outcome.unwrap_or_else(|cause| Some(Outcome::Failure(cause.to_string())));
        results.extend(outcome.map(|outcome| v1::UnitResult { id: unit.id, outcome: Some(outcome) }));
    }
    results
}
