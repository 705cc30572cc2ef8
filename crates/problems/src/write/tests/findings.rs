//! Cooks, short solutions and duals, and choosing rows by them.

use super::*;
use crate::{Filter, Limit, Notation, Selector};

/// Each finding's sentence and moves.
fn found(row: &Row) -> Vec<String> {
    row.verdict.findings.iter().map(|finding| format!("{finding} [{}]", finding.moves.join(" "))).collect()
}

#[test]
fn a_cook_is_a_solution_beyond_those_intended() {
    let mut row = unopposed(ROOK_AND_KING, "ser-#2", &["f6f7 a1h1", "f6g6 a1a8"]);
    let mut with = |intended: u32, limit| {
        (row.problem.intended, row.verdict.limit) = (intended.try_into().ok(), limit);
        found(&with_findings(row.clone())).concat()
    };
    let unstated = "cooked: 2 solutions, and no intended number is stated [f6f7 f6g6]";
    assert_eq!(with(0, None), unstated);
    assert_eq!(with(1, Some(Limit::Time)), "cooked: at least 2 solutions, but 1 is intended [f6f7 f6g6]");
    assert_eq!([with(2, None), with(3, None)], ["", ""]);
}

#[test]
fn a_short_key_or_solution_is_named_with_its_length() {
    let mut row = forced("7k/8/6K1/8/8/8/8/R7 w - -", "#2", Vec::new(), ends("a1a7 a1a8"));
    row.problem.intended = 1.try_into().ok();
    let expected = [
        "cooked: 2 keys (1.Ra7 and 1.Ra8#), but 1 is intended [a1a7 a1a8]",
        "short: solved as #1 by 1.Ra8# [a1a8]",
    ];
    assert_eq!(found(&with_findings(row)), expected);
    let row = unopposed(HELPMATE, "h#3", &["e4e2 c2d4 e2d2 f2f1"]);
    assert_eq!(found(&row), ["short: solved as h#2 by 1.Re2 Nd4 2.Rd2 Rf1# [e4e2 c2d4 e2d2 f2f1]"]);
    let german = WriteOptions { notation: Notation::German, ..WriteOptions::default() };
    assert!(written_with(Format::Text, german, &[row]).contains("short: solved as h#2 by 1.Te2 Sd4"));
}

#[test]
fn a_dual_is_found_after_any_defence_to_a_key_and_nowhere_else() {
    let dual = || vec![defence("h8h7", ends("a1h1 a1a7"))];
    let threats = vec![attack("f7f6", Vec::new(), dual()), attack("a1a2", Vec::new(), Vec::new())];
    let attacks = vec![refuted(attack("f6f5", Vec::new(), dual()), "h8g8"), attack("f6f7", threats, dual())];
    let mut row = forced(ROOK_AND_KING, "#3", dual(), attacks);
    let expected = [
        "dual: 1.Kf7 Kh7 allows 2.Rh1# and 2.Ra7 [f6f7 h8h7]",
        "dual: 1.Kf7 ~ 2.Kf6 Kh7 allows 3.Rh1+ and 3.Ra7+ [f6f7 0000 f7f6 h8h7]",
    ];
    assert_eq!(found(&row), expected);
    assert_eq!(Vec::from_iter(row.verdict.findings.iter().map(|finding| finding.ply)), [Some(3), Some(5)]);
    row.verdict.play = None;
    assert!(found(&with_findings(row)).is_empty());
}

#[test]
fn a_choice_of_promotions_is_a_dual_that_says_so() {
    let key = attack("g5g6", Vec::new(), vec![defence("g8h8", ends("a7a8q a7a8r"))]);
    let expected =
        "dual: 1.Kg6 Kh8 allows 2.a8=Q# and 2.a8=R#, which differ only in the promotion [g5g6 g8h8]";
    assert_eq!(found(&forced("6k1/P7/8/6K1/8/8/8/8 w - -", "#2", Vec::new(), vec![key])), [expected]);
}

#[test]
fn duals_past_the_limit_are_counted() {
    let key = attack("f6f7", Vec::new(), vec![defence("h8h7", ends("a1h1 a1a7")); 130]);
    let row = forced(ROOK_AND_KING, "#2", Vec::new(), vec![key]);
    assert_eq!(row.verdict.findings.len(), 100);
    assert!(row.verdict.findings[99].message.ends_with("later duals, 30 in all, are not listed"));
    let text = solution(row);
    assert_eq!(text.matches("dual:").count(), 6);
    assert!(text.ends_with("dual: and at least 95 more"));
}

#[test]
fn selectors_know_the_statuses_and_findings_of_problems() {
    let cooked = unopposed(ROOK_AND_KING, "ser-#2", &["f6f7 a1h1", "f6g6 a1a8"]);
    let (mut lacking, mut unsolved) = (two_mover(), row(HELPMATE, "h#1"));
    (lacking.problem.intended, unsolved.verdict.status) = (2.try_into().ok(), Status::NoSolution);
    let rows = [two_mover(), cooked, lacking, unsolved];
    let kept = |only: &str, except: &str| {
        let filter = Filter { only: only.parse().ok(), except: Some(except.parse().unwrap()) };
        rows.each_ref().map(|row| filter.keeps(row))
    };
    assert_eq!(kept("sound", "none"), [true, false, false, false]);
    assert_eq!(kept("Cooked, no-solution", "none"), [false, true, false, true]);
    assert_eq!(kept("solved", "cooked"), [true, false, true, false]);
    let expected = "'mate' is not a status (solved, no_solution, unknown, invalid, skipped), \
                    a finding (cooked, short, dual, repaired, unreachable, ignored), sound or none";
    assert_eq!("mate".parse::<Selector>().unwrap_err().to_string(), expected);
}
