//! Several jobs on one cluster, and workers that come and go.

use crate::harness::{Server, run, wait_until};
use crate::samples::{ENDLESS, MATE_IN_ONE};

#[test]
fn one_puzzle_is_answered_behind_a_job_that_never_ends() {
    let server = Server::start();
    let _worker = server.worker();
    let mut endless = server.spawn(&["solve", "--detach", "--time", "0", "--priority", "-5"]);
    endless.feed(&ENDLESS.repeat(5000));
    endless.finish().exits(0);
    server.wait_for_leases();
    for priority in ["-5", "0"] {
        let mut client = server.spawn(&["solve", "--format", "jsonl", "--priority", priority]);
        client.feed(MATE_IN_ONE);
        assert_eq!(client.finish().exits(0).rows()[0]["mate_in"], 1);
        assert_eq!(server.last_job()["priority"].to_string(), priority);
    }
    assert_eq!(server.status()["unfinished_items"], 5000);
    wait_until("the worker's rates", || {
        let worker = &server.status()["workers"][0];
        worker["units_per_second"].as_f64() > Some(0.0) && worker["nodes_per_second"].as_u64() > Some(0)
    });
}

#[test]
fn a_worker_exits_when_idle_and_not_before() {
    let mut server = Server::start();
    let mut client = server.spawn(&["solve", "--detach", "--time", "4"]);
    client.feed(ENDLESS);
    client.finish().exits(0);
    let idle = ["worker", "--threads", "1", "--idle-exit", "2s"];
    server.run(&idle).exits(0).says("idle");
    assert_eq!((&server.last_job()["state"], &server.status()["threads"]), (&"done".into(), &0.into()));
    server.process.kill();
    server.run(&idle).exits(0).says("cannot reach");
}

#[test]
fn impossible_terms_are_refused() {
    run(&["solve", "--priority", "101"]).exits(2).says("-100 to 100");
    run(&["solve", "--recheck", "5%"]).exits(2).says("from 0 to 1");
}
