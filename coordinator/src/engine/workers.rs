//! The engine's side of the workers' calls.

use std::collections::BTreeSet;
use std::time::Duration;

use plymill_proto::v1::{self, JobState};
use tokio::sync::oneshot;
use tonic::Status;

use super::Engine;
use crate::ids::{LeaseId, UnitId, WorkerId};
use crate::report::CheckedLease;
use crate::scheduler::{Delivery, Moment, UnknownWorker};

/// A pull is answered after this long even without news, so that proxies do not cut it.
const LONGEST_PULL: Duration = Duration::from_secs(20);
const HEARTBEATS_PER_LEASE: u32 = 5;

pub(super) struct WorkerEntry {
    status: v1::WorkerStatus,
    pull: Option<Pull>,
}

struct Pull {
    reply: oneshot::Sender<v1::PullResponse>,
    deadline: Moment,
}

impl From<UnknownWorker> for Status {
    fn from(_: UnknownWorker) -> Self {
        Self::not_found("this worker is not registered")
    }
}

impl Engine {
    pub(crate) fn register(&mut self, request: v1::RegisterRequest) -> v1::Registration {
        let v1::RegisterRequest { name, version, threads, capabilities, .. } = request;
        // Random, so that no worker of before a restart is taken for one of today's.
        let id = WorkerId(fastrand::u64(..1 << 53));
        tracing::info!(worker = id.0, name, version, threads, "a worker joined");
        self.scheduler.register(id, threads as usize, capabilities, self.now());
        let status = v1::WorkerStatus { id: id.0, name, version, threads, ..v1::WorkerStatus::default() };
        self.workers.insert(id, WorkerEntry { status, pull: None });
        v1::Registration {
            worker: id.0,
            heartbeat_ms: (self.lease_time / HEARTBEATS_PER_LEASE).as_millis() as u32,
        }
    }

    pub(crate) fn leave(&mut self, id: WorkerId) {
        self.scheduler.remove_worker(id);
        if let Some(worker) = self.workers.remove(&id) {
            tracing::info!(worker = id.0, name = worker.status.name, "a worker left");
        }
    }

    pub(crate) fn pull(&mut self, id: WorkerId) -> Result<oneshot::Receiver<v1::PullResponse>, Status> {
        let (reply, replied) = oneshot::channel();
        let deadline = self.now() + LONGEST_PULL;
        self.scheduler.set_pulling(id, true)?;
        self.workers.get_mut(&id).ok_or(UnknownWorker)?.pull = Some(Pull { reply, deadline });
        Ok(replied)
    }

    pub(crate) fn heartbeat(
        &mut self,
        request: &v1::HeartbeatRequest,
    ) -> Result<v1::HeartbeatResponse, Status> {
        let listed = request.leases.iter().map(|lease| LeaseId(lease.id));
        let revoked = self.scheduler.heartbeat(WorkerId(request.worker), listed, self.now())?;
        Ok(v1::HeartbeatResponse { revoked: revoked.into_iter().map(|lease| lease.0).collect() })
    }

    pub(crate) fn complete(&mut self, id: WorkerId, leases: Vec<CheckedLease>) -> Result<(), Status> {
        let worker = self.workers.get_mut(&id).ok_or(UnknownWorker)?;
        for lease in leases {
            let Some((job, held)) = self.scheduler.complete(id, lease.id, lease.reports.len()) else {
                continue;
            };
            let Some(run) = self.runs.get_mut(&job) else { continue };
            let mut held = BTreeSet::from_iter(held);
            for (unit, report) in lease.reports {
                // An earlier answer of the same bundle may have made this unit needless.
                if held.remove(&unit) && self.scheduler.set_home(job, unit, id) {
                    run.accept(unit, report, &mut self.scheduler, &mut self.changes);
                    worker.status.units_done += 1;
                    self.changed_jobs.insert(job);
                }
            }
        }
        Ok(())
    }

    pub(crate) fn cluster(&self) -> v1::Cluster {
        let status = |(id, worker): (&WorkerId, &WorkerEntry)| v1::WorkerStatus {
            leases: self.scheduler.leases_of(*id) as u64,
            ..worker.status.clone()
        };
        let running = self.runs.keys().filter(|id| self.jobs[id].record.job.state() == JobState::Running);
        v1::Cluster {
            version: env!("CARGO_PKG_VERSION").into(),
            workers: self.workers.iter().map(status).collect(),
            running_jobs: running.count() as u64,
            queued_units: self.scheduler.queued_units() as u64,
            leased_units: self.scheduler.leased_units() as u64,
            ..v1::Cluster::default()
        }
    }

    /// Answers the pulls for which the scheduler has news.
    pub(super) fn deliver(&mut self) {
        for (id, delivery) in self.scheduler.dispatch(self.now()) {
            let response = self.response(&delivery);
            let pull = self.workers.get_mut(&id).and_then(|worker| worker.pull.take());
            if pull.is_none_or(|pull| pull.reply.send(response).is_err()) {
                for grant in delivery.grants {
                    self.scheduler.complete(id, grant.lease, 0);
                }
                self.handle.wake();
            }
        }
    }

    pub(super) fn expire(&mut self) {
        let now = self.now();
        for id in self.scheduler.expire(now) {
            if let Some(worker) = self.workers.remove(&id) {
                tracing::warn!(
                    worker = id.0,
                    name = worker.status.name,
                    "a worker fell silent; its units go to others"
                );
            }
        }
        for (id, worker) in &mut self.workers {
            if worker.pull.take_if(|pull| pull.deadline <= now).is_some() {
                self.scheduler.set_pulling(*id, false).ok();
            }
        }
    }

    fn response(&self, delivery: &Delivery) -> v1::PullResponse {
        let leases = delivery.grants.iter().map(|grant| {
            let planner = &self.runs[&grant.job].planner;
            let unit = |&id: &UnitId| v1::Unit {
                id: Some(id.message(grant.job)),
                question: Some(planner.question(id)),
            };
            v1::Lease {
                id: grant.lease.0,
                units: grant.units.iter().map(unit).collect(),
                job: grant.job.0,
                spec: self.jobs[&grant.job].record.job.spec.clone(),
            }
        });
        v1::PullResponse {
            leases: leases.collect(),
            revoked: delivery.revoked.iter().map(|lease| lease.0).collect(),
        }
    }

    fn now(&self) -> Moment {
        self.started.elapsed()
    }
}
