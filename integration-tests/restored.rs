//! A store that is restored under its clients, and gives their jobs' ids to others.

use std::fs;

use crate::harness::{Server, text, wait_until};
use crate::runs::Folder;
use crate::samples::{EXAMPLES, MATE_IN_ONE};

#[test]
#[cfg_attr(windows, ignore = "it sends signals")]
fn a_client_whose_job_is_gone_says_so_and_writes_no_other_jobs_rows() {
    let mut server = Server::start();
    let backup = server.back_up();
    server.restart();
    let output = Folder::new();
    let file = output.beside("a.csv");
    let first = server.spawn(&["solve", EXAMPLES, "--output", text(&file)]);
    wait_until("the upload", || {
        server.run(&["job", "show", "1", "--json"]).stdout.contains("\"sealed\": true")
    });
    first.signal("STOP");
    server.restore(&backup);
    server.submit(MATE_IN_ONE, &[]);
    let _worker = server.worker();
    assert_eq!(server.run(&["job", "results", "1", "--format", "jsonl"]).exits(0).rows().len(), 1);
    first.signal("CONT");
    first.finish().exits(3).says("job 1 is gone");
    assert!(!file.exists());
}

#[test]
fn a_client_that_is_still_sending_adds_nothing_to_another_job() {
    let mut server = Server::start();
    let backup = server.back_up();
    server.restart();
    let mut first = server.spawn(&["solve", "--detach"]);
    first.feed(MATE_IN_ONE);
    wait_until("a chunk", || server.status()["unfinished_items"] == 1);
    server.restore(&backup);
    let mut second = server.spawn(&["solve", "--detach"]);
    second.feed(MATE_IN_ONE);
    wait_until("a chunk", || server.status()["unfinished_items"] == 1);
    first.feed(MATE_IN_ONE);
    first.finish().exits(3).says("job 1 is gone");
    let job = server.last_job();
    assert_eq!((&job["total"], &job["sealed"]), (&1.into(), &false.into()));
}

#[test]
fn a_job_that_has_lost_input_is_neither_sealed_nor_waited_for() {
    for flags in [&["--detach"][..], &[]] {
        let mut server = Server::start();
        let mut client = server.spawn(&[&["solve"], flags].concat());
        client.feed(MATE_IN_ONE);
        wait_until("a chunk", || server.status()["unfinished_items"] == 1);
        let backup = server.back_up();
        server.restart();
        // Only the third shows that the client has heard of the second. Until then it would just send that again.
        for chunks in [2, 3] {
            client.feed(MATE_IN_ONE);
            wait_until("another chunk", || server.status()["unfinished_items"] == chunks);
        }
        if flags.is_empty() {
            client.close_input();
            wait_until("the seal", || server.last_job()["sealed"] == true);
        }
        server.restore(&backup);
        client.finish().exits(3).says("restored");
    }
}

#[test]
fn a_run_does_not_take_another_runs_games_for_its_own() {
    let mut server = Server::start();
    let backup = server.back_up();
    server.restart();
    let ours = Folder::new();
    server.run(&ours.command(&["--games", "2", "--detach"])).exits(0);
    server.restore(&backup);
    // All that tells it from ours is its opening.
    let theirs = Folder::new();
    let openings = theirs.file("openings.fen", "4k3/7p/8/8/8/8/P7/4K3 w - -\n");
    let _worker = server.worker();
    server.run(&theirs.command(&["--games", "2", "--openings", &openings])).exits(0);
    ours.export(&["--format", "jsonl", "--output", "-"])
        .exits(3)
        .says("is not the job that run.toml describes");
    assert!(fs::read_to_string(ours.beside("run/run.toml")).unwrap().contains("created_unix_ms"));
}

#[test]
fn training_does_not_go_on_with_another_jobs_games() {
    let mut server = Server::start();
    let backup = server.back_up();
    server.restart();
    let _worker = server.worker();
    let trained = Folder::new();
    let train = ["train", "--out", &trained.out, "--from", "1", "--hidden", "64"];
    server.run(&Folder::new().command(&["--games", "4", "--simulations", "2"])).exits(0);
    server.run(&train).exits(0);
    server.restore(&backup);
    server.run(&Folder::new().command(&["--games", "8", "--simulations", "2"])).exits(0);
    server.run(&train).exits(3).says("is not the job that train.toml describes");
}
