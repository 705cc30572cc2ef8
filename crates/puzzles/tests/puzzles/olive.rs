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
        (format!("{PROBLEM}twins:\n  a: Remove a7\n  b: Remove c3"), "zero position"),
    ] {
        assert_skipped(&read(text)[0], cause);
    }
    let twinned = &read(format!("{PROBLEM}twins:\n  b: Move a2 a3\n  c: Remove c3"))[0];
    assert!(
        twinned.admit().unwrap().findings[0]
            .message
            .contains("twins were not solved, only the diagram: b, c")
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
