//! JSON and JSON Lines.

use plymill_puzzles::{Format, InputFormat, ReadOptions, Row, Status, Verdict};

use crate::pgn::MORPHY;
use crate::writers::written;
use crate::{BACK_RANK, assert_invalid, claims, lines, read, read_with, tag, without_sources};

pub(crate) fn objects() -> [String; 2] {
    [
        format!(
            r#"{{"id": 1, "fen": "{MORPHY}", "mate_in": 2, "solution": ["Ra6", "bxa6"], "by": "A {{\"B\"]"}}"#
        ),
        format!(r#"{{"id": "b", "tries": [{{"san": "Ra7"}}], "FEN": "{BACK_RANK}", "type": "Mate in One"}}"#),
    ]
}

#[test]
fn objects_are_rows_however_they_are_laid_out() {
    let [one, other] = objects();
    let clean = without_sources(read(format!("{one}\n{other}\n")));
    assert_eq!(claims(&clean), [Some(2), Some(1)]);
    assert_eq!((clean[0].id.as_deref(), tag(&clean[0], "by")), (Some("1"), Some("A {\"B\"]")));
    assert_eq!(lines(&clean[0]), ["Ra6 bxa6"]);
    let list: serde_json::Value = serde_json::from_str(&format!("[{one},{other}]")).unwrap();
    for text in [
        list.to_string(),
        list.to_string().replace('/', "\\/"),
        format!("\u{feff}{list:#}").replace('\n', "\r\n"),
        format!("My puzzles\n\n{one}\n\n# note\n{other}"),
        format!(
            r#"{{"about": {{"format": "fen", "url": "https://example.org/i/j/l/m/o/t/u"}}, "puzzles": {list:#}, "count": 2}}"#
        ),
        format!(r#"[{{"chapter": 1, "puzzles": [{one}]}}, {{"chapter": 2, "puzzles": [{other}]}}]"#),
    ] {
        assert_eq!(without_sources(read(&text)), clean, "{text}");
    }
    assert_eq!(claims(&read(format!("[\"{MORPHY} dm 2\", \"{BACK_RANK}\"]"))), [Some(2), None]);
    assert_eq!(read("[]"), []);
}

#[test]
fn a_list_on_one_line_may_be_longer_than_any_limit() {
    assert_eq!(read(format!("[{}]", vec![objects()[0].clone(); 20_000].join(","))).len(), 20_000);
}

#[test]
fn a_faulty_object_costs_only_itself_and_names_its_line() {
    let [one, _] = objects();
    let huge = one.replace("A {", &"x".repeat(3 << 20));
    for (faulty, cause) in [
        (&one[..one.len() - 5], "line 2 is not JSON"),
        (&one[..70], "line 2 is not JSON"),
        (&one[8..], "line 2 is not JSON"),
        (r#"{"id": 2}"#, "no column holds a FEN"),
        (r#"{"id": 2, "fen": null}"#, "no FEN"),
        (&huge, "limit of 1 MiB"),
    ] {
        let puzzles = read(format!("{one}\n{faulty}\n{one}\n"));
        assert_invalid(&puzzles[1], cause);
        assert_eq!((puzzles.len(), &*puzzles[2].source, puzzles[2].admit().is_ok()), (3, "in:3", true));
    }
    assert_invalid(&read(format!("[{one},\n{{\"id\": 2}}, {one}]"))[1], "no column holds a FEN");
    assert_invalid(&read(format!("[{one},"))[1], "cut off");
    assert_invalid(&read(format!("[{one},{}", "[".repeat(1000)))[1], "nested more than 64");
    let other = read_with(r#"{"name": "a package"}"#, &ReadOptions::default()).unwrap_err();
    assert!(other.to_string().contains("does not start with positions"), "{other}");
}

#[test]
fn a_lichess_object_starts_one_move_early() {
    let object = r#"{"PuzzleId": "a", "FEN": "6k1/1p3ppp/8/8/8/8/8/R3K3 b - - 0 30", "Moves": "b7b6 a1a8", "Themes": ["mate"]}"#;
    for format in [None, Some(InputFormat::Json), Some(InputFormat::Lichess)] {
        let puzzle = &read_with(object, &ReadOptions { format, ..Default::default() }).unwrap()[0];
        assert_eq!(puzzle.first_move.as_deref(), Some("b7b6"));
    }
}

#[test]
fn our_own_rows_read_back() {
    let mut puzzles =
        read(format!("{MORPHY} id \"=a\"; c0 \"{BACK_RANK}\";\n{MORPHY} pv Ra6 bxa6 b7#\n{MORPHY} dm 3"));
    puzzles[0].tags[0].0 = "fen".into();
    let line = ["a1a6", "b7a6", "b6b7"].map(String::from).to_vec();
    let verdict = Verdict { fen: Some(MORPHY.into()), status: Status::Mate, line, ..Verdict::default() };
    let rows = Vec::from_iter(puzzles.iter().map(|puzzle| Row {
        index: 1,
        puzzle: puzzle.clone(),
        verdict: verdict.clone(),
    }));
    for format in [Format::Jsonl, Format::Csv] {
        let again = read(written(format, &rows));
        let traits = |puzzle: &plymill_puzzles::Puzzle| {
            (
                puzzle.id.clone(),
                puzzle.fen.clone(),
                puzzle.tags.clone(),
                puzzle.claimed,
                puzzle.claim_inferred,
            )
        };
        assert_eq!(Vec::from_iter(again.iter().map(traits)), Vec::from_iter(puzzles.iter().map(traits)));
    }
}
