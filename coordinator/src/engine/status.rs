//! The workers, and how much work there is.

use std::collections::BTreeMap;

use plymill_job_api::WorkerId;

use super::Engine;
use super::workers::{Applicant, WorkerEntry};

pub(crate) struct ClusterStatus {
    pub workers: Vec<WorkerStatus>,
    pub running_jobs: usize,
    pub queued_units: usize,
    pub leased_units: usize,
    pub unfinished_items: u64,
    pub counts: Counts,
    /// The cause for each name that is refused.
    pub shut_out: BTreeMap<String, String>,
}

pub(crate) struct WorkerStatus {
    pub id: WorkerId,
    pub announced: Applicant,
    pub leases: usize,
    pub units_done: u64,
    pub units_per_second: f64,
    pub nodes_per_second: f64,
}

/// Since the coordinator started.
#[derive(Clone, Copy, Default)]
pub(crate) struct Counts {
    pub units_done: u64,
    pub leases_lost: u64,
    pub bad_results: u64,
    pub workers_lost: u64,
}

impl Engine {
    pub(crate) fn cluster(&self) -> ClusterStatus {
        let status = |(&id, worker): (&WorkerId, &WorkerEntry)| WorkerStatus {
            id,
            announced: worker.announced.clone(),
            leases: self.scheduler.leases_of(id),
            units_done: worker.units_done,
            units_per_second: worker.units.per_second(),
            nodes_per_second: worker.nodes.per_second(),
        };
        let load = self.book.load();
        ClusterStatus {
            workers: self.workers.iter().map(status).collect(),
            running_jobs: load.jobs,
            queued_units: self.scheduler.queued_units(),
            leased_units: self.scheduler.leased_units(),
            unfinished_items: load.unfinished_items,
            counts: self.counts,
            shut_out: self.shut_out.clone(),
        }
    }
}
