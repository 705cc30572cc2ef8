//! A coordinator, its workers and its clients, when nothing goes wrong.

use serde_json::{Value, json};

use crate::harness::{Server, run, text, wait_until};
use crate::samples::{self, ENDLESS, EXAMPLES, MATE_IN_ONE};

#[test]
fn two_workers_give_the_answers_of_one_thread() {
    let server = Server::start();
    let input = samples::puzzles(2, 120);
    let expected = samples::answers(&input);
    let _workers = [server.worker(), server.worker()];
    for split in ["auto", "always"] {
        let mut solve = server.spawn(&["solve", "--format", "jsonl", "--split", split]);
        solve.feed(&input);
        assert_eq!(solve.finish().exits(0).answers(), expected);
    }
    let status = server.status();
    assert_eq!(status["threads"], 2);
    assert!(status["workers"].as_array().unwrap().iter().all(|worker| worker["units_done"] != 0), "{status}");
}

#[test]
fn one_hard_puzzle_spreads_over_idle_workers() {
    let server = Server::start();
    let _workers = [server.worker(), server.worker()];
    server.run(&["solve", "--detach", "--time", "0", "--fen", ENDLESS.trim()]).exits(0);
    wait_until("both workers to search", || {
        server.status()["workers"].as_array().unwrap().iter().all(|worker| worker["leases"] != 0)
    });
    let status = server.status();
    assert!(status["queued_units"].as_u64().unwrap() + status["leased_units"].as_u64().unwrap() >= 20);
    wait_until("job show to tell how far it has come", || {
        let job = server.run(&["job", "show", "1", "--json"]).exits(0).json();
        let search = &job["summary"]["searching"][0];
        search["no_mate_within"].as_u64() >= Some(3)
            && search["distance"].as_u64() > search["no_mate_within"].as_u64()
    });
}

#[test]
fn a_job_is_detached_paused_resumed_read_and_deleted() {
    let server = Server::start();
    assert_eq!(
        server.run(&["solve", EXAMPLES, "--detach"]).exits(0).says("waiting for a worker").stdout,
        "1\n"
    );
    server.run(&["job", "pause", "1"]).exits(0);
    let _worker = server.worker();
    server.run(&["solve", "--fen", MATE_IN_ONE.trim()]).exits(0);
    let jobs = server.run(&["job", "list", "--json"]).exits(0).json();
    let states: Value =
        jobs.as_array().unwrap().iter().map(|job| json!([job["state"], job["done"]])).collect();
    assert_eq!(states, json!([["paused", 0], ["done", 1]]));
    assert_eq!(server.run(&["job", "results", "1", "--no-wait"]).exits(0).says("0 of 13").stdout, "");
    server.run(&["job", "delete", "1"]).exits(3).says("cancel it first");

    server.run(&["job", "resume", "1"]).exits(0);
    server.run(&["job", "watch", "1"]).exits(0).says("13 puzzles");
    let rows = server.run(&["job", "results", "1", "--format", "jsonl"]).exits(0);
    assert_eq!(rows.answers(), run(&["solve", EXAMPLES, "--format", "jsonl"]).answers());

    server.run(&["job", "delete", "last"]).exits(0);
    server.run(&["job", "show", "2"]).exits(3).says("no job 2");
    assert_eq!(server.run(&["solve", EXAMPLES, "--detach"]).exits(0).stdout, "3\n");
}

#[test]
fn a_cancelled_job_frees_its_worker_and_keeps_its_rows() {
    let server = Server::start();
    let _worker = server.worker();
    let mut solve = server.spawn(&["solve", "--time", "0", "--format", "jsonl"]);
    solve.feed(&format!("{MATE_IN_ONE}{ENDLESS}{MATE_IN_ONE}"));
    wait_until("the first row", || !solve.stdout().is_empty());
    wait_until("the row behind the endless one", || server.last_job()["done"] == 2);
    server.run(&["job", "cancel", "last"]).exits(0);
    let rows = solve.wait().exits(3).says("cancelled").rows();
    assert_eq!(rows.iter().map(|row| row["index"].clone()).collect::<Value>(), json!([1, 3]));
    assert_eq!(server.status()["leased_units"], 0);
}

#[test]
#[cfg_attr(windows, ignore = "it sends signals")]
fn ctrl_c_leaves_the_job_running_and_says_how_to_find_it() {
    let server = Server::start();
    let solve = server.spawn(&["solve", EXAMPLES]);
    solve.wait_to_say("waiting for a worker");
    wait_until("the whole input", || server.last_job()["sealed"] == true);
    solve.signal("INT");
    solve.wait().exits(130).says("plymill job watch 1").says("plymill job cancel 1");
    let _worker = server.worker();
    server.run(&["job", "watch", "1"]).exits(0).says("13 puzzles");
}

#[test]
#[cfg_attr(windows, ignore = "it sends signals")]
fn a_job_whose_input_was_cut_off_does_not_pass_for_done() {
    let server = Server::start();
    let _worker = server.worker();
    let mut solve = server.spawn(&["solve"]);
    solve.feed(MATE_IN_ONE);
    wait_until("the first row", || !solve.stdout().is_empty());
    solve.signal("INT");
    solve.wait().exits(130).says("Only the first 1 records");
    let results = server.run(&["job", "results", "last", "--format", "jsonl"]).exits(3).says("cut off");
    assert_eq!(results.rows().len(), 1);
}

#[test]
fn an_embedded_cluster_runs_only_its_own_job() {
    let mut server = Server::start();
    server.run(&["solve", EXAMPLES, "--detach"]).exits(0);
    let store = server.store();
    let local = |args: &[&str]| run(&[args, &["--data", text(&store)]].concat());
    local(&["job", "list"]).exits(3).says("in use by another process");
    server.process.kill();

    local(&["solve", "--fen", MATE_IN_ONE.trim()]).exits(0);
    let first = local(&["job", "show", "1", "--json"]).exits(0).json();
    assert_eq!((&first["state"], &first["done"]), (&json!("interrupted"), &json!(0)));
    assert_eq!(local(&["job", "resume", "1", "--format", "jsonl"]).exits(0).rows().len(), 13);
}
