//! `mine`: its rows, and how it goes through a cluster's faults.

use std::collections::BTreeSet;
use std::fs;

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::harness::{Process, Server, column, plymill, run, run_on, text, wait_until};

pub(crate) const GAMES: &str = "examples/games.pgn";
const TEXT: &str = include_str!("../examples/games.pgn");
/// White misses a mate in 2 at once, and then Black walks into a mate in 1.
const SET_POSITION: &str = "[White \"Ünal\"]\n[Black \"B\"]\n[FEN \"3r2k1/5ppp/8/8/8/8/4RPPP/4R1K1 w - - 0 30\"]\n\n\
    30. h3 Ra8 31. Re8+ Rxe8 32. Rxe8# 1-0\n\n";

fn mine(flags: &[&str]) -> Vec<Value> {
    run(&[&["mine", GAMES, "--format", "jsonl"], flags].concat()).exits(0).says("24 games in").rows()
}

#[test]
fn a_row_says_where_its_chance_stands_and_what_was_played() {
    let faulty = "[Event \"faulty\"]\n\n1. f3 e5 2. g4 Qh4\n3. Kf2 *\n\n";
    let input = [SET_POSITION, "[Variant \"Atomic\"]\n\n1. e4 *\n\n", faulty].concat();
    let mine = |flags: &[&str]| run_on(&input, &[&["mine", "--format", "jsonl"], flags].concat());
    let rows = mine(&["--all"]).exits(1).says("4 chances, 1 missed; 1 invalid; 1 of other variants").rows();
    assert_eq!(column(&rows, "id"), json!(["1-0", "1-2", "1-4", "3-3", "3-4"]));
    assert_eq!(column(&rows, "index"), json!([1, 2, 3, 4, 5]));
    assert_eq!(column(&rows, "claimed"), json!([2, 2, 1, 1, null]));
    assert_eq!(column(&rows, "played"), json!(["h2h3", "e2e8", "e1e8", "d8h4", null]));
    assert_eq!(column(&rows, "missed"), json!([true, false, false, false, null]));
    assert_eq!(rows[0]["tags"]["White"], "Ünal");
    assert!(
        rows[0]["themes"].as_array().unwrap().contains(&json!("backRankMate"))
            && rows[0]["difficulty"].is_u64()
    );
    assert_eq!(rows[4]["message"], "stdin:14: 3.'Kf2' comes after the mate");

    assert_eq!(column(&mine(&[]).rows(), "id"), json!(["1-0", "3-3", "3-4"]));
    assert_eq!(
        column(&mine(&["--all", "--missed", "--player", "üNAL"]).exits(0).rows(), "id"),
        json!(["1-0"])
    );
    assert_eq!(mine(&["--player", "Un"]).exits(0).says("give the whole name").stdout, "");
    let table =
        run_on(SET_POSITION, &["mine", "--format", "lichess"]).exits(0).says("left out 1 chance, at ply 0");
    assert_eq!(table.stdout.lines().count(), 1);
}

#[test]
fn every_puzzle_is_a_chance_and_is_sound_when_it_is_solved_again() {
    let ids = |rows: &[Value]| BTreeSet::from_iter(rows.iter().map(|row| row["id"].to_string()));
    let (puzzles, chances) = (mine(&[]), mine(&["--all"]));
    assert!(puzzles.len() > 10 && ids(&puzzles).is_subset(&ids(&chances)));
    let table = run(&["mine", GAMES, "--format", "lichess"]).exits(0).stdout;
    let solved =
        run_on(&table, &["solve", "--slack", "1", "--only", "sound", "--grade", "--format", "jsonl"]).rows();
    for name in ["id", "fen", "mate_in", "keys", "line", "themes", "difficulty"] {
        assert_eq!(column(&solved, name), column(&puzzles, name), "{name}");
    }
}

#[test]
fn each_command_names_the_other_for_a_file_that_is_not_its_own() {
    assert!(run(&["solve", GAMES, "--format", "jsonl"]).exits(0).stdout.contains("plymill mine"));
    run(&["mine", "examples/puzzles.epd"]).exits(2).says("plymill solve");
    run(&["mine", GAMES, "--format", "same"]).exits(2).says("--format epd");
}

#[test]
fn a_run_that_has_its_first_rows_ends_although_its_input_does_not() {
    let mut client = Process::start(plymill(&["mine", "--first", "2", "--format", "jsonl"]));
    client.feed(TEXT);
    assert_eq!(client.wait().exits(0).rows().len(), 2);
}

#[test]
fn the_upload_waits_for_workers_and_no_kill_changes_a_row() {
    let folder = TempDir::new().unwrap();
    let input = folder.path().join("many.pgn");
    let mut rng = fastrand::Rng::with_seed(1);
    // They take no time to mine, but room in the store.
    let empty_games = String::from_iter((0..1500).map(|_| format!("[Event \"{}\"]\n\n*\n\n", rng.u128(..))));
    fs::write(&input, [SET_POSITION, &empty_games].concat().repeat(30) + TEXT).unwrap();
    let command = ["mine", text(&input), "--mate", "2", "--format", "jsonl"];
    let expected = run(&command).exits(0).rows();

    let mut server = Server::with_lease("2s");
    let mut client = server.spawn(&command);
    client.wait_to_say("waiting for a worker");
    wait_until("blocks", || server.last_job()["total"].as_u64() > Some(5000));
    assert_eq!(server.last_job()["sealed"], false);
    client.kill();
    let mut worker = server.worker();
    wait_until("a mined block", || server.last_job()["done"] != 0);
    worker.kill();
    let backup = server.back_up();
    run(&["store", "check", "--data", text(&server.store())]).exits(0);
    server.restore(&backup);

    let _worker = server.worker();
    assert_eq!(
        server.run(&["job", "resume", "1", "--format", "jsonl"]).exits(0).says("45054 games in").rows(),
        expected
    );
    assert_eq!(server.run(&["job", "results", "1", "--format", "jsonl"]).exits(0).rows(), expected);
    let finds_alone = server.back_up();
    run(&["store", "check", "--data", text(&server.store())]).exits(0);
    let size = |file: &std::path::Path| fs::metadata(file).unwrap().len();
    assert!(size(&finds_alone) < size(&backup) / 2);
}
