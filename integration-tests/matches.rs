//! `plymill match`: pairs of games, their score, and engines that behave or do not.

#[cfg(unix)]
mod engines;

use std::collections::HashSet;
use std::fs;

use plymill_net::Weights;
use serde_json::Value;

use crate::harness::{Finished, Server, run, text, wait_until};
use crate::runs::Folder;

/// The arguments must hold no space.
fn words(line: &str) -> Vec<&str> {
    line.split(' ').collect()
}

fn play(line: &str) -> Finished {
    run(&[&["match"], &words(line)[..]].concat())
}

fn network(folder: &Folder, name: &str, seed: u64) -> String {
    folder.file(name, Weights::random("flat 64".parse().unwrap(), seed).unwrap().to_bytes())
}

fn games_in(path: &str) -> Vec<Value> {
    fs::read_to_string(path).unwrap().lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn each_opening_is_played_with_both_colours_and_the_stronger_side_wins() {
    let folder = Folder::new();
    let path = folder.file("games.jsonl", "");
    let score = play(&format!("none none --simulations-a 300 --simulations 2 --games 20 --json -o {path}"))
        .exits(0)
        .json();
    let games = games_in(&path);
    let strong = "none (300 simulations)";
    let weak = "none (2 simulations)";
    for [one, other] in games.as_chunks().0 {
        assert_eq!(
            [&one["white"], &one["black"], &other["white"], &other["black"]],
            [strong, weak, weak, strong]
        );
        assert_eq!(one["fen"], other["fen"]);
        assert!(one["fen"].as_str().unwrap().ends_with(" 3"));
    }
    assert_eq!(games.iter().map(|game| &game["fen"]).collect::<HashSet<_>>().len(), 10);
    for (colour, side, won) in [("as_white", "white", "1-0"), ("as_black", "black", "0-1")] {
        let wins = games.iter().filter(|game| game[side] == strong && game["result"] == won);
        assert_eq!(score[colour]["wins"], wins.count());
    }
    assert_eq!(score["games"], 20);
    assert!(score["elo_low"].as_f64().unwrap() > 0.0, "{score}");
}

#[test]
fn openings_differ_as_far_as_they_can_and_follow_the_seed() {
    let starts = |flags: &str| {
        let played = play(&format!("none none --simulations 1 -o - {flags}")).exits(0);
        let fens = played.stdout.lines().filter(|line| line.starts_with("[FEN"));
        (fens.map(String::from).collect::<HashSet<_>>(), played)
    };
    assert_eq!(starts("--games 36 --random-plies 1-1").0.len(), 18);
    starts("--games 40 --random-plies 1-1").1.says("of the 20 openings, 18 differ");
    assert_ne!(starts("--games 4 --seed 1").0, starts("--games 4 --seed 2").0);
    let folder = Folder::new();
    let fen = "4k3/ppp5/8/8/8/8/PPP5/4K3 b - - 0 1";
    let given = starts(&format!("--games 2 --openings {}", folder.file("openings", fen))).0;
    assert_eq!(Vec::from_iter(given), [format!("[FEN \"{fen}\"]")]);
}

#[test]
fn threads_kills_and_rechecks_change_no_game() {
    let mut server = Server::with_lease("2s");
    let folder = Folder::new();
    let sides =
        format!("{} {} --games 24 --simulations 600", network(&folder, "a", 1), network(&folder, "b", 2));
    let [calm, shaken] = ["calm.jsonl", "shaken.jsonl"].map(|name| folder.file(name, ""));
    let score = play(&format!("{sides} --threads 3 -o {calm}")).exits(0).stdout;

    let mut victim = server.worker();
    let playing = server.spawn(&words(&format!("match {sides} --recheck 0.5 -o {shaken}")));
    let done = || server.run(&["job", "list", "--json"]).json()[0]["done"].as_u64().unwrap_or(0);
    wait_until("a game", || done() > 0);
    victim.kill();
    server.restart();
    let _workers = [server.worker(), server.worker()];
    assert_eq!(playing.finish().exits(0).stdout, score);
    assert!(games_in(&calm) == games_in(&shaken));
    assert_eq!(server.last_job()["rechecks"]["contradicted"], 0);
    assert!(server.run(&words("export last --format jsonl -o -")).exits(0).rows() == games_in(&calm));
    server.process.kill();
    let checked = run(&["store", "check", "--data", text(&server.store()), "--json"]).exits(0).json();
    assert_eq!(checked["networks"], 2);
}

#[test]
#[cfg_attr(windows, ignore = "no file there can have such a name")]
fn a_network_scores_half_against_itself_and_its_name_stays_text() {
    let folder = Folder::new();
    let net = network(&folder, "a\"]\n[b\\", 1);
    let played = play(&format!("{net} {net} --games 4 --simulations 20 -o -")).exits(0).says("50.0%, +0 Elo");
    assert_eq!(played.stdout.matches("/a\\\"] [b\\\\ (20 simulations)\"]\n").count(), 8);
}

#[test]
fn a_side_may_play_by_the_clock() {
    let played = play("none none --time-a 1ms --simulations-b 1 --games 2 --recheck 1 --json").exits(0);
    let score = played.says("none is rechecked").json();
    assert_eq!([&score["games"], &score["a"]["milliseconds"], &score["b"]["nodes"]], [2, 1, 1]);
}

#[test]
fn impossible_matches_are_refused() {
    for (line, cause) in [
        ("none none --games 3", "even number"),
        ("none none --games 0", "even number"),
        ("none none --games 200002", "to 200000"),
        ("none none --nodes-b 0", "a move takes"),
        ("none none --time 10us", "a move takes"),
        ("none none --random-plies 5-2", "random_plies"),
        ("none none --fen x", "--fen"),
        ("none stockfish", "engine:NAME"),
        ("none none -o games.gif", "plymill export"),
    ] {
        play(line).exits(2).says(cause);
    }
}

#[test]
fn a_sequential_test_stops_the_job_at_its_deciding_pair() {
    let folder = Folder::new();
    let (store, games) = (folder.beside("store"), folder.beside("games.jsonl"));
    let test = "none none --sprt --elo1 100 --games 2000 --simulations-a 100 --simulations-b 2 --json";
    let score = play(&format!("{test} --data {} -o {}", text(&store), text(&games)))
        .exits(0)
        .says("H1 accepted")
        .json();
    assert!(score["sprt"]["llr"].as_f64() >= score["sprt"]["upper"].as_f64());
    assert_eq!(score["games"], games_in(text(&games)).len());
    assert_eq!(score["pairs"], play(&format!("{test} --threads 1")).exits(0).json()["pairs"]);

    let job = run(&["job", "show", "1", "--data", text(&store), "--json"]).exits(0).json();
    assert!(job["state"] == "done" && job["done"].as_u64() < Some(2000), "{job}");
    run(&["store", "check", "--data", text(&store)]).exits(0);
    let exported = run(&["export", "1", "--data", text(&store), "--format", "jsonl", "-o", "-"]).exits(0);
    assert_eq!(score["games"], exported.rows().len());

    let even = "none none --sprt --elo1 100 --simulations 2 --json --games";
    assert_eq!(play(&format!("{even} 200")).exits(0).json()["sprt"]["accepted"], "H0");
    assert!(play(&format!("{even} 2")).exits(0).says("undecided").json()["sprt"]["accepted"].is_null());
    play("none --sprt --elo0 5 --elo1 5").exits(2).says("elo1 must be from");
}
