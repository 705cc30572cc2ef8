//! A row does not depend on how its problem is split, or on restarts.

use plymill_problems::Status;
use plymill_tree::Phases;

use super::*;

const TASKS: [Task; 13] = [
    ROOK_MATE,
    SELFMATE,
    HELPMATE,
    SERIES,
    ("8/8/8/8/2k5/8/8/R3K3 w Q -", "#3"),
    ("k7/8/2K5/8/8/8/8/7R w - -", "=2"),
    ("8/R7/8/8/5p2/8/3Q3P/5k1K w - -", "r#2"),
    ("k7/8/1K6/8/8/8/8/7R w - -", "r#2"),
    ("k7/2Q5/1K6/8/8/8/8/8 b - -", "h#2"),
    ("8/8/8/8/8/8/1p4Q1/2k1K2R w K -", "h#1.5"),
    ("k7/8/2K5/8/8/8/8/7R b - -", "h=2"),
    ("1k6/p7/2K5/8/8/8/8/7R b - -", "ser-h#4"),
    ("4k3/8/4K3/8/8/8/8/R7 b - -", "h#1"),
];

#[test]
fn any_split_and_any_order_give_the_plain_searchs_row() {
    let mut rng = Rng::with_seed(1);
    let (mut solved, mut widest, mut restarts) = (0, 0, 0);
    for task in TASKS {
        let mut easy = Bench::new(task, with_play());
        let whole = easy.finish(1, &mut rng);
        assert_eq!(answers_in(&whole), plain_answers(task), "{task:?}");
        assert_eq!(whole.status == Status::NoSolution, answers_in(&whole).is_empty(), "{task:?}");
        assert!(whole.limit.is_none() && whole.play.is_some(), "{task:?}");
        let all_nodes = easy.counts().nodes;
        solved += usize::from(whole.status == Status::Solved);
        for (threads, split, slices) in
            [(1, v1::Split::Auto, 40), (7, v1::Split::Auto, 150), (3, v1::Split::Always, 20)]
        {
            let mut bench = Bench::new(
                task,
                v1::ProblemSpec { split: split.into(), ..in_slices(1 + all_nodes / slices) },
            );
            while bench.finished.is_none() {
                widest = widest.max(bench.offers.len());
                bench.step(threads, &mut rng);
                if bench.finished.is_none() && rng.u8(..20) == 0 {
                    bench.runner = new_runner();
                    bench.restart();
                    restarts += 1;
                }
            }
            assert_eq!(bench.finish(threads, &mut rng), whole, "{task:?} on {threads} threads");
        }
    }
    assert!(solved >= 7 && widest == 7 && restarts > 10, "{solved} {widest} {restarts}");
}

#[test]
fn an_easy_problem_is_one_unit_that_may_travel_in_a_bundle() {
    for task in [("k7/8/2K5/8/8/8/8/7R w - -", "#2"), ("k7/8/1K6/8/8/8/8/7R b - -", "h#1")] {
        let mut bench = Bench::new(task, with_play());
        assert!(matches!(bench.offers[..], [Offer { easy: true, .. }]) && bench.progress.is_none());
        let answer = bench.run(0);
        bench.deliver(0, answer, 8).unwrap();
        assert!(bench.finished.is_some() && bench.finish(8, &mut Rng::with_seed(0)).play.is_some());
    }
}

#[test]
fn a_restart_after_any_answer_keeps_what_was_found() {
    let mut rng = Rng::with_seed(2);
    for task in [ROOK_MATE, SELFMATE, HELPMATE, SERIES] {
        let mut bench = Bench::new(task, in_slices(100));
        let mut restarted = Bench::new(task, in_slices(100));
        let standing = |bench: &Bench| bench.standing().map(|open| v1::OpenProblem { units: 0, ..open });
        while bench.finished.is_none() && bench.answers < 30 {
            restarted.progress.clone_from(&bench.progress);
            restarted.restart();
            assert_eq!(standing(&restarted), standing(&bench), "{task:?}");
            bench.step(3, &mut rng);
        }
    }
}

#[test]
fn set_play_is_the_helpmate_of_the_other_side_with_one_ply_fewer() {
    let Some(Phases::SetLines(solutions)) = solve(HELPMATE, with_play()).play else {
        panic!("it has set lines")
    };
    let expected = plain_answers(("k7/8/2K5/8/8/8/8/7R w - -", "h#1.5"));
    assert!(!expected.is_empty());
    assert_eq!(answers_in(&Verdict { solutions, ..Verdict::default() }), expected);
    assert_eq!(solve(HELPMATE, v1::ProblemSpec::default()).play, None);
}

#[test]
fn progress_of_another_problem_is_refused() {
    for (task, other) in [(ROOK_MATE, SELFMATE), (HELPMATE, ("8/8/2K5/8/8/7k/8/R7 b - -", "h#2"))] {
        let mut bench = Bench::new(task, in_slices(1));
        bench.step(2, &mut Rng::with_seed(3));
        let mut other = Bench::new(other, with_play());
        assert!(other.planner.open(2, &other.input, bench.progress.as_deref()).is_err());
        assert!(other.planner.open(2, &other.input, Some(&[0xff; 9])).is_err());
    }
}
