//! Scenarios for the scheduler, on a fake clock.

use plymill_job_api::PartId;

use super::*;

const LEASE_TIME: Duration = Duration::from_secs(10);
const JOB: JobId = JobId(1);
const ANN: WorkerId = WorkerId(1);
const BOB: WorkerId = WorkerId(2);
const HARD: Offer = Offer { part: PartId(0), rank: 0, easy: false };
const EASY: Offer = Offer { easy: true, ..HARD };

struct Rig {
    scheduler: Scheduler,
    now: Moment,
}

impl Rig {
    /// One job with `items` units, and workers of one thread each.
    fn new(items: u64, offer: Offer, workers: &[WorkerId]) -> Self {
        let mut rig = Self { scheduler: Scheduler::new(LEASE_TIME), now: Moment::ZERO };
        rig.add_job(JOB, "first", 0, items, offer);
        for &worker in workers {
            rig.scheduler.register(worker, 1, vec!["test".into()], rig.now);
        }
        rig
    }

    fn add_job(&mut self, job: JobId, owner: &str, priority: i32, items: u64, offer: Offer) {
        self.scheduler
            .add_job(job, Terms { capabilities: vec!["test".into()], owner: owner.into(), priority });
        for item in 1..=items {
            self.scheduler.want(job, item, &[offer]);
        }
    }

    fn pull(&mut self, worker: WorkerId) -> Delivery {
        self.scheduler.set_pulling(worker, true).unwrap();
        let delivery = self.scheduler.dispatch(self.now).remove(&worker).unwrap_or_default();
        self.scheduler.set_pulling(worker, false).unwrap();
        self.scheduler.check_invariants();
        delivery
    }

    fn pull_items(&mut self, worker: WorkerId) -> Vec<Vec<u64>> {
        self.pull(worker)
            .grants
            .iter()
            .map(|grant| grant.units.iter().map(|unit| unit.item).collect())
            .collect()
    }

    fn beat(&mut self, worker: WorkerId, listed: &[(LeaseId, Stage)]) -> BTreeSet<LeaseId> {
        self.scheduler.heartbeat(worker, listed.iter().copied(), self.now).unwrap()
    }

    /// The jobs of the next leases, when each is completed only after the next has been granted.
    fn turns(&mut self, count: usize) -> Vec<u64> {
        let mut grants = Vec::new();
        for done in 0..count {
            grants.extend(self.pull(ANN).grants);
            self.scheduler.complete(ANN, grants[done].lease, 1, self.now);
        }
        grants[..count].iter().map(|grant| grant.job.0).collect()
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
fn unfinished_work_stays_with_its_worker_unless_that_is_busy() {
    let mut rig = Rig::new(1, HARD, &[ANN, BOB]);
    let unit = UnitId { item: 1, part: PartId(0) };
    rig.scheduler.place(JOB, unit, Placement { preferred: Some(ANN), ..Placement::default() }, false);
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
    assert_eq!(rig.scheduler.expire(LEASE_TIME).silent, [ANN]);
    assert_eq!(rig.pull_items(BOB), [[1]]);
    assert_eq!(rig.scheduler.complete(ANN, lease, 1, LEASE_TIME), None);
    assert_eq!(rig.scheduler.heartbeat(ANN, [(lease, Stage::Queued)], LEASE_TIME), Err(UnknownWorker));
}

#[test]
fn only_listed_leases_are_renewed() {
    let mut rig = Rig::new(9, HARD, &[ANN]);
    let [kept, lost] = [0, 1].map({
        let grants = rig.pull(ANN).grants;
        move |index| grants[index].lease
    });
    rig.now = LEASE_TIME;
    rig.beat(ANN, &[(kept, Stage::Running(1))]);
    assert_eq!(rig.scheduler.expire(LEASE_TIME).leases, 1);
    assert_eq!(rig.beat(ANN, &[(kept, Stage::Running(2)), (lost, Stage::Queued)]), [lost].into());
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
fn owners_take_turns_and_then_their_jobs() {
    let mut rig = Rig::new(100, HARD, &[ANN]);
    rig.add_job(JobId(2), "first", 0, 100, HARD);
    rig.add_job(JobId(3), "second", 0, 100, HARD);
    assert_eq!(rig.turns(8), [1, 3, 2, 3, 1, 3, 2, 3]);
}

#[test]
fn priority_orders_an_owners_jobs_and_takes_nothing_from_other_owners() {
    let mut rig = Rig::new(100, HARD, &[ANN]);
    rig.add_job(JobId(2), "first", 9, 100, HARD);
    rig.add_job(JobId(3), "second", -9, 100, HARD);
    assert_eq!(rig.turns(4), [2, 3, 2, 3]);
}

#[test]
fn a_worker_gets_only_what_it_can_run() {
    let mut rig = Rig::new(1, HARD, &[]);
    rig.scheduler.register(ANN, 1, vec!["other".into()], rig.now);
    assert!(rig.pull_items(ANN).is_empty());
}

#[test]
fn a_lease_that_stops_advancing_is_lost_and_its_thread_gets_nothing_until_it_returns() {
    let mut rig = Rig::new(9, HARD, &[ANN]);
    let grants = rig.pull(ANN).grants;
    let listed = |progress| [(grants[0].lease, Stage::Running(progress)), (grants[1].lease, Stage::Queued)];
    for (beat, progress) in (1..).zip([1, 2, 3, 4, 5, 5, 5, 5]) {
        rig.now += LEASE_TIME;
        rig.beat(ANN, &listed(progress));
        assert_eq!(rig.scheduler.expire(rig.now).leases, if beat < 8 { 0 } else { 2 });
    }
    rig.beat(ANN, &listed(5));
    assert!(rig.pull_items(ANN).is_empty());
    rig.beat(ANN, &[]);
    assert_eq!(rig.pull_items(ANN), [[1], [2]]);
}

#[test]
fn a_unit_that_kills_workers_leaves_its_bundle_then_runs_alone_then_is_fatal() {
    let mut rig = Rig::new(6, EASY, &[]);
    let mut history = Vec::new();
    for worker in (1..=5).map(WorkerId) {
        rig.scheduler.register(worker, 1, vec!["test".into()], rig.now);
        let items = rig.pull_items(worker);
        rig.now += LEASE_TIME;
        history.push((items, rig.scheduler.expire(rig.now).fatal.len()));
    }
    let alone = |fatal| (vec![vec![1]], fatal);
    let shared = [(vec![vec![1, 2, 3], vec![4]], 0), (vec![vec![1], vec![2]], 0)];
    assert_eq!(history, [&shared[..], &[alone(0), alone(0), alone(1)]].concat());
}

#[test]
fn a_unit_avoids_a_worker_only_while_there_is_another() {
    let mut rig = Rig::new(1, HARD, &[ANN, BOB]);
    let placement = Placement { preferred: None, avoid: [Some(ANN), None] };
    rig.scheduler.place(JOB, UnitId { item: 1, part: PartId(0) }, placement, true);
    assert!(rig.pull_items(ANN).is_empty());
    rig.scheduler.remove_worker(BOB);
    assert_eq!(rig.pull_items(ANN), [[1]]);
}
