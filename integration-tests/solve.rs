//! `solve` and the other commands that need no server.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::Stdio;

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::harness::{Process, plymill, run, run_on, text, wait_until};
use crate::samples::{self, ENDLESS, EXAMPLES, MATE_IN_ONE};

const JSONL: [&str; 3] = ["solve", "--format", "jsonl"];

fn only_row(input: &str, flags: &[&str], code: i32) -> Value {
    let [row] = run_on(input, &[&JSONL, flags].concat()).exits(code).rows().try_into().unwrap();
    row
}

fn pick(row: &Value, names: &[&str]) -> Value {
    names.iter().map(|name| row[name].clone()).collect()
}

#[test]
fn the_examples_are_solved() {
    let solved = run(&["solve", EXAMPLES])
        .exits(0)
        .says("13 puzzles in")
        .says("12 mate, 1 no_mate; 1 cooked, 1 short");
    assert!(solved.stdout.contains("f8=R") && solved.stdout.contains("O-O-O#"), "{}", solved.stdout);
}

#[test]
fn a_row_has_the_documented_fields() {
    let input = "kbK5/pp6/1P6/8/8/8/8/R7 w - - dm 2; id \"morphy\"; c0 \"quiet\";";
    let expected = json!({
        "index": 1, "id": "morphy", "source": "stdin:1", "tags": {"c0": "quiet"},
        "fen": "kbK5/pp6/1P6/8/8/8/8/R7 w - - 0 1", "claimed": 2,
        "status": "mate", "mate_in": 2, "no_mate_within": 1, "shortest": true, "all_keys": true,
        "keys": [{"uci": "a1a6", "san": "Ra6", "mate_in": 2}], "line": ["a1a6", "b7a6", "b6b7"],
        "findings": [], "limit": null, "message": null, "nodes": null, "seconds": null, "claim_inferred": false,
    });
    assert_eq!(run_on(input, &JSONL).exits(0).answers(), [expected]);
}

#[test]
fn answers_do_not_depend_on_threads_splits_or_memory() {
    let input = samples::puzzles(1, 120);
    for goal in ["keys", "shortest", "any"] {
        let solve = |flags: &[&str]| {
            run_on(&input, &[&JSONL[..], &["--goal", goal], flags].concat()).exits(0).answers()
        };
        let plain = solve(&["--threads", "1", "--split", "never"]);
        for status in ["mate", "no_mate"] {
            assert!(plain.iter().filter(|row| row["status"] == status).count() > 20);
        }
        assert_eq!(solve(&["--threads", "3", "--split", "always", "--memory", "1MB"]), plain);
        assert_eq!(solve(&["--threads", "4"]), plain);
    }
}

#[test]
fn the_distance_comes_from_the_flag_the_claim_or_the_search() {
    let names = ["status", "claimed", "mate_in", "no_mate_within"];
    for (input, flags, expected) in [
        ("7k/8/5K2/8/8/8/8/R7 w - -", &[][..], json!(["mate", null, 2, 1])),
        ("7k/8/5K2/8/8/8/8/R7 w - - dm 2", &["--mate", "1"], json!(["no_mate", 2, null, 1])),
        ("7k/8/5K2/8/8/8/8/R7 b - - dm -1", &["--mate", "4"], json!(["mate", -1, -2, 1])),
        ("7k/8/5K2/8/8/8/8/R7 b - -", &["--mate", "-1"], json!(["no_mate", null, null, 1])),
    ] {
        assert_eq!(pick(&only_row(input, flags, 0), &names), expected, "{input} {flags:?}");
    }
}

#[test]
fn a_limit_gives_unknown_and_keeps_what_was_disproved() {
    for split in ["never", "always"] {
        for (flag, value, limit) in [("--nodes", "100000", "nodes"), ("--time", "0.3", "time")] {
            let row = only_row(ENDLESS, &[flag, value, "--split", split], 1);
            assert_eq!(pick(&row, &["status", "limit", "mate_in"]), json!(["unknown", limit, null]));
            assert!(row["no_mate_within"].as_u64().unwrap() < 40);
        }
    }
    assert!(
        only_row(ENDLESS, &["--nodes", "100000", "--split", "never"], 1)["no_mate_within"].as_u64()
            >= Some(2)
    );
}

#[test]
fn a_bad_record_costs_only_its_own_row() {
    let input = format!("{MATE_IN_ONE}8/8/8/8/8/8/8/K7 w - -\n{MATE_IN_ONE}");
    let rows = run_on(&input, &JSONL).exits(1).rows();
    assert_eq!(
        rows.iter().map(|row| row["status"].clone()).collect::<Value>(),
        json!(["mate", "invalid", "mate"])
    );
    let message = rows[1]["message"].as_str().unwrap();
    assert!(message.starts_with("stdin:2: ") && message.contains("king"), "{message}");
    run_on(&input, &["solve", "--fail-on", "none"]).exits(0);
}

#[test]
fn only_filters_rows_and_fail_on_sees_them_all() {
    let rows = run(&["solve", EXAMPLES, "--format", "jsonl", "--only", "cooked", "--fail-on", "no_mate"])
        .exits(1)
        .rows();
    assert_eq!(rows.iter().map(|row| row["id"].clone()).collect::<Value>(), json!(["cooked"]));
}

#[test]
fn wrong_arguments_and_unreadable_input_exit_with_2() {
    let folder = TempDir::new().unwrap();
    let input = folder.path().join("in.csv");
    fs::write(&input, MATE_IN_ONE).unwrap();
    for (args, cause) in [
        (&["solve", "missing.epd"][..], "missing.epd"),
        (&["solve", EXAMPLES, "--mate", "251"], "from 1 to 250"),
        (&["solve", EXAMPLES, "--time", "NaN"], "seconds"),
        (&["solve", EXAMPLES, "--only", "cooks"], "cooked"),
        (&["solve", EXAMPLES, "--memory", "64"], "1MB"),
        (&["solve", EXAMPLES, "--detach"], "--server"),
        (&["solve", EXAMPLES, "--output", "missing/out.csv"], "missing/out.csv"),
        (&["solve", EXAMPLES, "--output", "out.xls"], "--format"),
        (&["solve", text(&input), "--output", text(&input)], "overwrite"),
        (&["job", "list"], "--server"),
        (&["job", "list", "--data", text(folder.path())], "no store"),
        (&["coordinator", "--data", text(folder.path()), "--listen", "0.0.0.0:0"], "--insecure"),
        (&["perft", "--fen", "8/8", "--depth", "1"], "--fen"),
    ] {
        assert_eq!(run(args).exits(2).says(cause).stdout, "");
    }
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
}

#[test]
#[cfg_attr(windows, ignore = "it sends signals")]
fn the_output_file_appears_complete_and_nothing_else_is_left() {
    let folder = TempDir::new().unwrap();
    let output = folder.path().join("rows.csv");
    let start = |args: &[&str]| {
        let mut command = plymill(&[&["solve", "--output", text(&output)], args].concat());
        command.env("TMPDIR", folder.path());
        Process::start(command)
    };
    let mut interrupted = start(&[]);
    interrupted.feed(&format!("{MATE_IN_ONE}{ENDLESS}"));
    wait_until("the draft and the store", || fs::read_dir(folder.path()).unwrap().count() == 2);
    interrupted.signal("INT");
    interrupted.wait().exits(130);
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0);

    start(&[EXAMPLES]).finish().exits(0);
    let rows = fs::read_to_string(&output).unwrap();
    assert!(rows.starts_with("index,id,") && rows.lines().count() == 14, "{rows}");
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
}

#[test]
fn rows_appear_while_the_input_is_still_open() {
    let mut solve = Process::start(plymill(&JSONL));
    solve.feed(MATE_IN_ONE);
    wait_until("the first row", || solve.stdout().ends_with('\n'));
    solve.feed(MATE_IN_ONE);
    assert_eq!(solve.finish().exits(0).rows().len(), 2);
}

#[test]
fn a_closed_pipe_ends_the_command_quietly() {
    let folder = TempDir::new().unwrap();
    let input = folder.path().join("many.epd");
    fs::write(&input, MATE_IN_ONE.repeat(5000)).unwrap();
    let mut solve = plymill(&[&JSONL[..], &[text(&input)]].concat());
    let mut solve = solve.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    BufReader::new(solve.stdout.take().unwrap()).read_line(&mut String::new()).unwrap();
    let ended = solve.wait_with_output().unwrap();
    assert_eq!((ended.status.code(), String::from_utf8(ended.stderr).unwrap()), (Some(0), String::new()));
}

#[test]
fn perft_counts_moves() {
    assert_eq!(run(&["perft", "--depth", "4"]).exits(0).stdout, "197281\n");
}

/// A change that is meant to alter the search updates this count. Any other must leave it.
#[test]
fn bench_visits_the_pinned_number_of_nodes() {
    let bench = run(&["bench", "--json"]).exits(0).json();
    assert_eq!(pick(&bench, &["puzzles", "mates", "nodes"]), json!([20, 20, 990_935]));
}
