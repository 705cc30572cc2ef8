//! The engine's own types, as the protocol's messages.

use plymill_job_api::{Question, UnitId};
use plymill_proto::v1;

use crate::engine::{ClusterStatus, Counts, NewLease, News, RELEASE, WorkerStatus};

impl From<News> for v1::PullResponse {
    fn from(News { leases, revoked }: News) -> Self {
        Self {
            leases: leases.into_iter().map(Into::into).collect(),
            revoked: revoked.into_iter().map(|lease| lease.0).collect(),
        }
    }
}

impl From<NewLease> for v1::Lease {
    fn from(NewLease { id, job, spec, units }: NewLease) -> Self {
        let unit = |(UnitId { item, part }, question): (_, Question)| v1::Unit {
            id: Some(v1::UnitId { job: job.id.0, item, part: part.0 }),
            question: Some(question),
        };
        Self {
            id: id.0,
            units: units.into_iter().map(unit).collect(),
            job: job.id.0,
            spec: Some(spec),
            job_created_unix_ms: job.created_unix_ms,
        }
    }
}

impl From<ClusterStatus> for v1::Cluster {
    fn from(status: ClusterStatus) -> Self {
        let Counts { units_done, leases_lost, bad_results, workers_lost } = status.counts;
        Self {
            version: RELEASE.into(),
            workers: status.workers.into_iter().map(Into::into).collect(),
            running_jobs: status.running_jobs as u64,
            queued_units: status.queued_units as u64,
            leased_units: status.leased_units as u64,
            counts: Some(v1::ClusterCounts { units_done, leases_lost, bad_results, workers_lost }),
            shut_out: status
                .shut_out
                .into_iter()
                .map(|(name, cause)| v1::ShutOutWorker { name, cause })
                .collect(),
            unfinished_items: status.unfinished_items,
            // The engine knows none.
            runs: Vec::new(),
        }
    }
}

impl From<WorkerStatus> for v1::WorkerStatus {
    fn from(worker: WorkerStatus) -> Self {
        Self {
            id: worker.id.0,
            name: worker.announced.name,
            version: worker.announced.version,
            threads: worker.announced.threads,
            leases: worker.leases as u64,
            units_done: worker.units_done,
            units_per_second: worker.units_per_second,
            nodes_per_second: worker.nodes_per_second,
            capabilities: worker.announced.capabilities,
        }
    }
}
