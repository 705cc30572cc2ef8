//! Choosing among rows, and what pupils are given: the worksheet and the study.

use std::fs;

use serde_json::Value;
use tempfile::TempDir;

use crate::harness::{run, text};
use crate::mine::GAMES;

const PUZZLES: &str = "examples/puzzles.epd";

fn difficulty(row: &Value) -> u64 {
    row["difficulty"].as_u64().unwrap()
}

#[test]
fn rows_are_chosen_and_sorted_alike_by_every_command() {
    let store = TempDir::new().unwrap();
    let rows = |command: &[&str], flags: &[&str]| {
        run(&[command, flags, &["--format", "jsonl"]].concat()).exits(0).answers()
    };
    for command in [["solve", PUZZLES], ["mine", GAMES]] {
        let mut all = rows(&command, &["--grade", "--data", text(store.path())]);
        all.retain(|row| row["status"] == "mate");
        let having =
            |keeps: &dyn Fn(&Value) -> bool| Vec::from_iter(all.iter().filter(|row| keeps(row)).cloned());
        let mut easiest = all.clone();
        easiest.sort_by_key(difficulty);
        let mut hardest = all.clone();
        hardest.sort_by_key(|row| std::cmp::Reverse(difficulty(row)));
        let middle = difficulty(&easiest[all.len() / 2]);
        for (flags, expected) in [
            (
                &["--theme", "mateIn1,mateIn3"][..],
                having(&|row| [1, 3].contains(&row["mate_in"].as_i64().unwrap().abs())),
            ),
            (&["--length", "2", "--grade"], having(&|row| row["mate_in"].as_i64().unwrap().abs() == 2)),
            (&["--difficulty", &format!("{middle}-")], having(&|row| difficulty(row) >= middle)),
            (&["--sort", "easiest", "--first", "3"], easiest[..3].to_vec()),
            (&["--sort", "hardest", "--only", "mate"], hardest),
        ] {
            assert!(!expected.is_empty());
            assert_eq!(rows(&command, flags), expected, "{flags:?}");
            assert_eq!(rows(&["job", "results", "last", "--data", text(store.path())], flags), expected);
        }
    }
}

#[test]
fn a_worksheet_numbers_its_sound_puzzles_from_one_and_sets_no_other() {
    let flags = ["--format", "html", "--title", "Week <1>", "--per-page", "4", "--paper", "letter"];
    let page = run(&[&["solve", PUZZLES, "examples/problems.olv"], &flags[..]].concat()).stdout;
    let (faults, sheets) = page.split_once("<section class=\"sheet\">").unwrap();
    assert!(faults.contains("no-mate") && !faults.contains("mates in"));
    assert!(
        sheets.starts_with("<header><b>Week &lt;1&gt;</b><span>Name</span>")
            && faults.contains("size: letter")
    );
    let first = sheets.split_once("</section>").unwrap().0;
    assert!(
        (1..=4).all(|number| first.contains(&format!("<b>{number}.</b>"))) && !first.contains("<b>5.</b>")
    );
    assert!(sheets.contains("</b> Morphy, Paul</h3><p class=\"occasion\">New York Clipper, 1856"));

    let mined = run(&[&["mine", GAMES, "--missed", "--first", "5"], &flags[..]].concat()).exits(0).stdout;
    assert_eq!(
        [" mates in ", "class=\"sheet\"", "missed in the game"].map(|part| mined.matches(part).count()),
        [5, 2, 5]
    );
    assert!(mined.contains("Hasty – Steady</h3><p class=\"occasion\">Engine practice, 2026"));
}

#[test]
fn a_study_has_no_folder_and_its_comments_have_no_finding() {
    let folder = TempDir::new().unwrap();
    let input = folder.path().join("set.epd");
    fs::write(&input, include_str!("../examples/puzzles.epd").to_owned() + "8/8/8 w - -\n").unwrap();
    let study = run(&["solve", text(&input), "--format", "pgn", "--title", "Week 1"]).exits(1).stdout;
    assert!(!study.contains(text(folder.path())) && study.contains("[PlymillSource \"set.epd:"));
    assert!(study.contains("[PlymillFindings \"cooked\"]") && study.contains("[StudyName \"Week 1\"]"));
    let moves = String::from_iter(study.lines().filter(|line| !line.starts_with('[')));
    assert!(
        ["cooked", "short", "no_mate", "invalid"].iter().all(|finding| !moves.contains(finding)),
        "{moves}"
    );
}
