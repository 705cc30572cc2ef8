//! `plymill popeye`, as Olive or a composer runs it.

use std::fs;
use std::process::Command;

use tempfile::TempDir;

use crate::harness::{Process, plymill, run, run_on, text, wait_until};

const FAIRY: &str = "stip #1 cond Circe opti noboard pieces white Kf7 Ra1 black Kh8";
const ORTHODOX: &str = "stip #1 opti noboard pieces white Kf7 Ra1 black Kh8";
const ENDLESS: &str = "stip s#30 pieces white Ke1 Qd1 Ra1h1 Bc1f1 Pa2 black Ke8 Qd8 Ra8h8 Bc8f8 Pa7";

/// What Olive keeps of an output.
fn kept(output: &str) -> String {
    let lines = Vec::from_iter(output.trim().lines());
    assert!(lines[0].starts_with("Plymill ") && lines[lines.len() - 2].is_empty(), "{output}");
    lines[1..lines.len() - 2].join("\n")
}

/// Its lines, without their indentation.
fn solution(record: &str) -> Vec<String> {
    let input = format!("BeginProblem\nOption NoBoard\n{record}\nEndProblem");
    let kept = kept(&run_on(&input, &["popeye"]).exits(0).stdout);
    kept.lines().filter(|line| !line.is_empty()).map(|line| line.trim().to_owned()).collect()
}

#[cfg(unix)]
fn with_popeye(program: &std::path::Path, records: &[&str]) -> crate::harness::Finished {
    let mut command = plymill(&["popeye", "-maxmem", "8M"]);
    command.env("PLYMILL_POPEYE", program);
    let mut process = Process::start(command);
    process.feed(&format!("BeginProblem\n{}\nEndProblem\n", records.join("\nNextProblem\n")));
    process.finish()
}

#[test]
fn under_the_name_plymill_popeye_it_takes_the_command_line_of_olive() {
    let folder = TempDir::new_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let input = folder.path().join("input");
    let record =
        "Stipulation #2\nOption Variation NoBoard Try SetPlay\nPieces\n  white  Kf6 Rg1\n  black  Kh7 Pb3";
    fs::write(
        &input,
        format!("BeginProblem\n{record}\nTwin Stipulation h=1 Remove b3 Move h7 h8\nEndProblem"),
    )
    .unwrap();
    let expected = "
a)

      1...Kh7-h6
          2.Rg1-h1 #

   1.Kf6-f7 ? threat:
          2.Rg1-h1 #
    but
      1...Kh7-h6 !

   1.Rg1-h1 + ?
    but
      1...Kh7-g8 !

b) h=1  -bPb3  bKh7-->h8

  1...Rg1-g7 =
";
    for name in ["plymill-popeye", "Plymill-Popeye.exe"] {
        let link = folder.path().join(name);
        fs::hard_link(env!("CARGO_BIN_EXE_plymill"), &link).unwrap();
        let mut command = Command::new(link);
        command.args(["-maxmem", "1024M", text(&input)]);
        let finished = Process::start(command).finish().exits(0);
        assert_eq!((kept(&finished.stdout) + "\n", finished.stderr), (expected.to_owned(), String::new()));
    }
}

#[test]
fn the_options_choose_the_variations() {
    let record = "Stipulation #2 Pieces White Ke2 Qe3 Black Kh1";
    assert_eq!(solution(record), ["1.Ke2-f2 !"]);
    let with_threats = ["1.Ke2-f2 ! threat:", "2.Qe3-h3 #", "2.Qe3-h6 #", "1...Kh1-h2", "2.Qe3-h6 #"];
    assert_eq!(solution(&format!("{record} Option Variation")), with_threats);
    assert_eq!(
        solution(&format!("{record} Option Variation NoThreat")),
        ["1.Ke2-f2 !", "1...Kh1-h2", "2.Qe3-h6 #"]
    );
}

#[test]
fn self_play_ends_with_a_move_of_the_defender_and_a_reflex_can_refute() {
    assert_eq!(
        solution("Stipulation s=2 Option Variation Pieces White Kh1 Qd8 Black Ke1 Re2g3 Se3"),
        ["1.Qd8-d1 + !", "1...Ke1-f2", "2.Qd1-f1 +", "2...Se3*f1 =", "2...Kf2*f1 ="]
    );
    assert_eq!(
        solution("Stipulation r#2 Option Variation Try Pieces White Ka1 Rg6g4 Black Kh1 Qd4"),
        ["1.Rg4*d4 ? zugzwang.", "but", "1...Kh1-h2 !", "2.Rd4-h4 # ?!?"]
    );
}

#[test]
fn a_series_is_numbered_move_by_move_and_a_duplex_has_one_heading() {
    let men = "Pieces White Kf8 Pg6 Black Kh8 Pa5h7";
    assert_eq!(
        solution(&format!("Stipulation ser-h#2 Option SetPlay {men}")),
        ["1...g6-g7 #", "1.a5-a4 g6-g7 #", "1.a5-a4   2.a4-a3 g6-g7 #"]
    );
    assert_eq!(
        solution(&format!("Stipulation h#1 Option Duplex {men} Twin Move a5 a4")),
        ["a)", "1.a5-a4 g6-g7 #", "b) bPa5-->a4", "1.a4-a3 g6-g7 #"]
    );
}

#[test]
fn the_legal_moves_of_black_are_a_half_duplex() {
    let moves = solution("Stipulation ~1 Option Variation HalfDuplex Pieces White Kf8 Black Kh8 Ph7");
    assert_eq!(moves, ["1.h7-h5 !", "1.h7-h6 !"]);
}

#[test]
fn a_limit_says_that_it_has_cut_the_answer() {
    let input = format!(
        "begin stip h#2 opti noboard maxsolutions 2 pieces white Kf6 Rg1 black Kh8 next {ENDLESS} next {ORTHODOX} end"
    );
    let said = run_on(&input, &["popeye", "--threads", "2", "-maxtime", "1"]).exits(0).stdout;
    let answers = Vec::from_iter(said.split(" Time = "));
    assert_eq!(answers[0].matches(" #\n").count(), 2, "{said}");
    assert!(answers[0].ends_with("more solutions than the limit allows\n\nPartial solution"), "{said}");
    assert!(
        answers[1].contains("incomplete: the time limit") && answers[1].ends_with("Partial solution"),
        "{said}"
    );
    assert!(answers[2].ends_with("1.Ra1-h1 # !\n\nsolution finished."), "{said}");
}

#[test]
#[cfg_attr(windows, ignore = "it sends signals")]
fn an_answer_is_written_while_the_next_is_searched_and_a_signal_ends_that() {
    let mut process = Process::start(plymill(&["popeye", "--threads", "1"]));
    process.feed(&format!("BeginProblem\n{ORTHODOX}\nNextProblem\n{ENDLESS}\nEndProblem\n"));
    wait_until("the first answer and the second diagram", || process.stdout().contains("s#30"));
    process.signal("TERM");
    assert_eq!(process.wait().exits(130).stdout.matches("solution finished.").count(), 1);
}

#[test]
fn what_is_not_solved_gets_a_line_that_says_why() {
    let fairy = solution(FAIRY).concat();
    assert!(fairy.starts_with("Plymill does not solve this: ") && fairy.contains("Circe"), "{fairy}");
    let faulty = run_on("begin stip #2 opti noboard pieces white Kf8 black Qa1 end", &["popeye"]).exits(0);
    let said = faulty.says("Plymill cannot read this: stdin:1: black has no king").stdout;
    assert!(kept(&said).is_empty() && said.contains("Partial solution"), "{said}");
    run(&["popeye", "missing.inp"]).exits(2).says("missing.inp");
    run_on("", &["popeye"]).exits(2).says("no problem");
}

#[test]
#[cfg(unix)]
fn only_what_is_not_solved_goes_to_the_popeye_that_is_named() {
    let folder = TempDir::new_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let program = folder.path().join("py");
    crate::harness::write_script(&program, "#!/bin/sh\necho its banner\necho \"$@\"\ncat\n");
    let said = with_popeye(&program, &[FAIRY, ORTHODOX]).exits(0).stdout;
    let expected = format!("Popeye\n-maxmem 8M\nBeginProblem\n{FAIRY}\nEndProblem\n\n   1.Ra1-h1 # !\n");
    assert!(said.contains(&expected), "{said}");

    let itself = folder.path().join("plymill-popeye");
    fs::hard_link(env!("CARGO_BIN_EXE_plymill"), &itself).unwrap();
    for (program, note) in [(itself, "names Plymill itself"), (folder.path().join("missing"), "missing")] {
        let said = with_popeye(&program, &[FAIRY]).exits(0).says(note).stdout;
        assert!(kept(&said).starts_with("\nPlymill does not solve this"), "{said}");
    }
}
