//! Scenarios for the scheduler on a fake clock, and a seeded run with lost and repeated messages.

use fastrand::Rng;

use super::dispatch::Grant;
use super::*;

const LEASE_TIME: Duration = Duration::from_secs(10);
const JOB: JobId = JobId(1);
const ANN: WorkerId = WorkerId(1);
const BOB: WorkerId = WorkerId(2);
const HARD: Offer = Offer { part: 0, rank: 0, easy: false };
const EASY: Offer = Offer { easy: true, ..HARD };

struct Rig {
    scheduler: Scheduler,
    now: Moment,
}

impl Rig {
    /// One job with `items` units, and workers of one thread each.
    fn new(items: u64, offer: Offer, workers: &[WorkerId]) -> Self {
        let mut rig = Self { scheduler: Scheduler::new(LEASE_TIME), now: Moment::ZERO };
        rig.add_job(JOB, items, offer);
        for &worker in workers {
            rig.scheduler.register(worker, 1, vec!["test".into()], rig.now);
        }
        rig
    }

    fn add_job(&mut self, job: JobId, items: u64, offer: Offer) {
        self.scheduler.add_job(job, "test");
        for item in 1..=items {
            self.scheduler.want(job, item, &[offer]);
        }
    }

    fn pull(&mut self, worker: WorkerId) -> Delivery {
        self.scheduler.set_pulling(worker, true).unwrap();
        let delivery = self.scheduler.dispatch(self.now).remove(&worker).unwrap_or_default();
        self.scheduler.set_pulling(worker, false).unwrap();
        self.check_invariants();
        delivery
    }

    fn pull_items(&mut self, worker: WorkerId) -> Vec<Vec<u64>> {
        self.pull(worker)
            .grants
            .iter()
            .map(|grant| grant.units.iter().map(|unit| unit.item).collect())
            .collect()
    }

    fn check_invariants(&self) {
        let Scheduler { jobs, workers, leases, threads, .. } = &self.scheduler;
        assert_eq!(*threads, workers.values().map(|worker| worker.threads).sum::<usize>());
        assert_eq!(leases.len(), workers.values().map(|worker| worker.leases.len()).sum::<usize>());
        for (id, lease) in leases {
            assert!(
                workers[&lease.worker].leases.contains(id)
                    && !lease.units.is_empty()
                    && !jobs[&lease.job].paused
            );
            assert!(
                lease
                    .units
                    .iter()
                    .all(|unit| jobs[&lease.job].queue.place(*unit) == Some(Place::Leased(*id)))
            );
        }
        let leased: usize = jobs.values().map(|job| job.queue.len() - job.queue.waiting()).sum();
        assert_eq!(leased, self.scheduler.leased_units());
        for job in jobs.values() {
            job.queue.check_invariants();
            assert!(job.queue.homes().all(|home| workers.contains_key(&home)));
        }
    }
}

#[test]
fn a_worker_gets_the_lowest_items_and_one_lease_ahead() {
    assert_eq!(Rig::new(9, HARD, &[ANN]).pull_items(ANN), [[1], [2]]);
}

#[test]
fn easy_units_travel_in_bundles_that_stop_at_a_hard_one() {
    let mut rig = Rig::new(100, EASY, &[ANN]);
    rig.scheduler.want(JOB, 4, &[HARD]);
    assert_eq!(rig.pull_items(ANN), [vec![1, 2, 3], vec![4]]);
}

#[test]
fn the_last_unit_is_kept_for_a_free_thread() {
    let mut rig = Rig::new(2, HARD, &[ANN, BOB]);
    assert_eq!(rig.pull_items(ANN), [[1]]);
    assert_eq!(rig.pull_items(BOB), [[2]]);
}

#[test]
fn unfinished_work_goes_home_unless_home_is_busy() {
    let mut rig = Rig::new(1, HARD, &[ANN, BOB]);
    let unit = UnitId { item: 1, part: 0 };
    rig.scheduler.set_home(JOB, unit, ANN);
    assert!(rig.pull_items(BOB).is_empty());
    rig.scheduler.want(JOB, 0, &[HARD]);
    assert_eq!(rig.pull_items(ANN), [[0]]);
    assert_eq!(rig.pull_items(BOB), [[1]]);
}

#[test]
fn a_silent_worker_loses_its_units_and_its_late_answer_is_ignored() {
    let mut rig = Rig::new(1, HARD, &[ANN, BOB]);
    let lease = rig.pull(ANN).grants[0].lease;
    rig.scheduler.heartbeat(BOB, [], LEASE_TIME / 2).unwrap();
    assert_eq!(rig.scheduler.expire(LEASE_TIME), [ANN]);
    assert_eq!(rig.pull_items(BOB), [[1]]);
    assert_eq!(rig.scheduler.complete(ANN, lease, 1), None);
    assert_eq!(rig.scheduler.heartbeat(ANN, [lease], LEASE_TIME), Err(UnknownWorker));
}

#[test]
fn only_listed_leases_are_renewed() {
    let mut rig = Rig::new(9, HARD, &[ANN]);
    let [kept, lost] = [0, 1].map({
        let grants = rig.pull(ANN).grants;
        move |index| grants[index].lease
    });
    rig.scheduler.heartbeat(ANN, [kept], LEASE_TIME / 2).unwrap();
    assert!(rig.scheduler.expire(LEASE_TIME).is_empty());
    assert_eq!(rig.scheduler.heartbeat(ANN, [kept, lost], LEASE_TIME), Ok(vec![lost]));
    assert_eq!(rig.pull_items(ANN), [[2]]);
}

#[test]
fn a_unit_that_is_no_longer_wanted_is_revoked() {
    let mut rig = Rig::new(1, HARD, &[ANN]);
    let lease = rig.pull(ANN).grants[0].lease;
    rig.scheduler.want(JOB, 1, &[]);
    assert_eq!(rig.pull(ANN), Delivery { grants: Vec::new(), revoked: vec![lease] });
}

#[test]
fn a_paused_job_runs_nothing_until_it_is_resumed() {
    let mut rig = Rig::new(1, HARD, &[ANN]);
    let lease = rig.pull(ANN).grants[0].lease;
    rig.scheduler.set_paused(JOB, true);
    assert_eq!(rig.pull(ANN), Delivery { grants: Vec::new(), revoked: vec![lease] });
    rig.scheduler.set_paused(JOB, false);
    assert_eq!(rig.pull_items(ANN), [[1]]);
}

#[test]
fn jobs_take_turns() {
    let mut rig = Rig::new(100, HARD, &[ANN]);
    rig.add_job(JobId(2), 100, HARD);
    assert_eq!(rig.pull(ANN).grants.iter().map(|grant| grant.job).collect::<Vec<_>>(), [JOB, JobId(2)]);
}

#[test]
fn a_worker_gets_only_what_it_can_run() {
    let mut rig = Rig::new(1, HARD, &[]);
    rig.scheduler.register(ANN, 1, vec!["other".into()], rig.now);
    assert!(rig.pull_items(ANN).is_empty());
}

#[test]
fn every_unit_is_recorded_once_whatever_is_lost_or_repeated() {
    for seed in 0..100 {
        let mut rng = Rng::with_seed(seed);
        let mut rig = Rig::new(60, EASY, &[]);
        let (mut workers, mut recorded) = (Vec::new(), Vec::new());
        let mut in_flight: Vec<(WorkerId, Grant)> = Vec::new();
        for step in 0.. {
            assert!(step < 50_000, "seed {seed} does not finish");
            if rig.scheduler.units_of(JOB) == 0 {
                break;
            }
            workers.retain(|worker| rig.scheduler.workers.contains_key(worker));
            match (rng.u8(..20), rng.choice(&workers).copied()) {
                (_, None) | (0, _) => {
                    rig.scheduler.register(WorkerId(step), rng.usize(1..4), vec!["test".into()], rig.now);
                    workers.push(WorkerId(step));
                }
                (1, Some(worker)) => rig.scheduler.remove_worker(worker),
                (2, _) => rig.scheduler.set_paused(JOB, rng.u8(..4) == 0),
                (3, _) => {
                    rig.now += LEASE_TIME / 3;
                    rig.scheduler.expire(rig.now);
                }
                (4..7, Some(worker)) => {
                    let listed = in_flight.iter().filter(|_| rng.bool()).map(|(_, grant)| grant.lease);
                    rig.scheduler.heartbeat(worker, listed, rig.now).unwrap();
                }
                (7..12, Some(worker)) => {
                    in_flight.extend(rig.pull(worker).grants.into_iter().map(|grant| (worker, grant)))
                }
                _ if in_flight.is_empty() => {}
                _ => {
                    let index = rng.usize(..in_flight.len());
                    let (worker, lease) = (in_flight[index].0, in_flight[index].1.lease);
                    if rng.u8(..4) != 0 {
                        in_flight.swap_remove(index);
                    }
                    for unit in
                        rig.scheduler.complete(worker, lease, 1).map(|(_, units)| units).unwrap_or_default()
                    {
                        if rig.scheduler.set_home(JOB, unit, worker) && rng.bool() {
                            rig.scheduler.want(JOB, unit.item, &[]);
                            recorded.push(unit.item);
                        }
                    }
                }
            }
            rig.check_invariants();
        }
        recorded.sort_unstable();
        assert_eq!(recorded, (1..=60).collect::<Vec<_>>(), "seed {seed}");
    }
}
