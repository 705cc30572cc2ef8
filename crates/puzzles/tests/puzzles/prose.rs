//! Positions among other text.

use crate::pgn::MORPHY;
use crate::{BACK_RANK, assert_invalid, assert_skipped, claims, lines, read, tag};

#[test]
fn a_title_stands_above_a_position_and_its_solution_below() {
    let text = format!(
        "Each has a title, FEN, and/or more, and all\nare from 1/2/2024.\n\nA vs B, Paris, 1858\n{MORPHY}\n1. Ra6 bxa6\n2. b7#\n\n\
        White Mates in 3.\nC vs D\n{MORPHY}\nSolution: Ra6\nE vs F\n{BACK_RANK}\n"
    );
    let puzzles = read(text);
    assert_eq!(claims(&puzzles), [Some(2), Some(3), None]);
    assert_eq!(
        Vec::from_iter(puzzles.iter().flat_map(|puzzle| tag(puzzle, "title"))),
        ["A vs B, Paris, 1858", "C vs D", "E vs F"]
    );
    assert_eq!(Vec::from_iter(puzzles.iter().flat_map(lines)), ["Ra6 bxa6 b7#", "Ra6"]);
}

#[test]
fn a_claim_may_stand_above_beside_or_below() {
    for text in [
        format!("Mate in 2\n{MORPHY}\n{MORPHY}\nMate in 1\n{BACK_RANK}"),
        format!("Two that are mate in 2\n\n{MORPHY}\n\n{MORPHY}\n\n#1\n\n{BACK_RANK}"),
        format!("1) {MORPHY} #2\n2) Mate in two: {MORPHY}\n3) {BACK_RANK} (mate in 1)"),
        format!("{MORPHY}\nmate in 2\n{MORPHY}\nmate in 2\n{BACK_RANK}\nmate in 1"),
        format!("{MORPHY} 1. Ra6 bxa6 2. b7#\n{MORPHY}\n\nRa6 bxa6 b7#\n\n{BACK_RANK} 1.Ra8#"),
    ] {
        let puzzles = read(&text);
        assert_eq!(claims(&puzzles), [Some(2), Some(2), Some(1)], "{text}");
        assert!(puzzles.iter().all(|puzzle| puzzle.admit().is_ok()), "{puzzles:?}");
    }
}

#[test]
fn lichess_links_hold_positions() {
    let board = "kbK5/pp6/1P6/8/8/8/8/R7";
    for link in [
        format!("https://lichess.org/analysis/{board}_w_-_-_0_1"),
        format!("Try lichess.org/analysis/standard/{board}_w_-_-_0_1?color=white please"),
        format!("(https://lichess.org/analysis/fromPosition/{board}%20w%20-%20-%200%201#0)"),
        format!("https://lichess.org/editor?fen={}+w", board.replace('/', "%2F")),
    ] {
        assert_eq!(read(format!("Hello\n{link}\n"))[0].admit().unwrap().fen, MORPHY, "{link}");
    }
    assert_skipped(&read(format!("https://lichess.org/analysis/atomic/{board}_w_-_-"))[0], "standard chess");
    assert_skipped(&read("https://lichess.org/training/abcde")[0], "no position");
}

#[test]
fn a_damaged_position_is_not_taken_for_text() {
    let puzzles = read(format!("{BACK_RANK}\n6k1/5ppp/8/R3K3 w - -\nSee 6k1/5ppp/8/8/8/8/R3K3 w - -\n"));
    assert_invalid(&puzzles[1], "8 ranks");
    assert_invalid(&puzzles[2], "8 ranks");
}

#[test]
fn a_position_that_is_commented_out_is_none() {
    let puzzles = read(format!("#{BACK_RANK} dm 1;\n# {BACK_RANK}\n#2: {MORPHY}\n"));
    assert_eq!(claims(&puzzles), [Some(2)]);
}

#[test]
fn a_claim_in_capitals_counts_after_a_move_and_not_in_a_title() {
    assert_eq!(claims(&read(format!("{MORPHY} Ra6 DM 1\n{MORPHY} Berlin DM 85\n"))), [Some(1), None]);
}
