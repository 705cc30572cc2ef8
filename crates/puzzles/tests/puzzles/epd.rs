//! FEN and EPD lines.

use plymill_puzzles::{InputFormat, Puzzle, ReadOptions, Rejection};

use crate::{BACK_RANK, assert_invalid, claimed, lines, read, read_with, tag};

fn after_fen(rest: &str) -> Puzzle {
    crate::argument(&format!("{BACK_RANK} {rest}"))
}

#[test]
fn a_stipulation_that_is_no_directmate_is_left_to_the_other_command() {
    for stipulation in ["h#3", "S#2", "=2", "ser-h=7", "h#2 b) Ka1-b1"] {
        let rejection = after_fen(&format!("stip \"{stipulation}\";")).rejection;
        assert!(
            matches!(rejection, Some(Rejection::Skipped(cause)) if cause.contains("`plymill problem`")),
            "{stipulation}"
        );
    }
    assert_eq!(after_fen("stip \"#2\";").rejection, None);
}

#[test]
fn claims_in_every_spelling() {
    for (rest, claim) in [
        ("", None),
        ("dm 2;", Some(2)),
        ("; DM  2", Some(2)),
        ("3 40 dm -2; # lost", Some(-2)),
        ("dm 2 # easy", Some(2)),
        ("bm #3;", Some(3)),
        ("bm # 3;", Some(3)),
        ("bm #-3;", Some(-3)),
        ("bm Ra8#; dm 1;", Some(1)),
        ("bm #1; dm 1;", Some(1)),
        ("dm 0;", None),
        ("ce 32764;", Some(2)),
        ("ce -32755;", Some(-6)),
        ("ce 32766; dm 3;", Some(3)),
        ("ce 450;", None),
        ("ce 32267;", Some(250)),
        ("ce 32266;", None),
        ("ce -32768;", None),
        ("dm 1; Claim 0; pv Ra8#;", None),
        ("pv Ra8#;", Some(1)),
        ("c0 \"dm 5; bm #4\";", None),
        ("id \"x\" dm 2;", Some(2)),
        ("id \"open; dm 2;", Some(2)),
        ("0 1 Ra7 dm 1", Some(1)),
        ("bm Ra7 dm 2", Some(2)),
        ("bm Ra7 #2;", Some(2)),
        ("dm 2, bm Ra7", Some(2)),
        ("c0 \"White mates in 3\";", Some(3)),
        ("c0 \"mate in 3\"; dm 2;", Some(2)),
        ("#2", Some(2)),
        ("dm2;", Some(2)),
        ("DM: 2;", Some(2)),
        ("bm#-2;", Some(-2)),
        ("00:01; mate in 4;", Some(4)),
        ("bm #3; (#5 @ C1/R0);", Some(3)),
        ("(#5 @ C1/R0); bm #3;", Some(3)),
    ] {
        let puzzle = after_fen(rest);
        assert_eq!((claimed(&puzzle), puzzle.admit().err()), (claim, None), "{rest}");
    }
}

#[test]
fn other_opcodes_become_tags_with_unique_names() {
    let puzzle = after_fen(r#"id "a; \"b\""; bm Ra8# Ra7; c0 “one”; c0 "two"; noop;"#);
    assert_eq!(puzzle.source, "--fen");
    assert_eq!(puzzle.id.as_deref(), Some(r#"a; "b""#));
    let tags = ["bm", "c0", "c0_2", "noop"].map(|name| tag(&puzzle, name).unwrap());
    assert_eq!(tags, ["Ra8# Ra7", "one", "two", ""]);
}

#[test]
fn counters_come_from_fields_or_opcodes() {
    for (rest, counters) in [
        ("", "0 1"),
        ("7", "7 1"),
        ("1 0", "1 1"),
        ("7 30;dm 1", "7 30"),
        ("fmvn 9;", "0 9"),
        ("fmvn 9; hmvc 4;", "4 9"),
    ] {
        assert_eq!(after_fen(rest).admit().unwrap().fen, format!("{BACK_RANK} {counters}"));
    }
}

#[test]
fn doubtful_operations_are_refused_with_their_cause() {
    for (rest, cause) in [
        ("dm two;", "dm needs a number"),
        ("dm 99999999999;", "at most 250"),
        ("dm 251;", "from 1 to 250"),
        ("dm 2; bm #3;", "both mate in 2 and in 3"),
        ("0 1 +0+0", "counts checks"),
        ("3+3 0 1", "halfmove clock"),
        ("0 30,b7b6 a1a8", "move number"),
        ("0 4294967296", "move number"),
        (&format!("dm 1; {BACK_RANK}"), "second position"),
        (&format!("\n{BACK_RANK}"), "more than one position"),
    ] {
        assert_invalid(&after_fen(rest), cause);
    }
    assert_invalid(&crate::argument(" "), "no position");
}

#[test]
fn a_missing_side_to_move_is_not_white() {
    for rest in ["", " dm 1;", " - - 0 1", "; hmvc 3;"] {
        assert_invalid(&crate::argument(&format!("6k1/5ppp/8/8/8/8/8/R3K3{rest}")), "side to move");
    }
}

#[test]
fn a_bad_line_costs_only_itself() {
    let strict = ReadOptions { format: Some(InputFormat::Epd), ..Default::default() };
    let puzzles = read_with(
        &format!("# note\nMy mates\n\n{BACK_RANK} dm two\n// note\n{BACK_RANK} id \"last\""),
        &strict,
    )
    .unwrap();
    let sources: Vec<_> = puzzles.iter().map(|puzzle| puzzle.source.as_str()).collect();
    assert_eq!(sources, ["in:2", "in:4", "in:6"]);
    assert_invalid(&puzzles[0], "does not start with a FEN: 'My mates'");
    assert_invalid(&puzzles[1], "dm needs a number");
    assert!(puzzles[2].admit().is_ok());
}

#[test]
fn a_column_saved_by_a_spreadsheet_is_read() {
    let puzzles = read(format!("FEN\n\"{BACK_RANK} dm 1; id \"\"a\"\";\"\n"));
    assert_eq!(puzzles.len(), 1);
    assert_eq!((puzzles[0].id.as_deref(), claimed(&puzzles[0])), (Some("a"), Some(1)));
}

#[test]
fn every_example_is_named_and_admitted() {
    let puzzles = read(include_str!("../../../../examples/puzzles.epd"));
    assert!(puzzles.len() >= 12);
    for puzzle in puzzles {
        assert!(puzzle.id.is_some() && puzzle.claimed.is_some(), "{puzzle:?}");
        assert_eq!(puzzle.admit().unwrap().findings, []);
    }
}

#[test]
fn the_main_line_and_the_best_moves_are_the_stored_solution() {
    assert_eq!(lines(&after_fen("dm 2; bm Ra7 Ra8#; pv Ra7 Kf8;")), ["Ra7 Kf8", "Ra8#"]);
    assert!(after_fen("bm #2;").solution.is_empty());
}

#[test]
fn text_that_is_no_operation_is_kept_and_costs_nothing() {
    for (rest, texts) in [
        ("bm #1; 00:00;", &["00:00"][..]),
        ("00:00; bm #1", &["00:00"]),
        ("bm #1 Duals(2);", &["Duals(2)"]),
        ("bm #1; Duals(2); --:-- @ C0/R-1/K4; 1'05\" (x);", &["Duals(2)", "--:-- @ C0/R-1/K4", "1'05\" (x)"]),
        ("0 1;2; dm 1", &["2"]),
        ("dm 1; hmvc -1;", &[]),
        ("; dm 1; \0", &[]),
        ("0 1\0\0 dm 1\0", &[]),
    ] {
        for puzzle in read(format!("{BACK_RANK} {rest}\n").repeat(2)) {
            let kept = puzzle.tags.iter().filter(|tag| tag.0.starts_with("text")).map(|tag| &*tag.1);
            assert_eq!((claimed(&puzzle), Vec::from_iter(kept)), (Some(1), texts.to_vec()), "{rest}");
            assert_eq!(puzzle.admit().unwrap().findings, [], "{rest}");
        }
    }
}

#[test]
fn an_opcode_needs_no_semicolon_before_it_and_may_have_a_colon() {
    for rest in [
        "bm #2; PV: a1a7 g8f8;",
        "pv 1.a1a7 1...g8f8",
        "dm 2 pv a1a7 g8f8",
        "dm 2 pv:a1a7 g8f8 c1 \"note\" am a1a2",
    ] {
        assert_eq!(lines(&after_fen(rest)), ["a1a7 g8f8"], "{rest}");
    }
}
