//! Processes that die, stop or come late.

use tempfile::TempDir;

use crate::harness::{Process, Server, plymill, run, text, wait_until};
use crate::samples::{self, ENDLESS, EXAMPLES};

/// Two batches of puzzles. The job cannot end before the test has fed it the second.
fn halves(seed: u64) -> [String; 2] {
    [samples::puzzles(seed, 100), samples::puzzles(seed + 1, 100)]
}

#[test]
#[cfg_attr(windows, ignore = "it sends signals")]
fn killing_a_worker_changes_no_row() {
    let server = Server::with_lease("3s");
    let input = halves(10);
    let mut victim = server.worker();
    let mut solve = server.spawn(&["solve", "--format", "jsonl"]);
    solve.feed(&input[0]);
    wait_until("the first row", || !solve.stdout().is_empty());
    // Stopped first, so that it is sure to die holding units.
    victim.signal("STOP");
    solve.feed(&input[1]);
    server.wait_for_leases();
    victim.kill();
    let _survivor = server.worker();
    assert_eq!(solve.finish().exits(0).answers(), samples::answers(&input.concat()));
}

#[test]
fn killing_the_coordinator_changes_no_row() {
    for split in ["auto", "always"] {
        let mut server = Server::start();
        let input = halves(20);
        let _workers = [server.worker(), server.worker()];
        let mut solve = server.spawn(&["solve", "--format", "jsonl", "--split", split]);
        for half in &input {
            let written = solve.stdout().len();
            solve.feed(half);
            wait_until("more rows", || solve.stdout().len() > written);
            server.restart();
        }
        assert_eq!(solve.finish().exits(0).says("200 puzzles").answers(), samples::answers(&input.concat()));
        let summary = &server.last_job()["summary"];
        assert_eq!(summary["mate"].as_u64().unwrap() + summary["no_mate"].as_u64().unwrap(), 200);
    }
}

#[test]
fn an_embedded_job_is_resumed_after_a_kill() {
    let folder = TempDir::new().unwrap();
    let input = halves(30).concat();
    let data = ["--data", text(folder.path()), "--format", "jsonl", "--fail-on", "none"];
    let mut solve =
        Process::start(plymill(&[&["solve", "--time", "3", "--threads", "1"], &data[..]].concat()));
    solve.feed(&format!("{input}{ENDLESS}"));
    solve.close_input();
    wait_until("all rows but the last", || solve.stdout().lines().count() >= 200);
    solve.kill();
    let mut resumed = run(&[&["job", "resume", "last"], &data[..]].concat()).exits(0).answers();
    assert_eq!(resumed.pop().unwrap()["limit"], "time");
    assert_eq!(resumed, samples::answers(&input));
}

#[test]
fn a_worker_may_start_before_its_coordinator() {
    let mut server = Server::start();
    server.process.kill();
    let worker = server.spawn(&["worker", "--threads", "1"]);
    worker.wait_to_say("cannot reach the coordinator");
    server.run(&["solve", EXAMPLES]).exits(3).says("cannot reach the coordinator at http://127.0.0.1:");
    server.restart();
    server.run(&["solve", EXAMPLES]).exits(0).says("13 puzzles");
}

#[test]
#[cfg_attr(windows, ignore = "it sends signals")]
fn a_worker_that_is_told_to_stop_leaves_no_lease_behind() {
    let server = Server::start();
    server.run(&["solve", "--detach", "--time", "0", "--fen", ENDLESS.trim()]).exits(0);
    for (signal, words) in [("INT", "finishing the running units"), ("TERM", "handing the units back")] {
        let worker = server.worker();
        server.wait_for_leases();
        worker.signal(signal);
        worker.wait().exits(0).says(words);
        let status = server.status();
        assert_eq!([&status["threads"], &status["leased_units"], &status["queued_units"]], [0, 0, 1]);
    }
}

#[test]
#[cfg_attr(windows, ignore = "it sends signals")]
fn a_second_ctrl_c_stops_a_worker_whose_coordinator_hangs() {
    let server = Server::start();
    let worker = server.worker();
    server.process.signal("STOP");
    worker.signal("INT");
    worker.wait_to_say("finishing the running units");
    worker.signal("INT");
    worker.wait().exits(0).says("handing the units back");
}
