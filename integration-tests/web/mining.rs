//! The finds of a mine job, and a move that is tried in one.

use serde_json::json;

use crate::access::site::Site;
use crate::harness::{column, run};

#[test]
fn each_filter_keeps_the_finds_that_the_commands_flag_does() {
    let site = Site::finished("mine?hunt=0", &std::fs::read_to_string("../examples/games.pgn").unwrap());
    for (filter, flags) in [
        ("", &[][..]),
        ("theme=sacrifice,quietMove", &["--theme", "sacrifice,quietMove"]),
        ("min_difficulty=1300&max_difficulty=1600", &["--difficulty", "1300-1600"]),
        ("missed=true&length=2", &["--missed", "--length", "2"]),
        ("player=HASTY", &["--player", "hasty"]),
    ] {
        let command = ["mine", "examples/games.pgn", "--hunt", "0", "--format", "jsonl"];
        let mut expected = run(&[&command, flags].concat()).exits(0).rows();
        assert!(!expected.is_empty(), "{filter}");
        let download = site.api(&format!("jobs/1/download/finds?format=jsonl&{filter}"));
        assert_eq!(download.body.lines().count(), expected.len());
        assert_eq!(column(&site.all_of("finds", filter, "after", 0), "id"), column(&expected, "id"));
        expected.reverse();
        assert_eq!(column(&site.all_of("finds", filter, "before", u64::MAX), "id"), column(&expected, "id"));
    }
    let sheet =
        ["--format", "html", "--sort", "hardest", "--first", "4", "--per-page", "4", "--title", "Four"];
    let download = site.api("jobs/1/download/finds?format=html&sort=hardest&first=4&per_page=4&title=Four");
    assert_eq!(download.body, site.results(&sheet).stdout);

    for format in ["csv", "jsonl", "epd", "pgn", "lichess"] {
        let download = site.api(&format!("jobs/1/download/finds?format={format}"));
        assert_eq!(download.body, site.results(&["--format", format]).stdout);
    }

    let first = &site.api("jobs/1/finds").json()["rows"][0];
    assert_eq!(&site.api(&format!("jobs/1/finds/{}", first["place"])).json(), first);
    site.api("jobs/1/finds/0").is_refusal(404, "no find");
    site.api("jobs/1/finds?theme=pretty").is_refusal(400, "backRankMate");
}

#[test]
fn a_tried_move_is_judged_by_a_worker_and_leaves_no_job() {
    let site = Site::open(&[]);
    let _worker = site.worker();
    let judge = |uci: &str, mate: u8| {
        site.post(&format!("attempt?fen=7k/8/5K2/8/8/8/8/R7+w+-+-&moves={uci}&mate={mate}"), "")
    };
    assert_eq!(judge("f6g6", 1).json(), json!({ "mates": true, "line": ["h8g8", "a1a8"] }));
    assert_eq!([1, 2].map(|mate| judge("a1b1", mate).json()["mates"].clone()), [false, true]);
    judge("a1b2", 1).is_refusal(400, "is not a legal move");
    assert_eq!(site.api("jobs").json()["count"], 0);
}
