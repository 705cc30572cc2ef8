//! What a row keeps when a limit or a failure cuts it short.

use plymill_job_api::{FinishedItem, Job};
use plymill_problems::{Limit, Status};

use super::*;

fn at_most(solutions: usize) -> v1::ProblemSpec {
    v1::ProblemSpec { max_solutions: Some(solutions as u32), ..in_slices(20) }
}

#[test]
fn exactly_the_limit_is_no_limit_and_a_cut_row_keeps_the_shortest() {
    let mut rng = Rng::with_seed(4);
    for task in [SERIES, ROOK_MATE] {
        let all = plain_answers(task);
        assert_eq!(solve(task, at_most(all.len())).limit, None);
        for (most, threads) in [(all.len() - 1, 1), (all.len() - 1, 5), (3, 1), (3, 5)] {
            let row = Bench::new(task, at_most(most)).finish(threads, &mut rng);
            assert_eq!((row.status, row.limit), (Status::Solved, Some(Limit::Solutions)));
            assert!(row.message.as_ref().unwrap().contains(&format!("more than {most} ")));
            let kept = answers_in(&row);
            assert!(kept.len() == most && kept.is_sorted() && kept.iter().all(|answer| all.contains(answer)));
            let longest = kept.iter().map(String::len).max().unwrap();
            assert!(all.iter().filter(|answer| answer.len() < longest).all(|answer| kept.contains(answer)));
        }
    }
}

/// Answers units until `is_enough`, and says that the next took an hour.
fn run_out_of_time(task: Task, is_enough: fn(&v1::OpenProblem) -> bool) -> Verdict {
    let mut bench = Bench::new(task, v1::ProblemSpec { seconds: Some(3000.0), ..in_slices(1) });
    let mut rng = Rng::with_seed(5);
    while !bench.standing().as_ref().is_some_and(is_enough) {
        bench.step(1, &mut rng);
    }
    let answer = v1::ProblemAnswer { nanoseconds: 3600 * 1_000_000_000, ..bench.run(0) };
    bench.deliver(0, answer, 1).unwrap();
    assert!(bench.finished.is_some());
    bench.finish(1, &mut rng)
}

#[test]
fn a_row_that_runs_out_of_time_keeps_what_was_found() {
    let nothing = run_out_of_time(("8/8/8/8/2k5/8/8/R3K3 w - -", "#9"), |_| true);
    assert_eq!((nothing.status, nothing.limit), (Status::Unknown, Some(Limit::Time)));

    let short = run_out_of_time((ROOK_MATE.0, "#30"), |open| open.found > 0);
    assert_eq!((short.status, short.limit, short.keys[0].moves), (Status::Solved, Some(Limit::Time), 2));
    assert!(short.message.unwrap().contains("while searching #"));

    let keys = run_out_of_time(ROOK_MATE, |open| open.length.is_none());
    assert_eq!(answers_in(&keys), plain_answers(ROOK_MATE));
    assert_eq!((keys.limit, keys.play), (Some(Limit::Time), None));
    assert!(keys.message.unwrap().contains("after every key was found"));
}

#[test]
fn a_failure_in_the_play_costs_only_the_play() {
    let mut rng = Rng::with_seed(6);
    let mut bench = Bench::new(ROOK_MATE, in_slices(5));
    while bench.standing().is_none_or(|open| open.length.is_some()) {
        bench.step(1, &mut rng);
    }
    bench.finished = Some(bench.planner.give_up(1, "it broke"));
    let row = bench.finish(1, &mut rng);
    assert_eq!(answers_in(&row), plain_answers(ROOK_MATE));
    assert!(row.play.is_none() && row.findings.last().unwrap().message.ends_with("it broke"));
}

#[test]
fn the_store_check_replays_a_row() {
    for (task, other) in [(SELFMATE, ROOK_MATE), (HELPMATE, SERIES)] {
        let mut bench = Bench::new(task, with_play());
        let row = bench.finish(1, &mut Rng::with_seed(7));
        let job = Job { summary: Some(bench.planner.summary()), ..Job::default() };
        let check = |verdict| {
            let Finished { result, blob } = calls::records_of(verdict);
            let mut checker = Problems.checker(&job).unwrap();
            let finished =
                FinishedItem { item: 1, input: Some(&bench.input), result: &result, blob: blob.as_deref() };
            checker.result(finished).is_ok() && checker.summary_agrees()
        };
        let Verdict { keys, solutions, .. } = solve(other, with_play());
        assert!(check(row.clone()));
        assert!(!check(Verdict { keys, solutions, ..row }));
    }
}
