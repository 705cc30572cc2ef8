//! The engine's side of the workers' calls.

use std::collections::BTreeSet;
use std::time::Duration;

use plymill_job_api::{JobId, JobStamp, Question, Report, Spec, UnitId, WorkerId};
use plymill_proto::PROTOCOL;
use plymill_scheduler::{Author, Delivery, Grant, LeaseId, Moment, NoReport, Stage, UnknownWorker};
use tokio::sync::oneshot;

use super::rates::Rate;
use super::{Engine, EngineError};

/// A pull is answered after this long even without news, so that proxies do not cut it.
const LONGEST_PULL: Duration = Duration::from_secs(20);
const HEARTBEATS_PER_LEASE: u32 = 5;
/// However long the lease, the workers' rates stay fresh.
const LONGEST_HEARTBEAT: Duration = Duration::from_secs(2);
/// More than one, or an item that trips every worker would shut them all out.
const MOST_BAD_ITEMS: usize = 3;

/// What a worker says of itself.
#[derive(Clone)]
pub(crate) struct Applicant {
    pub name: String,
    pub version: String,
    pub protocol: u32,
    pub threads: u32,
    pub capabilities: Vec<String>,
}

pub(crate) struct Registration {
    pub worker: WorkerId,
    pub heartbeat: Duration,
}

/// The reply to a pull.
#[derive(Default)]
pub(crate) struct News {
    pub leases: Vec<NewLease>,
    pub revoked: Vec<LeaseId>,
}

pub(crate) struct NewLease {
    pub id: LeaseId,
    pub job: JobStamp,
    pub spec: Spec,
    pub units: Vec<(UnitId, Question)>,
}

/// A lease that a worker has completed, with its answers verified.
pub(crate) struct CompletedLease {
    pub id: LeaseId,
    pub reports: Vec<(UnitId, Result<Report, NoReport>)>,
}

pub(super) struct WorkerEntry {
    pub(super) announced: Applicant,
    author: Author,
    pub(super) units_done: u64,
    pub(super) units: Rate,
    pub(super) nodes: Rate,
    bad_items: BTreeSet<(JobId, u64)>,
    pull: Option<Pull>,
}

struct Pull {
    reply: oneshot::Sender<News>,
    deadline: Moment,
}

impl Engine {
    pub(crate) fn register(&mut self, applicant: Applicant) -> Result<Registration, EngineError> {
        let Applicant { name, version, protocol, threads, capabilities } = applicant.clone();
        if protocol != PROTOCOL {
            tracing::warn!(name, version, protocol, "refused a worker of an incompatible version");
            return Err(EngineError::OtherProtocol { version, protocol });
        }
        if let Some(cause) = self.shut_out.get(&name) {
            return Err(EngineError::ShutOut(cause.clone()));
        }
        // Random, so that no worker of before a restart is taken for one of today's.
        let id = WorkerId(fastrand::u64(..1 << 53));
        let now = self.clock.now;
        tracing::info!(worker = id.0, name, version, threads, "a worker joined");
        self.scheduler.register(id, threads as usize, capabilities, now);
        let entry = WorkerEntry {
            announced: applicant,
            author: Author { id, release: version.into() },
            units_done: 0,
            units: Rate::starting(now),
            nodes: Rate::starting(now),
            bad_items: BTreeSet::new(),
            pull: None,
        };
        self.workers.insert(id, entry);
        Ok(Registration {
            worker: id,
            heartbeat: (self.lease_time / HEARTBEATS_PER_LEASE).min(LONGEST_HEARTBEAT),
        })
    }

    pub(crate) fn leave(&mut self, id: WorkerId) {
        self.scheduler.remove_worker(id);
        if let Some(worker) = self.workers.remove(&id) {
            tracing::info!(worker = id.0, name = worker.announced.name, "a worker left");
        }
    }

    pub(crate) fn pull(&mut self, id: WorkerId) -> Result<oneshot::Receiver<News>, EngineError> {
        let (reply, replied) = oneshot::channel();
        let deadline = self.clock.now + LONGEST_PULL;
        self.scheduler.set_pulling(id, true)?;
        self.workers.get_mut(&id).ok_or(UnknownWorker)?.pull = Some(Pull { reply, deadline });
        Ok(replied)
    }

    /// `nodes` counts from the registration. Gives those of the leases that the worker no longer holds.
    pub(crate) fn heartbeat(
        &mut self,
        id: WorkerId,
        leases: Vec<(LeaseId, Stage)>,
        nodes: u64,
    ) -> Result<BTreeSet<LeaseId>, EngineError> {
        let now = self.clock.now;
        let worker = self.workers.get_mut(&id).ok_or(UnknownWorker)?;
        worker.units.note(worker.units_done, now);
        worker.nodes.note(nodes, now);
        Ok(self.scheduler.heartbeat(id, leases, now)?)
    }

    pub(crate) fn complete(&mut self, id: WorkerId, leases: Vec<CompletedLease>) -> Result<(), EngineError> {
        let author = self.workers.get(&id).ok_or(UnknownWorker)?.author.clone();
        let mut counted = 0;
        for CompletedLease { id: lease, reports } in leases {
            if let Some((job, held)) = self.scheduler.complete(id, lease, reports.len(), self.clock.now) {
                self.with_tracker(job, |tracker, scheduler| {
                    counted += tracker.complete(&author, held, reports, scheduler)
                });
            }
        }
        self.counts.units_done += counted;
        if let Some(worker) = self.workers.get_mut(&id) {
            worker.units_done += counted;
        }
        Ok(())
    }

    pub(super) fn blame(&mut self, id: WorkerId, job: JobId, item: u64, cause: &str, outvoted: bool) {
        self.counts.bad_results += 1;
        let Some(worker) = self.workers.get_mut(&id) else { return };
        worker.bad_items.insert((job, item));
        if outvoted || worker.bad_items.len() >= MOST_BAD_ITEMS {
            let name = worker.announced.name.clone();
            let cause = format!("job {job}, item {item}: {cause}");
            tracing::error!(worker = id.0, name, cause, "shut out a worker for bad results");
            self.shut_out.insert(name, cause);
            self.leave(id);
        }
    }

    /// Answers the pulls for which the scheduler has news.
    pub(super) fn deliver(&mut self) {
        for (id, delivery) in self.scheduler.dispatch(self.clock.now) {
            let news = self.news(id, &delivery);
            let pull = self.workers.get_mut(&id).and_then(|worker| worker.pull.take());
            if pull.is_none_or(|pull| pull.reply.send(news).is_err()) {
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
            let name = &self.workers[&id].announced.name;
            tracing::warn!(worker = id.0, name, "a lease makes no progress; its units go to others");
        }
        for id in expired.silent {
            let name = self.workers.remove(&id).map(|worker| worker.announced.name);
            tracing::warn!(worker = id.0, name, "a worker fell silent; its units go to others");
        }
        for (job, unit) in expired.fatal {
            self.with_tracker(job, |tracker, scheduler| tracker.condemn(unit, scheduler));
        }
        for (id, worker) in &mut self.workers {
            if worker.pull.take_if(|pull| pull.deadline <= now).is_some() {
                self.scheduler.set_pulling(*id, false).ok();
            }
        }
    }

    fn news(&mut self, worker: WorkerId, delivery: &Delivery) -> News {
        let leases = delivery.grants.iter().filter_map(|grant| self.lease(worker, grant)).collect();
        News { leases, revoked: delivery.revoked.clone() }
    }

    /// `None` if the planner has failed on each of its units.
    fn lease(&mut self, worker: WorkerId, grant: &Grant) -> Option<NewLease> {
        let tracker = &mut self.served.get_mut(&grant.job)?.tracker;
        let ask = |&unit| Some((unit, tracker.question(unit, worker, &mut self.scheduler)?));
        let units: Vec<_> = grant.units.iter().filter_map(ask).collect();
        if units.len() < grant.units.len() {
            self.carry_out(grant.job);
        }
        self.window.hungry.insert(grant.job);
        let job = self.job(grant.job).ok().filter(|_| !units.is_empty())?;
        Some(NewLease { id: grant.lease, job: job.stamp(), spec: job.spec.clone(), units })
    }
}
