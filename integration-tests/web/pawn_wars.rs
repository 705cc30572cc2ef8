//! Replaying games, and the move jobs behind a person's game.

use std::io::Write;
use std::net::TcpStream;

use serde_json::{Value, json};

use crate::access::site::{NOBODY, Site};
use crate::harness::{run, run_on, wait_until};
use crate::runs::Folder;

#[test]
fn games_are_listed_replayed_and_downloaded_as_they_are_exported() {
    let site = Site::open(&[]);
    let folder = Folder::new();
    let _worker = site.worker();
    // The second job's numbers do not start at 1.
    for games in ["2", "60"] {
        site.run(NOBODY, &folder.command(&["--games", games, "--simulations", "4"])).exits(0);
    }
    let export = |format| site.run(NOBODY, &["export", "2", "--format", format, "--output", "-"]).exits(0);
    for format in ["pgn", "jsonl"] {
        assert_eq!(site.api(&format!("jobs/2/download/games?format={format}")).body, export(format).stdout);
    }
    let numbers = |after: u64| {
        let page = site.api(&format!("jobs/2/games?after={after}")).json();
        page["games"]
            .as_array()
            .unwrap()
            .iter()
            .map(|game| game["game"].as_u64().unwrap())
            .collect::<Vec<_>>()
    };
    assert_eq!(
        [numbers(0), numbers(52), numbers(u64::MAX)],
        [(3..=52).collect(), (53..=60).collect(), vec![]]
    );
    let last = site.api("jobs/2/games?before=1000").json();
    assert_eq!([&last["games"][0]["game"], &last["games"][49]["game"]], [11, 60]);
    assert_eq!([&last["has_earlier"], &last["has_later"], &last["has_network"]], [true, false, false]);

    let stored = &export("jsonl").rows()[4];
    let replay = site.api("jobs/2/games/7").json();
    let (end, searched) = replay["positions"].as_array().unwrap().split_last().unwrap();
    assert_eq!(
        searched.iter().map(|each| each["thought"]["played"]["uci"].clone()).collect::<Value>(),
        stored["moves"]
    );
    assert_eq!([&replay["result"], &end["thought"]], [&stored["result"], &Value::Null]);
    let first = &searched[0]["thought"];
    let near = |one: &Value, other: &Value| (one.as_f64().unwrap() - other.as_f64().unwrap()).abs() < 1e-3;
    assert!(near(&first["value"], &stored["search_values"][0]));
    assert!(near(
        &first["policy"][0]["weight"],
        &stored["policies"][0][first["policy"][0]["uci"].as_str().unwrap()]
    ));
    for number in [0, 2, 61] {
        site.api(&format!("jobs/2/games/{number}")).is_refusal(404, "has not played");
    }
}

#[test]
fn a_reply_is_a_job_of_top_priority_that_a_worker_answers_with_the_network_asked_for() {
    let site = Site::open(&[]);
    let folder = Folder::new();
    let engine = |net: &str| {
        let said =
            run_on("position startpos moves e2e4\ngo nodes 200\n", &["uci", "--net", net]).exits(0).stdout;
        said.rsplit("bestmove ").next().unwrap()[..4].to_owned()
    };
    let reply = |job: u64| site.post(&format!("play?moves=e2e4&simulations=200&job={job}"), "").json();
    let (first, worker) = std::thread::scope(|scope| {
        let waiting = scope.spawn(|| reply(0));
        wait_until("the job", || site.api("jobs").json()["count"] == 1);
        let job = site.api("jobs/1").json();
        assert_eq!([&job["kind"], &job["priority"], &job["total"]], [&json!("move"), &json!(100), &json!(1)]);
        let worker = site.worker();
        (waiting.join().unwrap(), worker)
    });
    assert_eq!(first["played"]["uci"], engine("builtin"));
    assert_eq!(site.api("jobs").json()["count"], 0);

    let random = folder.file("random.safetensors", "");
    run(&["net", "new", "--hidden", "16", "--output", &random]).exits(0);
    site.run(NOBODY, &folder.command(&["--games", "1", "--net", &random])).exits(0);
    drop(worker);
    // It has not seen the network, and so must fetch it.
    let _newcomer = site.worker();
    let second = reply(2);
    assert_eq!(second["played"]["uci"], engine(&random));
    assert_ne!(second["value"], first["value"]);
    assert_eq!(site.api("jobs/2/games").json()["has_network"], true);
}

#[test]
fn a_game_keeps_to_the_rules() {
    let site = Site::open(&[]);
    assert_eq!(site.api("play").json()["legal"].as_array().unwrap().len(), 18);
    let thrice = "e1d1,e8d8,d1e1,d8e8,".repeat(2);
    let drawn = site.api(&format!("play?moves={thrice}")).json();
    assert_eq!([&drawn["ending"], &drawn["legal"]], [&json!("repetition"), &json!([])]);
    assert_eq!(site.api("play?fen=7k/P7/8/8/8/8/8/7K+w+-+-&moves=a7a8q").json()["winner"], "white");
    site.post(&format!("play?moves={thrice}"), "").is_refusal(400, "the game is over");
    site.api(&format!("play?moves={thrice}e2e4")).is_refusal(400, "ply 9, e2e4, is not legal");
    site.post("play?simulations=0", "").is_refusal(400, "simulations");
    site.post("play?job=9", "").is_refusal(404, "there is no job 9");
}

#[test]
fn a_move_that_a_killed_coordinator_had_not_answered_is_gone_after_the_restart() {
    let mut site = Site::open(&[]);
    let mut asking = TcpStream::connect(site.web.trim_start_matches("http://")).unwrap();
    asking.write_all(b"POST /api/play HTTP/1.1\r\nHost: localhost\r\nContent-Length: 0\r\n\r\n").unwrap();
    wait_until("the job", || site.run(NOBODY, &["job", "show", "1"]).code == Some(0));
    site.process.kill();
    assert_eq!(run(&["job", "list", "--json", "--data", &site.file("store")]).exits(0).json(), json!([]));
    run(&["store", "check", "--data", &site.file("store")]).exits(0);
}

#[test]
fn a_reply_in_a_small_ending_is_perfect_unless_that_is_turned_off() {
    let site = Site::open(&[]);
    let _worker = site.worker();
    let reply = |more: &str| {
        site.post(&format!("play?fen=8/8/8/4k3/8/8/3KP3/8+w+-+-&simulations=1{more}"), "").json()
    };
    assert!(reply("")["proven_plies"].as_i64() > Some(10));
    assert!(reply("&exact_endings=false")["proven_plies"].is_null());
}
