//! The text, and so the lines of the page.

use super::*;
use crate::{Limit, Notation};

#[test]
fn a_two_mover_has_its_credits_diagram_and_phases() {
    let expected = "\
1. A. Composer [in/a.olv:3]
A Column, 1999
2nd Prize

  8  . . . . . . . .
  7  . . . . . . . .
  6  . . . . B n . .
  5  . . . . . K . .
  4  . . . . . . . k
  3  . . . . . . . .
  2  . . p . . . . .
  1  . . . Q . . . N
     a b c d e f g h
  #2           (4+3)
  8/8/4Bn2/5K2/7k/8/2p5/3Q3N w - - 0 1

Set play
  1...Nd5/Nh5 2.Qg4#
  1...Ng4 2.Qxg4#
Tries
  1.Qe2? (2.Qh2#)
      1...Ng4 2.Qxg4#
      but 1...Kh3!
  1.Qg4+? but 1...Nxg4!
Solution
  1.Qg1! (2.Qh2#)
      1...Ng4 2.Qxg4#
      1...Kh3 2.Qg3#

";
    assert_eq!(written(Format::Text, &[two_mover()]), expected);
}

#[test]
fn the_notation_changes_the_moves_and_the_diagram_but_not_the_credits() {
    let text = |notation| {
        written_with(Format::Text, WriteOptions { notation, ..Default::default() }, &[two_mover()])
    };
    for (notation, rank, line) in [
        (Notation::S, ". B s .", "1...Sg4 2.Qxg4#"),
        (Notation::German, ". L s .", "1...Sg4 2.Dxg4#"),
        (Notation::Figurine, ". ♗ ♞ .", "1...♘g4 2.♕xg4#"),
    ] {
        let text = text(notation);
        assert!([rank, line, "2nd Prize"].iter().all(|part| text.contains(part)), "{text}");
    }
}

#[test]
fn only_a_try_that_loses_the_man_it_moved_is_trivial() {
    let options = WriteOptions { omits_trivial_tries: true, ..WriteOptions::default() };
    for format in [Format::Text, Format::Jsonl, Format::Pgn, Format::Html] {
        let text = written_with(format, options.clone(), &[two_mover()]);
        assert!(text.contains("Qe2") && !text.contains("Qg4+"), "{text}");
        assert!(written(format, &[two_mover()]).contains("Qg4+"));
    }
    let in_passing = vec![refuted(ends("g2g4").remove(0), "f4g3")];
    let row = forced("7k/8/8/8/5p2/8/6P1/K7 w - -", "#2", Vec::new(), in_passing);
    assert!(written_with(Format::Text, options, &[row]).contains("1.g4? but 1...fxg3 e.p.!"));
}

#[test]
fn a_line_runs_on_until_it_branches() {
    let mate = || vec![defence("g8h8", ends("a1a8"))];
    let branching = vec![defence("g8f8", ends("a1a8")), defence("g8h8", ends("a1a8 a1h1"))];
    let threats = vec![attack("a1a7", Vec::new(), vec![defence("h8g8", ends("a7a8"))])];
    let variations =
        vec![defence("h8g8", vec![attack("g6f6", Vec::new(), branching), attack("g6h6", vec![], mate())])];
    let mut row = forced(ROOK_AND_KING, "#3", Vec::new(), vec![attack("f6g6", threats, variations)]);
    row.verdict.findings.clear();
    let expected = "\
Solution
  1.Kg6! (2.Ra7 Kg8 3.Ra8#)
      1...Kg8
          2.Kf6 zugzwang
              2...Kf8 3.Ra8#
              2...Kh8 3.Ra8+/Rh1+
          2.Kh6 Kh8 3.Ra8#";
    assert_eq!(solution(row), expected);
}

#[test]
fn a_threat_that_branches_has_lines_of_its_own() {
    let variations = vec![defence("h8g8", ends("b1b8")), defence("h8h7", ends("b1h1"))];
    let key = attack("a1a2", vec![attack("a2b2", vec![], vec![]), attack("a2a1", vec![], vec![])], vec![]);
    assert_eq!(solution(forced(ROOK_AND_KING, "#3", vec![], vec![key])), "Solution\n  1.Ra2! (2.Rb2/Ra1)");
    let key = attack("f6f5", vec![attack("a1b1", Vec::new(), variations)], Vec::new());
    let expected = "Solution\n  1.Kf5!\n      threat: 2.Rb1 zugzwang\n          2...Kg8 3.Rb8+\n          2...Kh7 3.Rh1+";
    assert_eq!(solution(forced(ROOK_AND_KING, "#3", vec![], vec![key])), expected);
}

#[test]
fn a_selfmate_ends_with_the_defender_and_zugzwang_needs_a_search_for_threats() {
    let variations =
        vec![defence("f4f3", vec![attack("d2g2", Vec::new(), vec![defence("f3g2", Vec::new())])])];
    let mut row =
        forced("8/8/8/3Rb3/5p2/8/3Q3P/5k1K w - -", "s#2", vec![], vec![attack("d5e5", vec![], variations)]);
    assert_eq!(solution(row.clone()), "Solution\n  1.Rxe5! zugzwang\n      1...f3 2.Qg2+ fxg2#");
    row.problem.wanted.threats = false;
    assert!(!solution(row).contains("zugzwang"));
}

#[test]
fn help_and_series_play_are_numbered_from_whoever_begins() {
    let after_first = "8/8/7K/8/8/8/2N1rR2/3k4 w - -";
    for (fen, stipulation, moves, expected) in [
        (HELPMATE, "h#2", "e4e2 c2d4 e2d2 f2f1", "1.Re2 Nd4 2.Rd2 Rf1#"),
        (after_first, "h#1.5", "c2d4 e2d2 f2f1", "1...Nd4 2.Rd2 Rf1#"),
        ("5K1k/8/8/4N3/8/8/1p6/8 b - -", "ser-h#2", "b2b1b b1h7 e5f7", "1.b1=B 2.Bh7 Nf7#"),
        (ROOK_AND_KING, "ser-#2", "f6f7 a1h1", "1.Kf7 2.Rh1#"),
        (ROOK_AND_KING, "ser-=2", "a1a7 a7g7", "1.Ra7 2.Rg7="),
    ] {
        assert_eq!(solution(unopposed(fen, stipulation, &[moves])), format!("Solution\n  {expected}"));
    }
    let mut row = unopposed("8/8/7K/8/8/8/2N1rR2/3k4 b - -", "h#2", &[]);
    row.verdict.status = Status::NoSolution;
    row.verdict.play = Some(Phases::SetLines(vec![moves("c2d4 e2d2 f2f1")]));
    assert_eq!(solution(row), "Set play\n  1...Nd4 2.Rd2 Rf1#\nno solution");
}

#[test]
fn twins_share_a_diagram_only_if_their_headings_lead_from_it() {
    let twin =
        |index, heading, knight| with_twin(row(&HELPMATE.replace("2N2R2", knight), "h#2"), index, heading);
    let [a, b, c] = [twin(1, "a)", "2N2R2"), twin(2, "b) wSc2-->b2", "1N3R2"), twin(3, "+c) -wRf2", "1N6")];
    let outline = |rows: &[&Row]| {
        let rows = Vec::from_iter(rows.iter().copied().cloned());
        let text = written(Format::Text, &rows);
        assert_eq!(
            written(Format::Html, &rows).matches("class=\"board\"").count(),
            text.matches("a b c").count()
        );
        let lines = text.lines().filter(|line| line.contains(')'));
        Vec::from_iter(lines.map(|line| if line.contains("(") { "diagram" } else { line })).join("; ")
    };
    assert_eq!(outline(&[&a, &b, &c]), "diagram; a); b) wNc2→b2; +c) -wRf2");
    assert_eq!(outline(&[&a, &c]), "diagram; a); diagram; +c) -wRf2, as in the diagram");
    assert_eq!(outline(&[&a, &a]), "diagram; a); diagram; a)");
    let zero = twin(1, "a) wSa1-->c2", "2N2R2");
    let apart = "diagram; a) wNa1→c2, as in the diagram; diagram; b) wNc2→b2, as in the diagram";
    assert_eq!(outline(&[&zero, &b]), apart);
    let mut duplex = with_twin(row(&HELPMATE.replace(" b ", " w "), "h#2"), 2, "a)");
    duplex.problem.tags.push(("duplex".into(), "true".into()));
    assert_eq!(outline(&[&a, &duplex]), "diagram; a); a) duplex, White begins");
}

#[test]
fn what_is_missing_is_said() {
    let mut row = two_mover();
    row.problem.intended = 2.try_into().ok();
    assert!(solution(row.clone()).ends_with("\n2 solutions are intended, but it has 1"));
    (row.verdict.limit, row.verdict.play) = (Some(Limit::Time), None);
    assert_eq!(solution(row), "Solution\n  1.Qg1!\nincomplete: the time ran out, so there may be more");
    let mut row = two_mover();
    let Some(Phases::Forced(phases)) = &mut row.verdict.play else { unreachable!() };
    phases.is_cut = true;
    assert!(!row.is_sound() && solution(row).ends_with("later duals are not known"));
}
