//! Answers that cannot be true are refused, and those that leave something out lose a recheck.

use plymill_job_api::Comparison;
use plymill_proto::v1::move_standing::Standing;
use plymill_proto::v1::problem_outcome::Outcome;

use super::*;

type Lie = fn(&mut v1::ProblemAnswer);

fn lines(answer: &mut v1::ProblemAnswer) -> &mut v1::LinesFound {
    if let Some(Outcome::Lines(found)) = &mut answer.outcomes[0].outcome {
        found
    } else {
        panic!("it has no lines")
    }
}

fn moves(answer: &mut v1::ProblemAnswer) -> &mut v1::MovesSettled {
    if let Some(Outcome::Moves(found)) = &mut answer.outcomes[0].outcome {
        found
    } else {
        panic!("it has no moves")
    }
}

fn play(answer: &mut v1::ProblemAnswer) -> &mut Vec<v1::forced_phases::Move> {
    let Some(Outcome::Phases(found)) = &mut answer.outcomes[1].outcome else { panic!("it has no play") };
    &mut found.phases.as_mut().unwrap().moves
}

fn fork(plies: u32, line: &str, next: &str) -> v1::Fork {
    v1::Fork { plies, kings: u64::MAX, line: line.into(), next: next.into() }
}

/// Each lie is refused for its cause and changes nothing, so that the row still comes out right.
fn refuses(task: Task, settings: v1::ProblemSpec, lies: &[(Lie, &str)]) {
    let mut bench = Bench::new(task, settings);
    let truth = bench.run(0);
    for (lie, cause) in lies {
        let mut answer = truth.clone();
        lie(&mut answer);
        let refusal = bench.deliver(0, answer, 1).unwrap_err().to_string();
        assert!(refusal.contains(cause), "{refusal}, and not {cause}");
    }
    assert_eq!(bench.finish(1, &mut Rng::with_seed(8)), solve(task, with_play()));
}

#[test]
fn every_line_is_replayed_and_held_to_its_unit() {
    let lies: [(Lie, _); 8] = [
        (|answer| lines(answer).solutions.push("a8b8 h1h8".into()), "no solution"),
        (|answer| lines(answer).solutions.push("a8a1".into()), "no solution"),
        (|answer| lines(answer).solutions.push("mate".into()), "not in UCI"),
        (|answer| lines(answer).solutions.extend(vec!["a8b8 c6b6 b8a8 h1h8".into(); 2]), "twice"),
        (|answer| lines(answer).rest.push(fork(4, "a8b8", "c6b6")), "twice"),
        (|answer| lines(answer).rest.push(fork(4, "a8b8", "c6c7")), "not legal"),
        (|answer| lines(answer).rest.push(fork(6, "", "a8b8")), "not legal"),
        (|answer| answer.stipulation = "h#3".into(), "another problem"),
    ];
    refuses(HELPMATE, with_play(), &lies);

    // The first of several units has only the shortest length.
    let split = v1::ProblemSpec { split: v1::Split::Always.into(), ..with_play() };
    let lies: [(Lie, _); 3] = [
        (|answer| lines(answer).solutions.push("a8b8 c6b6 b8a8 h1h8".into()), "outside the unit"),
        (|answer| lines(answer).rest.push(fork(4, "", "a8b8")), "outside the unit"),
        (|answer| answer.outcomes.clear(), "empty"),
    ];
    refuses(HELPMATE, split, &lies);
}

#[test]
fn keys_and_play_must_be_legal_and_fit_the_question() {
    let lies: [(Lie, _); 7] = [
        (|answer| moves(answer).standings.truncate(3), "does not fit"),
        (|answer| moves(answer).standings[0].standing = Some(Standing::Won(4)), "does not fit"),
        (|answer| moves(answer).standings[0].standing = Some(Standing::Won(0)), "does not fit"),
        (|answer| moves(answer).standings[0].standing = Some(Standing::Won(1)), "without a win"),
        (|answer| answer.outcomes.reverse(), "another task"),
        (|answer| play(answer)[0].uci = "a1a8".into(), "not legal"),
        (|answer| play(answer).clear(), "lacks a key"),
    ];
    refuses(ROOK_MATE, with_play(), &lies);
    let lies: [(Lie, _); 2] = [
        (|answer| moves(answer).stop.as_mut().unwrap().replies.clear(), "the replies are not"),
        (|answer| moves(answer).stop.as_mut().unwrap().place = 99, "does not fit"),
    ];
    refuses(ROOK_MATE, in_slices(1), &lies);
}

#[test]
fn a_recheck_sees_what_is_left_out_and_bears_with_slices_of_other_lengths() {
    let hide_line: Lie = |answer| drop(lines(answer).solutions.pop());
    let hide_keys: Lie = |answer| moves(answer).standings.fill(v1::MoveStanding::default());
    for (task, lie) in [(HELPMATE, hide_line), (ROOK_MATE, hide_keys)] {
        let brief = Bench::new(task, in_slices(2)).run(0);
        let mut bench = Bench::new(task, with_play());
        let whole = bench.run(0);
        let mut false_one = whole.clone();
        lie(&mut false_one);
        let [brief, whole, false_one] =
            [brief, whole, false_one].map(|answer| Problems.verify(Answer::Problem(answer)).unwrap());
        let compare = |reports| bench.planner.compare(bench.unit(0), reports, true);
        assert!(matches!(compare([&whole, &false_one]), Comparison::Contradiction));
        assert!(matches!(compare([&whole, &whole]), Comparison::Agreed(_)));
        let Comparison::Agreed(common) = compare([&whole, &brief]) else { panic!("both are true") };

        let source = Source { worker: None, capacity: Capacity { threads: 1, workers: 1, has_idle: false } };
        let step = bench.planner.accept(bench.unit(0), common, source).unwrap();
        bench.take(step);
        assert!(bench.finished.is_none());
        assert_eq!(bench.finish(1, &mut Rng::with_seed(9)), solve(task, with_play()));
    }
}
