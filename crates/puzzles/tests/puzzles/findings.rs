//! Findings about solutions, and selecting rows by them.

use plymill_chess::{MateIn, parse_position};
use plymill_puzzles::FindingKind::{self, Clock, Cooked, Short};
use plymill_puzzles::{
    Finding, Key, Limit, Selector, Status, Task, Verdict, solution_findings, study_finding,
};
use plymill_tree::Play;

/// A mate with the given keys and their distances. The first key starts the line.
fn solved(clock: u32, claimed: Option<i32>, within: u32, mate_in: i32, keys: &[(&str, u32)]) -> Verdict {
    let (position, _) = parse_position(&format!("7k/8/5K2/8/8/8/1P6/R7 w - - {clock} 90")).unwrap();
    let key = |&(uci, mate_in): &(&str, u32)| Key { uci: uci.into(), san: String::new(), mate_in };
    let verdict = Verdict {
        status: Status::Mate,
        mate_in: MateIn::from_signed(mate_in),
        keys: keys.iter().map(key).collect(),
        line: vec![keys.first().map_or("b2b3", |key| key.0).into()],
        ..Verdict::default()
    };
    let claimed = claimed.and_then(MateIn::from_signed);
    Verdict {
        findings: solution_findings(&position, Task { claimed, ..Task::default() }, within, &verdict),
        ..verdict
    }
}

fn kinds(verdict: Verdict) -> Vec<FindingKind> {
    verdict.findings.iter().map(|finding| finding.kind).collect()
}

#[test]
fn a_second_key_cooks_all_but_a_mate_in_one() {
    assert_eq!(kinds(solved(0, Some(1), 1, 1, &[("a1a8", 1), ("a1h1", 1)])), []);
    assert_eq!(kinds(solved(0, None, 2, 2, &[("f6g6", 2)])), []);
    assert_eq!(kinds(solved(0, None, 2, 2, &[("f6g6", 2), ("f6f7", 2)])), [Cooked]);
}

#[test]
fn a_faster_mate_is_short_for_either_side() {
    let findings = solved(0, Some(3), 3, 2, &[("f6g6", 2), ("a1a2", 3)]).findings;
    assert_eq!(findings[0].moves, ["f6g6", "a1a2"]);
    assert_eq!((findings[1].kind, &findings[1].moves[..]), (Short, &["f6g6".to_owned()][..]));
    assert_eq!(kinds(solved(0, Some(-3), 3, -2, &[])), [Short]);
    assert_eq!(kinds(solved(0, Some(-2), 5, -3, &[])), []);
}

#[test]
fn the_clock_counts_the_plies_before_the_mate() {
    for (clock, mate_in, key, expected) in [
        (97, 2, "f6g6", false),
        (98, 2, "f6g6", true),
        (u32::MAX, 2, "f6g6", true),
        (99, 51, "b2b3", false),
        (0, 52, "b2b3", true),
        (96, -2, "b2b3", false),
        (97, -2, "b2b3", true),
    ] {
        let found = kinds(solved(clock, None, 2, mate_in, &[(key, 2)]));
        assert_eq!(found.contains(&Clock), expected, "clock {clock}, mate in {mate_in}");
    }
}

#[test]
fn a_selector_matches_statuses_and_findings() {
    let short = solved(0, Some(3), 3, 2, &[("f6g6", 2)]);
    for (list, expected) in
        [("mate", true), ("No_Mate, SHORT", true), ("no-mate,cooked", false), ("none", false)]
    {
        assert_eq!(list.parse::<Selector>().unwrap().matches(&short), expected, "{list}");
    }
    let message = "mate,coked".parse::<Selector>().unwrap_err().to_string();
    assert!(message.starts_with("'coked' is not") && message.contains("cooked, short"), "{message}");
    assert!("".parse::<Selector>().is_err());
}

#[test]
fn intended_keys_and_the_mates_of_a_mate_in_one_are_no_cooks() {
    let (position, _) = parse_position("7k/8/5K2/8/8/8/1P6/R7 w - -").unwrap();
    for (slack, intended, distances, expected) in [
        (1, 0, &[1, 1][..], &[][..]),
        (1, 0, &[1, 1, 2], &[Cooked]),
        (0, 0, &[1, 1], &[Cooked]),
        (0, 2, &[2, 2], &[]),
        (0, 2, &[2, 2, 2], &[Cooked]),
        (0, 3, &[2, 2], &[FindingKind::WrongLine]),
    ] {
        let keys = Vec::from_iter(distances.iter().map(|&distance| ("a1a8", distance)));
        let verdict = Verdict { all_keys: true, ..solved(0, None, 2, distances[0] as i32, &keys) };
        let task = Task { claimed: None, intended_keys: std::num::NonZeroU32::new(intended), slack };
        let findings = solution_findings(&position, task, 2, &verdict);
        assert_eq!(kinds(Verdict { findings, ..verdict }), expected, "{slack} {intended} {distances:?}");
    }
}

#[test]
fn a_sound_row_is_a_mate_with_no_fault_and_nothing_unchecked() {
    let sound: Selector = "sound".parse().unwrap();
    let mate = solved(0, Some(2), 2, 2, &[("f6g6", 2)]);
    let with = |kind| Verdict { findings: vec![Finding::new(kind, String::new())], ..mate.clone() };
    let harmless =
        FindingKind::ALL.into_iter().filter(|&kind| sound.matches(&with(kind))).map(FindingKind::name);
    assert_eq!(Vec::from_iter(harmless), ["repaired", "unreachable", "clock", "no_tree", "cut_variations"]);
    assert!(!sound.matches(&Verdict { limit: Some(Limit::Time), ..mate.clone() }));
    assert!(!sound.matches(&Verdict { status: Status::NoMate, ..mate }));
    assert_eq!(sound.to_string(), "sound");
}

#[test]
fn missing_or_unfinished_variations_are_a_finding() {
    let (position, _) = parse_position("7k/8/5K2/8/8/8/8/R7 w - -").unwrap();
    let is_cut = |line: &[&str]| {
        let study =
            line.iter().rev().fold(Vec::new(), |next, uci| vec![Play::new(uci.parse().unwrap(), next)]);
        study_finding(&position, &Verdict { shortest: true, study, ..Verdict::default() }).is_some()
    };
    assert_eq!([&[][..], &["f6g6"], &["f6g6", "h8g8", "a1a8"]].map(is_cut), [true, true, false]);
}
