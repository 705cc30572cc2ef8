//! What words claim, and what they do not.

use plymill_chess::MateIn;
use plymill_puzzles::{InputFormat, Puzzle, ReadOptions};

use crate::pgn::MORPHY;
use crate::{assert_invalid, assert_skipped, claimed, lines, read, read_with};

const SOLUTION: &str = "1. Ra6 bxa6 2. b7#";
const BOARD: &str = "kbK5/pp6/1P6/8/8/8/8/R7";

fn titled(title: &str, moves: &str) -> Puzzle {
    read(format!("[Event \"{title}\"]\n[FEN \"{MORPHY}\"]\n\n{moves} *\n")).remove(0)
}

#[test]
fn a_claim_is_read_in_five_languages() {
    for title in [
        "Mate-in-3",
        "mate in3",
        "Mate in #3",
        "3-move mate",
        "A three-mover",
        "Use the pawn to help. Mate in 3.",
        "Use the pawn's help to mate in 3",
        "Black threatens mate in 1, but White mates in three",
        "Matt in 3 Zügen",
        "Weiß setzt in drei Zügen matt",
        "Dreizüger",
        "Les Blancs jouent et font mat en trois coups",
        "Las blancas dan jaque mate en tres",
        "Мат в 3 хода",
        "Белые начинают и дают мат в три хода",
        "#3vv",
        "White is to move; Black is mated in 3",
    ] {
        let puzzle = titled(title, SOLUTION);
        assert_eq!(
            (claimed(&puzzle), puzzle.claim_inferred, puzzle.rejection),
            (Some(3), false, None),
            "{title}"
        );
    }
    assert_eq!(
        ["Mat en un coup", "Schwarz setzt matt in 2"].map(|title| claimed(&titled(title, ""))),
        [Some(1), Some(-2)]
    );
    for title in [
        "Hilfsmatt in 2",
        "Mat aidé en 2",
        "Mate inverso en 2",
        "Кооперативный мат в 2 хода",
        "Help-mate in 2",
    ] {
        assert_skipped(&titled(title, ""), "not a directmate; `plymill problem`");
    }
}

#[test]
fn other_words_claim_nothing() {
    for title in
        ["Mate en un rincón", "A mate in 1858", "Mate in two ways", "Puzzle#12", "#300", "#300 Worksheet"]
    {
        let puzzle = titled(title, "1. Ra6");
        assert_eq!((claimed(&puzzle), puzzle.rejection), (None, None), "{title}");
    }
}

#[test]
fn a_titles_number_is_a_claim_only_if_nothing_speaks_against_it() {
    for (title, moves, claim, is_inferred) in [
        ("#7 Worksheet", SOLUTION, 2, true),
        ("#1 Worksheet", SOLUTION, 2, true),
        ("#2 Morphy", SOLUTION, 2, false),
        ("#7 Worksheet", "1. Ra6", 7, false),
        ("#7", SOLUTION, 7, false),
        ("#7 Mate in 2", "", 2, false),
        ("#7 White to move and win", SOLUTION, 2, true),
    ] {
        let puzzle = titled(title, moves);
        assert_eq!((claimed(&puzzle), puzzle.claim_inferred), (Some(claim), is_inferred), "{title} {moves}");
    }
}

#[test]
fn a_win_is_a_mate_only_if_its_solution_is() {
    assert_eq!(claimed(&titled("Weiß zieht und gewinnt", SOLUTION)), Some(2));
    assert_eq!(claimed(&titled("White to move and win", "{ Mate in 3 }")), Some(3));
    assert_skipped(&titled("White to move and win", "1. Ra6"), "move and win");
    assert_skipped(&titled("White to move and draw", SOLUTION), "move and draw");
}

#[test]
fn a_threat_claims_nothing_and_swaps_no_sides() {
    for null in ["--", "Z0"] {
        let puzzle = titled("?", &format!("1. Ra6 {null} (1... Bc7 2. Rxa7#) 2. Rxa7#"));
        assert_eq!(claimed(&puzzle), None);
        assert_eq!(lines(&puzzle), [format!("Ra6 {null} Rxa7#"), "Ra6 Bc7 Rxa7#".into()]);
    }
}

#[test]
fn a_solution_that_mates_the_mover_needs_a_flag() {
    let early = "kbK5/pp6/1P5p/8/8/8/8/R7 b - - 0 1";
    let moves = "1... h5 (1... Bc7) 2. Ta6 bxa6 (2... Lc7 3. Txa7#) 3. b7#";
    for claim in ["Mate in 2", "?"] {
        let pgn = format!("[Event \"{claim}\"]\n[FEN \"{early}\"]\n\n{moves} 1-0\n");
        assert_invalid(&read(&pgn)[0], "use --opponent-first, and otherwise --input-format pgn");

        let puzzle =
            &read_with(&pgn, &ReadOptions { opponent_first: true, ..Default::default() }).unwrap()[0];
        assert_eq!((puzzle.first_move.as_deref(), claimed(puzzle)), (Some("h6h5"), Some(2)));
        assert_eq!(lines(puzzle), ["Ta6 bxa6 b7#", "Ta6 Lc7 Txa7#"]);

        let as_written = ReadOptions { format: Some(InputFormat::Pgn), ..Default::default() };
        assert_eq!(claimed(&read_with(&pgn, &as_written).unwrap()[0]), Some(-2));
    }
    let stated = read(format!("[Event \"White mates in 2\"]\n[FEN \"{early}\"]\n\n{moves} 1-0\n")).remove(0);
    assert_eq!((claimed(&stated), stated.rejection), (Some(-2), None));
}

#[test]
fn a_board_alone_is_enough_where_the_side_is_named() {
    for (text, turn) in [
        (format!("White mates in 2\n{BOARD}"), "w"),
        (format!("{BOARD} Black to play and mate in two"), "b"),
        (format!("{BOARD} w dm 2;"), "w"),
        (format!("{BOARD} #2 by Black"), "b"),
        (format!("Ход чёрных. Мат в 2 хода\n\n{BOARD}"), "b"),
        (format!("[White \"Mate in two\"]\n[Black \"Black to move\"]\n[FEN \"{BOARD}\"]\n"), "b"),
        (format!("fen,side,mate\n{BOARD},B,2"), "b"),
    ] {
        let puzzle = &read(&text)[0];
        assert_eq!(
            (puzzle.admit().unwrap().fen, claimed(puzzle)),
            (format!("{BOARD} {turn} - - 0 1"), Some(2)),
            "{text}"
        );
    }
    assert_invalid(&read(format!("Mate in 2\n{BOARD}"))[0], "side to move");
}

#[test]
fn with_a_distance_white_mates_unless_the_record_shows_otherwise() {
    for (text, mate, fields) in [
        ("4k3/8/8/8/8/8/8/R3K3", 2, " w Q -"),
        ("4k3/8/8/8/8/8/8/R3K3", -2, " b Q -"),
        ("4k3/8/8/8/8/8/8/K3R3", 2, " b - -"),
        ("r3k3/8/8/8/8/8/8/7K 1... Ra2", 2, " b q -"),
    ] {
        let options = ReadOptions { mate: MateIn::from_signed(mate), ..Default::default() };
        let puzzle = &read_with(text, &options).unwrap()[0];
        assert!(puzzle.fen.ends_with(fields), "{puzzle:?}");
    }
}
