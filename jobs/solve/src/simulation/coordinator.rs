//! A simulated coordinator: the real scheduler and planner, and all the coding of messages, on one thread.

use std::time::Duration;

use plymill_job_api::{Finished, Job, JobId, Kind, Progress, Question, Report, WorkerId};
use plymill_proto::v1;
use plymill_scheduler::{Author, Delivery, Effect, Grant, JobTracker, Moment, Scheduler, Terms};
use prost::Message;

use super::worker::{News, Parcel};
use crate::Solve;

const JOB: JobId = JobId(1);

/// What a worker asks of the coordinator.
pub(super) enum Call {
    Pull,
    Complete(Vec<Parcel>),
}

/// What outlasts a restart.
#[derive(Default)]
pub(super) struct Store {
    progress: Option<Vec<u8>>,
    pub verdict: Option<v1::Verdict>,
}

pub(super) struct Coordinator {
    job: Job,
    scheduler: Scheduler,
    tracker: JobTracker,
}

impl Coordinator {
    pub(super) fn start(fen: &str, moves: i32, workers: usize, store: &Store, now: Moment) -> Self {
        let spec = v1::SolveSpec { mate: Some(moves), seconds: Some(0.0), ..Default::default() };
        let job = Job { id: JOB, spec: crate::spec(spec), ..Job::default() };
        let mut scheduler = Scheduler::new(Duration::MAX);
        scheduler.add_job(JOB, Terms { capabilities: Vec::new(), owner: String::new(), priority: 0 });
        (0..workers as u64).for_each(|id| scheduler.register(WorkerId(id), 1, Vec::new(), now));
        let mut tracker = JobTracker::new(&job, Solve.planner(&job.spec, None).unwrap(), 0);
        let input = v1::Puzzle { fen: fen.into(), ..Default::default() }.encode_to_vec();
        tracker.open(1, Some(&input), store.progress.as_deref(), &mut scheduler);
        Self { job, scheduler, tracker }
    }

    /// As the engine does, it takes all the calls that wait, and then looks for work for the workers.
    pub(super) fn serve(
        &mut self,
        calls: Vec<(WorkerId, Call)>,
        store: &mut Store,
        now: Moment,
    ) -> Vec<(WorkerId, Delivery)> {
        for (worker, call) in calls {
            match call {
                Call::Pull => self.scheduler.set_pulling(worker, true).unwrap(),
                Call::Complete(leases) => {
                    leases.into_iter().for_each(|answers| self.complete(worker, answers, store, now));
                    assert!(self.tracker.report(&mut self.job).is_none());
                }
            }
        }
        self.scheduler.dispatch(now).into_iter().collect()
    }

    fn complete(&mut self, id: WorkerId, answers: Parcel, store: &mut Store, now: Moment) {
        let decode = |(unit, answer): (_, Vec<u8>)| {
            (unit, Ok(Report::on_trust(v1::MateAnswer::decode(&answer[..]).unwrap())))
        };
        let reports: Vec<_> = answers.units.into_iter().map(decode).collect();
        let Some((_, held)) = self.scheduler.complete(id, answers.lease, reports.len(), now) else { return };
        self.tracker.complete(&Author { id, release: "".into() }, held, reports, &mut self.scheduler);
        for (_, effect) in self.tracker.take_effects() {
            match effect {
                Effect::Progress(Progress::Replace(stored)) => store.progress = Some(stored),
                Effect::Progress(Progress::Append(more)) => store.progress.as_mut().unwrap().extend(more),
                Effect::Finished(Finished { result, .. }) => {
                    store.verdict = Some(Message::decode(&result[..]).unwrap())
                }
                _ => panic!("a worker is blamed, or a tree is built"),
            }
        }
    }

    pub(super) fn news(&mut self, worker: WorkerId, delivery: Delivery) -> News {
        let mut ask = |unit| match self.tracker.question(unit, worker, &mut self.scheduler).unwrap() {
            Question::Mate(question) => (unit, question.encode_to_vec()),
            _ => panic!("it is no search"),
        };
        let parcel =
            |Grant { lease, units, .. }| Parcel { lease, units: units.into_iter().map(&mut ask).collect() };
        News { leases: delivery.grants.into_iter().map(parcel).collect(), revoked: delivery.revoked }
    }
}
