//! Many workers on one problem: the real scheduler, planner and searches, on a clock that counts nodes.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;
use std::time::Duration;

use plymill_job_api::{Finished, Job, JobId, Kind, Progress, Report, UnitId, WorkerId};
use plymill_mate::{Control, Question, Searcher, Table};
use plymill_proto::v1::{self, unit};
use plymill_scheduler::{Author, Effect, JobTracker, LeaseId, Moment, Scheduler, Terms};
use prost::Message;

use crate::{Solve, wire};

const JOB: JobId = JobId(1);
/// About what a node takes on one core.
const NODE_NANOSECONDS: u64 = 150;
/// From a worker's answer to the arrival of a lease that follows from it.
const ROUND_TRIP: Duration = Duration::from_micros(500);
const BUNDLE_TIME: Duration = Duration::from_millis(50);

/// One thread with a table of its own.
struct Worker {
    searcher: Searcher,
    queued: VecDeque<Queued>,
    running: Option<Running>,
}

struct Queued {
    lease: LeaseId,
    arrival: Moment,
    units: Vec<(UnitId, Question)>,
}

struct Running {
    lease: LeaseId,
    start: Moment,
    end: Moment,
    answers: Vec<(UnitId, Report)>,
}

impl Worker {
    /// The search is made at once, and its answers are held back until the clock has caught up.
    fn start_next(&mut self, now: Moment) {
        let Some(Queued { lease, arrival, units }) = self.queued.pop_front_if(|_| self.running.is_none())
        else {
            return;
        };
        let start = now.max(arrival);
        let mut spent = Duration::ZERO;
        let mut answers = Vec::new();
        for (id, mut question) in units {
            if spent < BUNDLE_TIME {
                question.slice.nodes = Some(question.slice.time.as_nanos() as u64 / NODE_NANOSECONDS);
                question.slice.time = Duration::MAX;
                let mut answer = self.searcher.answer(&question, &Control::default());
                // Taking in another worker's fact costs about as much as a node.
                answer.time =
                    Duration::from_nanos((answer.nodes + question.facts.len() as u64) * NODE_NANOSECONDS);
                spent += answer.time;
                answers.push((id, Report::on_trust(wire::encode_answer(&answer))));
            }
        }
        self.running = Some(Running { lease, start, end: start + spent, answers });
    }
}

struct Outcome {
    verdict: v1::Verdict,
    elapsed: Duration,
    /// Summed over the workers, with the searches that were cancelled.
    searching: Duration,
}

/// The coordinator is restarted once at `restart`, and the workers then lose their tables.
fn solve(fen: &str, moves: i32, workers: u64, restart: Moment) -> Outcome {
    let spec = v1::SolveSpec { mate: Some(moves), seconds: Some(0.0), ..Default::default() };
    let job = Job { id: JOB, spec: crate::spec(spec), ..Job::default() };
    let input = v1::Puzzle { fen: fen.into(), ..Default::default() }.encode_to_vec();
    let mut now = Duration::ZERO;
    let mut searching = Duration::ZERO;
    let mut progress = None;
    for stop in [restart, Moment::MAX] {
        let mut scheduler = Scheduler::new(Duration::MAX);
        scheduler.add_job(JOB, Terms { capabilities: Vec::new(), owner: String::new(), priority: 0 });
        let worker = |id| {
            scheduler.register(WorkerId(id), 1, Vec::new(), now);
            let searcher = Searcher::new(Arc::new(Table::new(256 << 20, 1)));
            (WorkerId(id), Worker { searcher, queued: VecDeque::new(), running: None })
        };
        let mut workers: BTreeMap<_, _> = (0..workers).map(worker).collect();
        let mut tracker = JobTracker::new(&job, Solve.planner(&job.spec, None).unwrap(), 0);
        tracker.open(1, Some(&input), Option::<Vec<u8>>::as_deref(&progress), &mut scheduler);
        while now < stop {
            for (_, effect) in tracker.take_effects() {
                match effect {
                    Effect::Progress(Progress::Replace(stored)) => progress = Some(stored),
                    Effect::Progress(Progress::Append(more)) => progress.as_mut().unwrap().extend(more),
                    Effect::Finished(Finished { result, .. }) => {
                        let running = workers.values().filter_map(|worker| worker.running.as_ref());
                        searching +=
                            running.map(|running| now.saturating_sub(running.start)).sum::<Duration>();
                        return Outcome {
                            verdict: Message::decode(&result[..]).unwrap(),
                            elapsed: now,
                            searching,
                        };
                    }
                    _ => panic!("a worker is blamed, or a tree is built"),
                }
            }
            searching += deliver(&mut scheduler, &mut tracker, &mut workers, now);
            let ends = workers.iter().filter_map(|(id, worker)| Some((worker.running.as_ref()?.end, *id)));
            let (_, id) = ends.min().expect("some worker has a lease");
            let Running { lease, start, end, answers } =
                workers.get_mut(&id).unwrap().running.take().unwrap();
            now = end;
            searching += end - start;
            let (_, held) = scheduler.complete(id, lease, answers.len(), now).unwrap();
            let answers = answers.into_iter().map(|(unit, report)| (unit, Ok(report))).collect();
            tracker.complete(&Author { id, release: "".into() }, held, answers, &mut scheduler);
        }
    }
    unreachable!("the second run has no end")
}

/// Gives the time of the searches that are cancelled.
fn deliver(
    scheduler: &mut Scheduler,
    tracker: &mut JobTracker,
    workers: &mut BTreeMap<WorkerId, Worker>,
    now: Moment,
) -> Duration {
    let mut wasted = Duration::ZERO;
    workers.keys().for_each(|id| scheduler.set_pulling(*id, true).unwrap());
    for (id, delivery) in scheduler.dispatch(now) {
        let worker = workers.get_mut(&id).unwrap();
        worker.queued.retain(|queued| !delivery.revoked.contains(&queued.lease));
        let cancelled = worker.running.take_if(|running| delivery.revoked.contains(&running.lease));
        wasted += cancelled.map_or(Duration::ZERO, |running| now.saturating_sub(running.start));
        let mut ask = |unit| match tracker.question(unit, id, scheduler).unwrap() {
            unit::Question::Mate(question) => (unit, wire::decode_question(&question).unwrap()),
            _ => panic!("it is no search"),
        };
        worker.queued.extend(delivery.grants.into_iter().map(|grant| Queued {
            lease: grant.lease,
            arrival: now + ROUND_TRIP,
            units: grant.units.into_iter().map(&mut ask).collect(),
        }));
    }
    workers.values_mut().for_each(|worker| worker.start_next(now));
    wasted
}

fn answer(outcome: &Outcome) -> v1::Verdict {
    v1::Verdict { nodes: 0, seconds: 0.0, ..outcome.verdict.clone() }
}

/// There is no mate in seven, and much to disprove.
const HARD: &str = "8/8/2p5/4k3/2n5/8/8/K2Q3N w - -";

#[test]
fn many_workers_give_the_same_answer_sooner_and_restarts_lose_little() {
    let one = solve(HARD, 7, 1, Duration::MAX);
    let many = solve(HARD, 7, 16, Duration::MAX);
    assert_eq!(answer(&many), answer(&one));
    assert!(many.elapsed < one.elapsed / 3, "{:?} against {:?}", many.elapsed, one.elapsed);

    // Starting again would take a second run as long as the first.
    let restarted = solve(HARD, 7, 16, many.elapsed * 9 / 10);
    assert_eq!(answer(&restarted), answer(&one));
    assert!(
        restarted.searching < many.searching * 3 / 2,
        "{:?} against {:?}",
        restarted.searching,
        many.searching
    );
}

#[test]
#[ignore = "a benchmark: PLYMILL_PROBLEMS names its file, with lines such as `FEN bm #7;`"]
fn speed_up_of_many_workers() {
    let problems = std::fs::read_to_string(std::env::var("PLYMILL_PROBLEMS").unwrap()).unwrap();
    let workers = std::env::var("PLYMILL_WORKERS").map_or(64, |workers| workers.parse().unwrap());
    let mut speed_ups = Vec::new();
    let mut repeats = Vec::new();
    for (fen, claim) in problems.lines().filter_map(|line| line.split_once(" bm #")) {
        let moves = claim.split(';').next().unwrap().parse().unwrap();
        let [one, many] = [1, workers].map(|workers| solve(fen, moves, workers, Duration::MAX));
        assert_eq!(answer(&many), answer(&one));
        let speed_up = one.elapsed.div_duration_f64(many.elapsed);
        let repeated = 100.0 * (1.0 - one.searching.div_duration_f64(many.searching));
        let busy = 100.0 * many.searching.div_duration_f64(many.elapsed) / workers as f64;
        println!(
            "{:6.1} s alone, {speed_up:5.2} times as fast, {repeated:3.0}% repeated, {busy:3.0}% busy  {fen}",
            one.elapsed.as_secs_f64()
        );
        speed_ups.push(speed_up);
        repeats.push(repeated);
    }
    let [speed_up, repeated] = [speed_ups, repeats].map(|mut figures| {
        figures.sort_by(f64::total_cmp);
        figures[figures.len() / 2].midpoint(figures[(figures.len() - 1) / 2])
    });
    println!(
        "simulated, {workers} workers: median speed-up {speed_up:.2}, median repeated nodes {repeated:.0}%"
    );
}
