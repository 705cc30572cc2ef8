//! A site or a coach gets back a file that its own programs load.

use std::fs;

use tempfile::TempDir;

use crate::harness::{run, run_on, text};
use crate::samples::MORPHY;

const COOKED: &str = "7k/8/5K2/8/8/8/8/R7 w - - 0 1";
const FAULTS: &str = "cooked,dual,wrong_line,no_mate,short";

fn solved(input: &str, flags: &[&str]) -> String {
    run_on(input, &[&["solve"], flags].concat()).exits(0).stdout
}

#[test]
fn a_dump_comes_back_without_its_faults_now_or_from_a_kept_store() {
    let folder = TempDir::new().unwrap();
    let store = folder.path().join("store");
    let dump =
        format!("id;fen;mate\r\na;{COOKED};2\r\n\"b\";{MORPHY};2\r\nc;{MORPHY};1\r\nd;{MORPHY};h#2\r\n");
    let clean = format!("id;fen;mate\r\n\"b\";{MORPHY};2\r\nd;{MORPHY};h#2\r\n");
    assert_eq!(solved(&dump, &["--except", FAULTS, "--format", "same"]), clean);
    solved(&dump, &["--data", text(&store)]);
    let later = ["job", "results", "last", "--data", text(&store), "--format", "same", "--only", "sound"];
    assert_eq!(run(&later).exits(0).stdout, clean[..clean.rfind("d;").unwrap()]);
}

#[test]
fn a_format_that_cannot_hold_the_input_says_so_and_writes_no_file() {
    let folder = TempDir::new().unwrap();
    let [epd, table, out] = ["a.epd", "b.csv", "out"].map(|name| folder.path().join(name));
    fs::write(&epd, MORPHY).unwrap();
    fs::write(&table, format!("fen,mate\n{MORPHY},2\n")).unwrap();
    run(&["solve", text(&epd), text(&table), "--format", "same", "-o", text(&out)])
        .exits(2)
        .says("one format");
    run(&["solve", text(&epd), "--format", "lichess", "-o", text(&out)])
        .exits(2)
        .says("a.epd:1: --format lichess needs");
    assert!(!out.exists());
}

#[test]
fn games_that_start_with_the_opponents_move_become_lichess_rows() {
    let fen = "k1K5/ppb5/1P6/8/8/8/8/R7 b - - 0 1";
    let game = format!("[Id \"a\"]\n[FEN \"{fen}\"]\n\n1... Bb8 2. Ra6 bxa6 3. b7# 1-0\n");
    let table = solved(&game, &["--opponent-first", "--format", "lichess"]);
    assert!(table.ends_with(&format!("\na,{fen},c7b8 a1a6 b7a6 b6b7,,,,,mate mateIn2 short,,\n")), "{table}");
    assert_eq!(solved(&table, &["--only", "sound", "--format", "lichess"]), table);
}

#[test]
fn epd_has_the_fastest_keys_bare_numbers_and_a_line_for_every_position() {
    let input = format!(
        "6k1/5ppp/8/8/8/8/1P6/R3K3 w - - dm 1; acd 3; c0 \"4\"; Code 007;\n{COOKED} dm 2;\n{MORPHY} h#2;"
    );
    let epd = solved(&input, &["--slack", "1", "--format", "epd"]);
    let [one, two, helpmate] = Vec::from_iter(epd.lines())[..] else { panic!("{epd}") };
    assert!(one.ends_with("acd 3; c0 \"4\"; Code \"007\";"), "{one}");
    assert!(two.contains(" bm Kf7 Kg6;") && two.contains(" SlowerKeys \"R"), "{two}");
    assert!(helpmate.starts_with("kbK5") && helpmate.contains("Status \"skipped\""), "{helpmate}");
    run_on(&epd, &["solve"]).exits(0).says("2 mate, 1 skipped");
}

#[test]
fn pgn_has_standard_dates_its_result_and_the_inputs_comments() {
    let game = format!(
        "[Date \"1856\"]\n[Result \"*\"]\n[FEN \"{MORPHY}\"]\n\n{{ Intro }} 1. Ra6 {{ 100% quiet [%cal Ga1a6] }} \
         (1. Ra2 {{ Slow }}) 1... Bc7 {{ Runs }} 2. Rxa7# *\n"
    );
    let pgn = solved(&game, &["--format", "pgn"]);
    let one_line = pgn.replace('\n', " ");
    for part in [
        "[Date \"1856.??.??\"]",
        "[Result \"1-0\"]",
        "{ White mates in 2 } { Intro } { After 1.Ra2: Slow } 1. Ra6 { 100% quiet [%cal Ga1a6] } 1... bxa6",
        "(1... Bc7 { Runs } 2. Rxa7#)",
        "2. b7# 1-0",
    ] {
        assert!(one_line.contains(part), "no {part:?} in: {pgn}");
    }
    let moves = |pgn: &str| pgn.split("\n\n").nth(1).unwrap().to_owned();
    assert_eq!(moves(&solved(&pgn, &["--format", "pgn"])), moves(&pgn));
}

#[test]
fn a_row_says_when_a_limit_cut_its_variations() {
    let position = "8/8/8/3k4/8/8/8/KQ6 w - - 0 1";
    assert!(
        solved(position, &["--format", "pgn"])
            .replace('\n', " ")
            .contains("cut_variations: the variations pass the limit")
    );
    assert!(!solved(MORPHY, &["--format", "pgn"]).contains("cut_variations"));
}

#[test]
fn a_problem_with_untested_twins_is_not_listed_as_sound() {
    let problem = "algebraic:\n  white: [Kc8, Ra1, Pb6]\n  black: [Ka8, Bb8, Pa7, Pb7]\nstipulation: '#2'\ntwins:\n  b: Remove b6\n";
    let page = solved(problem, &["--format", "html"]);
    assert!(page.contains("Not fully checked: 1") && !page.contains("Sound puzzles"));
    assert_eq!(solved(problem, &["--only", "sound"]), "");
}

#[test]
fn slack_does_not_cook_a_mate_in_one_that_two_moves_give() {
    let input = "7k/4P1pp/8/8/8/8/8/5K2 w - - dm 1;\n7k/4P1pp/8/8/8/8/8/5K2 w - -\n";
    assert_eq!(solved(input, &["--slack", "1", "--only", "sound", "--format", "same"]), input);
}
