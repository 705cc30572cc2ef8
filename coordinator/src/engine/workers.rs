//! The engine's side of the workers' calls.

use std::collections::BTreeSet;
use std::time::Duration;

use plymill_proto::PROTOCOL;
use plymill_proto::v1::{self, JobState, held_lease};
use tokio::sync::oneshot;
use tonic::Status;

use super::Engine;
use super::rates::Rate;
use crate::ids::{JobId, LeaseId, UnitId, WorkerId};
use crate::report::CheckedLease;
use crate::run::Author;
use crate::scheduler::{Delivery, Moment, Stage, UnknownWorker};

const RELEASE: &str = env!("CARGO_PKG_VERSION");
/// A pull is answered after this long even without news, so that proxies do not cut it.
const LONGEST_PULL: Duration = Duration::from_secs(20);
const HEARTBEATS_PER_LEASE: u32 = 5;
/// However long the lease, the workers' rates stay fresh.
const LONGEST_HEARTBEAT: Duration = Duration::from_secs(2);
/// More than one, or an item that trips every worker would shut them all out.
const MOST_BAD_ITEMS: usize = 3;

pub(super) struct WorkerEntry {
    name: String,
    author: Author,
    threads: u32,
    capabilities: Vec<String>,
    units_done: u64,
    units: Rate,
    nodes: Rate,
    bad_items: BTreeSet<(JobId, u64)>,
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
    pub(crate) fn register(&mut self, request: v1::RegisterRequest) -> Result<v1::Registration, Status> {
        let v1::RegisterRequest { name, version, threads, capabilities, protocol } = request;
        if protocol != PROTOCOL {
            tracing::warn!(name, version, protocol, "refused a worker of an incompatible version");
            return Err(Status::failed_precondition(format!(
                "its version {version:?} follows protocol {protocol}, but the coordinator's version \
                 {RELEASE} follows protocol {PROTOCOL}; run the same release on both"
            )));
        }
        if let Some(cause) = self.shut_out.get(&name) {
            return Err(Status::permission_denied(format!("it was shut out for bad results: {cause}")));
        }
        // Random, so that no worker of before a restart is taken for one of today's.
        let (id, now) = (WorkerId(fastrand::u64(..1 << 53)), self.clock.now);
        tracing::info!(worker = id.0, name, version, threads, "a worker joined");
        self.scheduler.register(id, threads as usize, capabilities.clone(), now);
        let entry = WorkerEntry {
            name,
            author: Author { id, release: version.into() },
            threads,
            capabilities,
            units_done: 0,
            units: Rate::starting(now),
            nodes: Rate::starting(now),
            bad_items: BTreeSet::new(),
            pull: None,
        };
        self.workers.insert(id, entry);
        let heartbeat = (self.lease_time / HEARTBEATS_PER_LEASE).min(LONGEST_HEARTBEAT);
        Ok(v1::Registration { worker: id.0, heartbeat_ms: heartbeat.as_millis() as u32 })
    }

    pub(crate) fn leave(&mut self, id: WorkerId) {
        self.scheduler.remove_worker(id);
        if let Some(worker) = self.workers.remove(&id) {
            tracing::info!(worker = id.0, name = worker.name, "a worker left");
        }
    }

    pub(crate) fn pull(&mut self, id: WorkerId) -> Result<oneshot::Receiver<v1::PullResponse>, Status> {
        let (reply, replied) = oneshot::channel();
        let deadline = self.clock.now + LONGEST_PULL;
        self.scheduler.set_pulling(id, true)?;
        self.workers.get_mut(&id).ok_or(UnknownWorker)?.pull = Some(Pull { reply, deadline });
        Ok(replied)
    }

    pub(crate) fn heartbeat(
        &mut self,
        request: &v1::HeartbeatRequest,
    ) -> Result<v1::HeartbeatResponse, Status> {
        let (id, now) = (WorkerId(request.worker), self.clock.now);
        let worker = self.workers.get_mut(&id).ok_or(UnknownWorker)?;
        worker.units.note(worker.units_done, now);
        worker.nodes.note(request.nodes, now);
        let listed = request.leases.iter().map(|lease| {
            let stage = match lease.stage() {
                held_lease::Stage::Running => Stage::Running(lease.progress),
                held_lease::Stage::Queued => Stage::Queued,
                held_lease::Stage::InTransit => Stage::InTransit,
            };
            (LeaseId(lease.id), stage)
        });
        let revoked = self.scheduler.heartbeat(id, listed, now)?;
        Ok(v1::HeartbeatResponse { revoked: revoked.into_iter().map(|lease| lease.0).collect() })
    }

    pub(crate) fn complete(&mut self, id: WorkerId, leases: Vec<CheckedLease>) -> Result<(), Status> {
        let author = self.workers.get(&id).ok_or(UnknownWorker)?.author.clone();
        let mut counted = 0;
        for CheckedLease { id: lease, reports } in leases {
            if let Some((job, held)) = self.scheduler.complete(id, lease, reports.len(), self.clock.now) {
                self.with_run(job, |run, scheduler| {
                    counted += run.complete(&author, held, reports, scheduler)
                });
            }
        }
        self.counts.units_done += counted;
        if let Some(worker) = self.workers.get_mut(&id) {
            worker.units_done += counted;
        }
        Ok(())
    }

    pub(crate) fn cluster(&self) -> v1::Cluster {
        let status = |(id, worker): (&WorkerId, &WorkerEntry)| v1::WorkerStatus {
            id: id.0,
            name: worker.name.clone(),
            version: worker.author.release.to_string(),
            threads: worker.threads,
            leases: self.scheduler.leases_of(*id) as u64,
            units_done: worker.units_done,
            units_per_second: worker.units.per_second(),
            nodes_per_second: worker.nodes.per_second(),
            capabilities: worker.capabilities.clone(),
        };
        let shut_out = |(name, cause): (&String, &String)| v1::ShutOutWorker {
            name: name.clone(),
            cause: cause.clone(),
        };
        let jobs = self.runs.keys().map(|id| &self.jobs[id].record.job);
        let running = jobs.filter(|job| job.state() == JobState::Running);
        v1::Cluster {
            version: RELEASE.into(),
            workers: self.workers.iter().map(status).collect(),
            running_jobs: running.clone().count() as u64,
            queued_units: self.scheduler.queued_units() as u64,
            leased_units: self.scheduler.leased_units() as u64,
            counts: Some(self.counts),
            shut_out: self.shut_out.iter().map(shut_out).collect(),
            unfinished_items: running.map(|job| job.total - job.done).sum(),
        }
    }

    pub(super) fn blame(&mut self, id: WorkerId, item: (JobId, u64), cause: &str, outvoted: bool) {
        self.counts.bad_results += 1;
        let Some(worker) = self.workers.get_mut(&id) else { return };
        worker.bad_items.insert(item);
        if outvoted || worker.bad_items.len() >= MOST_BAD_ITEMS {
            let cause = format!("job {}, item {}: {cause}", item.0.0, item.1);
            tracing::error!(worker = id.0, name = worker.name, cause, "shut out a worker for bad results");
            self.shut_out.insert(worker.name.clone(), cause);
            self.leave(id);
        }
    }

    /// Answers the pulls for which the scheduler has news.
    pub(super) fn deliver(&mut self) {
        for (id, delivery) in self.scheduler.dispatch(self.clock.now) {
            let response = self.response(id, &delivery);
            let pull = self.workers.get_mut(&id).and_then(|worker| worker.pull.take());
            if pull.is_none_or(|pull| pull.reply.send(response).is_err()) {
                for grant in delivery.grants {
                    self.scheduler.complete(id, grant.lease, 0, self.clock.now);
                }
                self.handle.wake();
            }
        }
    }

    pub(super) fn expire(&mut self) {
        let now = self.clock.now;
        let expired = self.scheduler.expire(now);
        self.counts.leases_lost += expired.leases as u64;
        self.counts.workers_lost += expired.silent.len() as u64;
        for id in expired.hung {
            let name = &self.workers[&id].name;
            tracing::warn!(worker = id.0, name, "a lease makes no progress; its units go to others");
        }
        for id in expired.silent {
            let name = self.workers.remove(&id).map(|worker| worker.name);
            tracing::warn!(worker = id.0, name, "a worker fell silent; its units go to others");
        }
        for (job, unit) in expired.fatal {
            self.with_run(job, |run, scheduler| run.condemn(unit, scheduler));
        }
        for (id, worker) in &mut self.workers {
            if worker.pull.take_if(|pull| pull.deadline <= now).is_some() {
                self.scheduler.set_pulling(*id, false).ok();
            }
        }
    }

    fn response(&mut self, worker: WorkerId, delivery: &Delivery) -> v1::PullResponse {
        let leases = delivery.grants.iter().map(|grant| {
            let planner = &mut self.runs.get_mut(&grant.job).expect("a leased job has a run").planner;
            let unit = |&id: &UnitId| v1::Unit {
                id: Some(id.message(grant.job)),
                question: Some(planner.question(id, worker)),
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
}
