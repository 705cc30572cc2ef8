//! Many workers on one problem: the real scheduler, planner and searches, on a simulated clock.

mod benchmark;
mod clock;
mod cluster;
mod coordinator;
mod worker;

use std::time::Duration;

use plymill_proto::v1;

use self::clock::Clock;
use self::cluster::{Outcome, solve};

fn answer(outcome: &Outcome) -> v1::Verdict {
    v1::Verdict { nodes: 0, seconds: 0.0, ..outcome.verdict.clone() }
}

/// There is no mate in seven, and much to disprove.
const HARD: &str = "8/8/2p5/4k3/2n5/8/8/K2Q3N w - -";

#[test]
fn many_workers_give_the_same_answer_sooner_and_restarts_lose_little() {
    let one = solve(HARD, 7, 1, Clock::Counted, Duration::MAX);
    let many = solve(HARD, 7, 16, Clock::Counted, Duration::MAX);
    assert_eq!(answer(&many), answer(&one));
    assert!(many.elapsed < one.elapsed / 3, "{:?} against {:?}", many.elapsed, one.elapsed);

    // Starting again would take a second run as long as the first.
    let restarted = solve(HARD, 7, 16, Clock::Counted, many.elapsed * 9 / 10);
    assert_eq!(answer(&restarted), answer(&one));
    assert!(
        restarted.work.time < many.work.time * 3 / 2,
        "{:?} against {:?}",
        restarted.work.time,
        many.work.time
    );
}
