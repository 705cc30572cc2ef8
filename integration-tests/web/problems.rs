//! The rows of a problem job with their play, and a position that is being set up.

use serde_json::{Value, json};

use crate::access::site::Site;
use crate::harness::column;

/// Makes every move on the coordinator's board, and counts the lines that end in checkmate.
fn mates(site: &Site, fen: &str, before: &str, steps: &Value) -> usize {
    let count = |step: &Value| {
        let pass = if step["after_pass"] == true { "0000," } else { "" };
        let moves = format!("{before}{pass}{},", step["uci"].as_str().unwrap());
        let reached = site.api(&format!("position?fen={}&moves={moves}", fen.replace(' ', "+"))).json();
        let is_mate = reached["check"] == true && reached["legal"] == json!([]);
        assert_eq!(is_mate, step["text"].as_str().unwrap().contains('#'), "{moves}");
        usize::from(is_mate) + mates(site, fen, &moves, &step["next"])
    };
    steps.as_array().unwrap().iter().map(count).sum()
}

fn mates_by_phase(site: &Site, row: &str) -> Value {
    let problem = site.api(row).json();
    let count = |phase: &Value| {
        let mates = mates(site, problem["fen"].as_str().unwrap(), "", &phase["moves"]);
        (phase["heading"].as_str().unwrap().to_owned(), mates)
    };
    problem["phases"].as_array().unwrap().iter().map(count).collect()
}

#[test]
fn problems_are_listed_with_their_twins_and_all_their_play_can_be_made() {
    let site = Site::finished("problems", &std::fs::read_to_string("../examples/problems.olv").unwrap());
    let cooked = site.all_of("problems", "finding=cooked", "before", 9);
    assert_eq!(column(&cooked, "index"), json!([4, 3]));
    let twins = &site.api("jobs/1/problems/3").json()["twins"];
    assert_eq!([&twins[0]["index"], &twins[1]["index"], &twins[2]], [&json!(2), &json!(3), &Value::Null]);
    let morphy = mates_by_phase(&site, "jobs/1/problems/1");
    assert_eq!([&morphy["Set play"], &morphy["Solution"]], [6, 7]);
    assert!(morphy["Tries"].as_u64() > Some(0));
    assert_eq!(mates_by_phase(&site, "jobs/1/problems/4")["Solutions"], 11);
    for format in ["text", "pgn", "html", "jsonl"] {
        let download = site.api(&format!("jobs/1/download/problems?format={format}"));
        assert_eq!(download.body, site.results(&["--format", format]).stdout);
    }

    let series = Site::finished("problems?stipulation=ser-h%232", "8/7k/5K2/8/8/8/8/6R1 b - -");
    assert_eq!(mates_by_phase(&series, "jobs/1/problems/1"), json!({ "Solution": 1 }));
}

#[test]
fn a_half_duplex_is_no_twin_of_the_problem_before_it() {
    let input = "BeginProblem\nStipulation #2\nPieces White Kf6 Rg1 Black Kh8\nNextProblem\n\
        Stipulation #2\nOption HalfDuplex\nPieces Black Kf6 Rg1 White Kh8\nEndProblem\n";
    let site = Site::finished("problems", input);
    for index in [1, 2] {
        let twins = &site.api(&format!("jobs/1/problems/{index}")).json()["twins"];
        assert_eq!(column(twins.as_array().unwrap(), "index"), json!([index]));
    }
}

#[test]
fn a_position_that_is_being_set_up_is_told_what_it_lacks_and_who_begins() {
    let site = Site::open(&[]);
    let judge = |board: &str, stipulation: &str| {
        site.api(&format!("setup?fen={board}+w+-+-&stipulation={stipulation}")).json()
    };
    let cause = judge("8/8/5K2/8/8/8/8/R7", "")["cause"].to_string();
    assert!(cause.contains("king"), "{cause}");
    assert_eq!(judge("7k/8/5K2/8/8/8/8/R7", "h%232"), json!({ "cause": null, "starter": "black" }));
}
