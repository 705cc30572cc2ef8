//! `problem`: its rows, its limits and its formats.

mod cluster;

use std::fs;

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::harness::{Finished, column, run, run_on, text};

const PROBLEMS: &str = "\
k7/8/2K5/8/8/8/8/7R w - - stip \"#2\"; id \"direct\";
8/8/R7/6Q1/1n6/7p/7P/5k1K w - - stip \"s#2\"; id \"self\";
k7/8/2K5/8/8/8/8/7R b - - stip \"h#2\"; id \"help\";
k7/8/2K5/8/8/8/8/7R w - - stip \"ser-#3\"; id \"series\";
8/8/8/8/2k5/8/8/R3K3 b - - stip \"h#1\"; id \"none\";
k7/8/2K5/8/8/8/8/7R w - - stip \"hs#3\"; id \"fairy\";
k7/8/2K5/8/8/8/8/7R w - - stip \"h#999\"; id \"long\";
";
/// It has more solutions than could ever be listed.
const ENDLESS: [&str; 4] = ["--fen", "k7/8/8/8/8/8/2QR4/4K3 b - -", "--stipulation", "h#9"];

fn problem(flags: &[&str]) -> Finished {
    run_on(PROBLEMS, &[&["problem", "--format", "jsonl"], flags].concat())
}

fn count(list: &Value) -> usize {
    list.as_array().unwrap().len()
}

#[test]
fn each_problem_gets_its_row_in_order() {
    let rows = problem(&[])
        .exits(1)
        .says("7 problems in")
        .says("4 solved, 1 no_solution, 1 invalid, 1 skipped")
        .rows();
    assert_eq!(column(&rows, "index"), json!([1, 2, 3, 4, 5, 6, 7]));
    assert_eq!(
        column(&rows, "status"),
        json!(["solved", "solved", "solved", "solved", "no_solution", "skipped", "invalid"])
    );
    assert_eq!(column(rows[0]["keys"].as_array().unwrap(), "san"), json!(["Kb6", "Kc7"]));
    assert_eq!((count(&rows[2]["solutions"]), &rows[2]["findings"][0]["kind"]), (22, &json!("cooked")));
    assert_eq!(rows[2]["solutions"][0], json!(["a8a7", "c6c7", "a7a8", "h1a1"]));
    assert!(rows.iter().all(|row| row["play"].is_null() && row["limit"].is_null()));
}

#[test]
fn no_split_and_no_table_size_changes_a_row() {
    let whole = problem(&["--play", "--threads", "1"]).answers();
    assert!(whole[..4].iter().all(|row| row["play"].is_object()));
    for flags in [&["--split", "always"][..], &["--slice-nodes", "100", "--memory", "1MiB"]] {
        assert_eq!(problem(&[&["--play", "--threads", "3"], flags].concat()).answers(), whole, "{flags:?}");
    }
}

#[test]
fn the_selectors_know_a_problems_statuses() {
    let ids =
        |flags: &[&str]| column(&problem(&[flags, &["--fail-on", "none"]].concat()).exits(0).rows(), "id");
    assert_eq!(ids(&["--only", "no_solution,skipped"]), json!(["none", "fairy"]));
    assert_eq!(ids(&["--except", "solved,invalid"]), json!(["none", "fairy"]));
    problem(&["--only", "no_mate"]).exits(2).says("--only").says("no_solution");
    problem(&["--max-solutions", "1000001"]).exits(2).says("1000000");
    run(&["problem", "--stipulation", "h#2"]).exits(2).says("--fen");
}

#[test]
fn a_limit_cuts_a_row_short_and_says_so() {
    let row = |flags: &[&str]| {
        run(&[&["problem", "--format", "jsonl"], flags].concat()).says("1 cut short by a limit")
    };
    let cut = row(&ENDLESS).exits(0).json();
    assert_eq!(
        (count(&cut["solutions"]), &cut["status"], &cut["limit"]),
        (10_000, &json!("solved"), &json!("solutions"))
    );
    assert!(cut["message"].as_str().unwrap().contains("more than 10,000 solutions"));

    let opening = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq -";
    let cut = row(&["--fen", opening, "--stipulation", "s#40", "--time", "50ms"]).exits(1).json();
    assert_eq!((&cut["status"], &cut["limit"]), (&json!("unknown"), &json!("time")));
}

#[test]
fn a_kept_job_gives_its_rows_again_in_any_format() {
    let folder = TempDir::new().unwrap();
    let (store, page) = (folder.path().join("store"), folder.path().join("page.html"));
    let kept = ["--data", text(&store), "--fail-on", "none"];
    let results = |flags: &[&str]| run(&[&["job", "results", "last"], &kept[..], flags].concat());
    let german =
        run_on(PROBLEMS, &[&["problem", "--notation", "german"], &kept[..]].concat()).exits(0).stdout;
    assert!(german.contains("2.Th8#"), "{german}");
    assert_eq!(results(&["--notation", "german"]).exits(0).stdout, german);
    assert_eq!(results(&["--format", "jsonl"]).answers(), problem(&["--play"]).answers());
    assert_eq!(results(&["--format", "pgn", "--only", "solved"]).exits(0).stdout.matches("[FEN ").count(), 4);
    results(&["--output", text(&page), "--title", "Originals"]).exits(0);
    assert!(fs::read_to_string(&page).unwrap().contains("<title>Originals"));

    results(&["--format", "csv"]).exits(2).says("text, table, jsonl, pgn, html");
    results(&["--sort", "easiest"]).exits(2).says("not graded");
    run(&["job", "retry", "last", "--time", "1", "--data", text(&store)]).exits(2).says("plymill problem");
    run(&["export", "last", "--output", text(&page.with_extension("pgn")), "--data", text(&store)])
        .exits(2)
        .says("job results");
    let job = run(&["job", "show", "last", "--json", "--data", text(&store)]).exits(0).json();
    assert_eq!(
        (&job["kind"], &job["summary"]["solved"], &job["settings"]["play"]),
        (&json!("problem"), &json!(4), &json!(true))
    );
    run(&["store", "check", "--data", text(&store)]).exits(0);
}
