//! Olive and YACPDB files.

use crate::{assert_invalid, assert_skipped, claimed, lines, read, tag};

pub(crate) const PROBLEM: &str = "---
authors:
  - One, A
  - Other, B
id: 007
algebraic:
  white: [Ke1, Rh1, Ra2, Sc3, Pa7]
  black: [Ke8, Ra8]
stipulation: \"#3\"
solution: |
  \"1...Kd7 2.Rd2
  1.Rh7? but 1...0-0-0!
  1.Sc3-d5 ! threat:\"
";

#[test]
fn a_problem_has_its_conventional_castling_its_claim_and_its_key() {
    let puzzle = &read(format!("A collection\n{PROBLEM}"))[0];
    assert_eq!(
        (&*puzzle.fen, claimed(puzzle), &*puzzle.source),
        ("r3k3/P7/8/8/8/2N5/R7/4K2R w Kq -", Some(3), "in:2")
    );
    assert_eq!((puzzle.id.as_deref(), tag(puzzle, "authors")), (Some("007"), Some("One, A; Other, B")));
    assert_eq!(lines(puzzle), ["Sc3-d5"]);
    assert!(read(format!("{PROBLEM}options: [SetPlay, NoCastling a8]"))[0].fen.ends_with("w K -"));
}

#[test]
fn other_genres_are_skipped_and_twins_are_mentioned() {
    for (text, cause) in [
        (PROBLEM.replace("#3", "h#2"), "h#2"),
        (PROBLEM.replace("\"#3\"", "+"), "'+'"),
        (PROBLEM.replace("Sc3,", "Nc3,"), "fairy piece"),
        (PROBLEM.replace("Sc3,", "Royal Sc3,"), "fairy piece"),
        (PROBLEM.replace("  black", "  neutral: [Pb4]\n  black"), "neutral"),
        (format!("{PROBLEM}options:\n  - Circe"), "Circe"),
        (
            format!("{PROBLEM}twins:\n  a: Remove a7\n  b: Remove c3"),
            "zero position, and its twins were not solved; `plymill problem`",
        ),
    ] {
        assert_skipped(&read(text)[0], cause);
    }
    let twinned = &read(format!("{PROBLEM}twins:\n  b: Move a2 a3\n  c: Remove c3"))[0];
    assert!(
        twinned.admit().unwrap().findings[0]
            .message
            .contains("twins were not solved, only the diagram: b, c; `plymill problem` solves them")
    );
}

#[test]
fn a_faulty_document_costs_only_itself() {
    let bomb: String = (1..60).map(|n| format!("a{n}: &a{n} [*a{0}, *a{0}, *a{0}]\n", n - 1)).collect();
    for (text, cause) in [
        (format!("{PROBLEM}a0: &a0 x\n{bomb}"), "aliases"),
        (format!("{PROBLEM}deep: {}", "[\n".repeat(100_000)), ""),
        (PROBLEM.replace("Ra8]", "Ra8"), "is not YAML"),
        (PROBLEM.replace("Ra8]", "Ra7]"), "two men stand on a7"),
    ] {
        let puzzles = read(format!("{text}\n{PROBLEM}"));
        assert_invalid(&puzzles[0], cause);
        assert!(puzzles.len() == 2 && puzzles[1].admit().is_ok());
    }
}

#[test]
fn options_and_suffixes_are_honoured() {
    let stipulated = |text: &str| PROBLEM.replace("#3", text);
    for (text, turn, claim, ignored) in [
        (format!("{PROBLEM}options: [MaxTime 60, Intelligent, MaxSolutions 3]"), " w ", 3, 0),
        (format!("{PROBLEM}options: [PostKeyPlay]"), " b ", -2, 0),
        (format!("{PROBLEM}options: [HalfDuplex]"), " b ", 3, 0),
        (stipulated("#3*vv"), " w ", 3, 0),
        (stipulated("#3 by Black"), " b ", 3, 0),
        (stipulated("#3 b) Black"), " w ", 3, 1),
    ] {
        let puzzle = &read(&text)[0];
        let admitted = puzzle.admit().unwrap();
        assert_eq!(
            (admitted.fen.contains(turn), claimed(puzzle), admitted.findings.len()),
            (true, Some(claim), ignored),
            "{text}"
        );
    }
    assert_skipped(&read(stipulated("#3 with the pawn"))[0], "with the pawn");
    assert_eq!(read(format!("{PROBLEM}intended-solutions: 2.1.1"))[0].intended_keys.unwrap().get(), 2);
}

#[test]
fn an_en_passant_key_is_allowed_or_explained() {
    let problem = |black: &str| {
        let text = format!(
            "algebraic:\n  white: [Ke1, Pd5]\n  black: [Ka8, {black}]\nstipulation: '#1'\nsolution: 1.d5*e6 ep. #"
        );
        read(text).remove(0).admit().unwrap()
    };
    let (possible, impossible) = (problem("Pe5"), problem("Pe5, Pe7"));
    assert!(possible.fen.contains(" e6 ") && possible.findings[0].message.contains("was allowed"));
    assert!(
        impossible.fen.contains(" - - ") && impossible.findings[0].message.contains("impossible en passant")
    );
}
