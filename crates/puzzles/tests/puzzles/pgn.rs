//! PGN, as programs and people write it.

use plymill_puzzles::{FindingKind, Puzzle};

use crate::{BACK_RANK, assert_invalid, assert_skipped, claimed, claims, lines, read, tag, without_sources};

pub(crate) const MORPHY: &str = "kbK5/pp6/1P6/8/8/8/8/R7 w - - 0 1";

fn game(tags: &str, moves: &str) -> Puzzle {
    let mut puzzles = read(format!("{tags}\n[FEN \"{MORPHY}\"]\n\n{moves}\n"));
    assert_eq!(puzzles.len(), 1, "{puzzles:?}");
    puzzles.remove(0)
}

#[test]
fn the_claim_comes_from_a_tag_a_comment_or_the_solution() {
    for (tags, moves, claim) in [
        ("[Termination \"mate in 3\"]\n[Event \"Mate in 4\"]", "1. Ra6 bxa6 2. b7# *", Some(3)),
        ("[Stipulation \"#2 (threat: mate in 1)\"]", "*", Some(2)),
        ("[Black \"#2\"]", "1. Ra6", Some(2)),
        ("[white \"MATE (07)\"]", "1-0", Some(7)),
        ("[Event \"Mate in 4\"]", "{ White to play and\nmate in two! } 1. Ra6 { not mate in one }", Some(2)),
        ("[Event \"Back-Rank Mate #5\"]", "1. Ra6 bxa6 2. b7#", Some(2)),
        ("[Event \"Ta6 is M 6\"]", "*", Some(6)),
        ("[Event \"Black mates in 3\"]", "*", Some(-3)),
        ("[Event \"?\"]", "1. Ra6 *", None),
    ] {
        assert_eq!(claimed(&game(tags, moves)), claim, "{tags} {moves}");
    }
}

#[test]
fn no_move_is_lost_however_it_is_written() {
    for (moves, expected) in [
        ("1.Ra6 bxa6 2.b7#1-0", "Ra6 bxa6 b7#"),
        ("0. Ra6! $1 ; note\n\n1... bxa6 +- 2 b7# 1-0", "Ra6 bxa6 b7#"),
        ("1. a1a6 b7xa6 2. b6-b7#", "a1a6 b7xa6 b6-b7#"),
        ("1. dxe6e.p.+ a1(Q) 2. exd6 e.p. b1=(N)#", "dxe6+ a1=Q exd6 b1=N#"),
        ("1. Ta6 0-0 2. ♖a7", "Ta6 0-0 ♖a7"),
    ] {
        assert_eq!(lines(&game("", moves)), [expected]);
    }
}

#[test]
fn variations_of_the_defence_belong_to_the_solution_and_tries_do_not() {
    let moves = "1. Ra6 (1. Ra2 Bc7) 1... bxa6 (1... Bc7 2. Rxa7# (2. Ra1)) (1... Bd6 2. Ra1? Be7) 2. b7#";
    assert_eq!(lines(&game("", moves)), ["Ra6 bxa6 b7#", "Ra6 Bc7 Rxa7#", "Ra6 Bd6"]);
}

#[test]
fn games_are_told_apart_without_results_or_empty_lines() {
    let one = format!("[Event \"a\"]\n[Black \"#2\"]\n[FEN \"{MORPHY}\"]\n");
    let clean = without_sources(read(format!("{one}\n1. Ra6 *\n\n{one}\n*\n\n{one}\n1. Ra6 *\n")));
    for text in [
        format!("\u{feff}{one}1. Ra6\n{one}{one}1. Ra6"),
        format!("My file\n\n{one}1. Ra6\n{one}{one}1. Ra6").replace('\n', "\r\n\r\n"),
    ] {
        assert_eq!(without_sources(read(text)), clean);
    }
    assert_eq!(claims(&clean), [Some(2); 3]);
}

#[test]
fn a_junk_line_and_stray_castling_rights_are_mentioned() {
    let puzzle =
        &read(format!("[FEN \"6k1/5ppp/8/8/8/8/8/R3K3 w KQkq - 0 1\"]\n1. Ra8#\n{BACK_RANK} 0 1@1. Rc4#\n"))
            [0];
    let kinds = Vec::from_iter(puzzle.admit().unwrap().findings.iter().map(|finding| finding.kind));
    assert_eq!(
        (lines(puzzle), kinds),
        (vec!["Ra8#".into()], vec![FindingKind::Repaired, FindingKind::Ignored])
    );
}

#[test]
fn what_is_no_directmate_is_skipped() {
    assert_skipped(&read("[Event \"Introduction\"]\n\n1. f3 e5 *")[0], "no FEN tag");
    assert_skipped(&game("[Variant \"Atomic\"]", "*"), "Atomic");
    assert_skipped(&game("[Black \"h#2\"]", "*"), "h#2");
    assert_skipped(&game("", "{ Selfmate in 2 } *"), "selfmate");
    assert_skipped(&game("", "{ White to play and win } *"), "play and win");
}

#[test]
fn a_faulty_game_costs_only_itself() {
    for (moves, cause) in [
        ("1. Ra6 { open".to_owned(), "comment is not closed"),
        ("1. Ra6 (1. Ra2".to_owned(), "variation is not closed"),
        (format!("1. Ra6 {}", "(1. Ra6\n".repeat(100_000)), "nested more than 100"),
        ("1. Ra6 Bc7\n".repeat(200_000), "limit of 1 MiB"),
    ] {
        let puzzles = read(format!(
            "[FEN \"{MORPHY}\"]\n{moves}\n[White \"Bob \"B\" \\\"}} ]\"]\n[FEN \"{MORPHY}\"]\n"
        ));
        assert_invalid(&puzzles[0], cause);
        assert_eq!((puzzles.len(), tag(&puzzles[1], "White")), (2, Some("Bob \"B\" \"} ]")));
    }
}

#[test]
fn a_tag_may_have_a_space_in_its_name_or_lack_its_quotes() {
    let puzzles =
        read(format!("[Termination \"mate in 1\"]\n[White ACPL \"12\"]\n[FEN {MORPHY}]\n\n1. Ra6 *\n"));
    assert_eq!(
        (claims(&puzzles), tag(&puzzles[0], "White ACPL"), &*puzzles[0].fen),
        (vec![Some(1)], Some("12"), MORPHY)
    );
    assert_eq!(claims(&read(format!("[White to move]\n{MORPHY}\n[Ra6 bxa6 b7#]"))), [Some(2)]);
}
