//! The text for verdicts that are given. `integration-tests/popeye.rs` has those that are searched for.

use std::io::Cursor;

use plymill_tree::Defence;
use shakmaty::uci::UciMove;

use super::*;
use crate::read_popeye;

fn uci(text: &str) -> UciMove {
    text.parse().unwrap()
}

fn lines(texts: &[&str]) -> Vec<Vec<UciMove>> {
    texts.iter().map(|line| line.split(' ').map(uci).collect()).collect()
}

fn answer(input: &'static str, verdict: &Verdict) -> String {
    let record = read_popeye("in", Cursor::new(input)).next().unwrap();
    let mut answer = PopeyeAnswer::new(&record);
    let mut text = answer.opening();
    for problem in record.problems.iter().cloned() {
        text += &answer.row(&Row { index: 1, problem, verdict: verdict.clone() }, |fault| panic!("{fault}"));
    }
    text + answer.closing(Duration::from_millis(1500)).trim_end()
}

#[test]
fn the_legal_moves_show_every_kind_of_move() {
    let input =
        "begin stip ~1 opti noboard enpassant g7g6g5 pieces white Ke1 Ra1h1 Pb7h5 black Kf8 Sa8 Pg5 end";
    let text = answer(input, &Verdict::default());
    for played in ["0-0 +", "0-0-0", "h5*g6 ep.", "b7*a8=S", "b7-b8=Q +", "Ra1*a8 +", "Ke1-d2"] {
        assert!(text.contains(&format!("\n   1.{played} !\n")), "no {played} in {text}");
    }
    assert_eq!(text.matches('!').count(), 32);
    assert!(text.ends_with("!\n\nsolution finished. Time = 1.500 s"), "{text}");
}

#[test]
fn a_diagram_has_its_credits_and_the_letters_of_the_input() {
    let input =
        "AnfangProblem\nAutor A. Muster\nForderung h#1\nSteine weiss Kf7 Ta1 schwarz Kh8 Bc7\nEndeProblem";
    let text = answer(input, &Verdict { solutions: lines(&["c7c6 a1h1"]), ..Verdict::default() });
    let shown = Vec::from_iter(text.lines().filter(|line| !line.is_empty() && !line.starts_with('|')));
    assert_eq!(
        shown[..4],
        [
            "              A. Muster",
            "+---a---b---c---d---e---f---g---h---+",
            "8   .   .   .   .   .   .   .  -K   8",
            "7   .   .  -B   .   .   K   .   .   7",
        ]
    );
    assert_eq!(
        shown[11..],
        ["  h#1                         2 + 2", "  1.c7-c6 Ta1-h1 #", "Loesung beendet. Zeit = 1.500 s",]
    );
}

#[test]
fn half_moves_and_set_play_keep_their_numbers() {
    let input = "begin stip h#1.5 opti noboard setplay pieces white Kf7 Ra1 black Kh8 Pc7 end";
    let verdict = Verdict {
        solutions: lines(&["a1a2 c7c6 a2h2", "a1h1"]),
        play: Some(Phases::SetLines(lines(&["c7c5 a1h1"]))),
        ..Verdict::default()
    };
    let expected = "\n  1...  ...  2.c7-c5 Ra1-h1 #\n\n  1...Ra1-h1 #\n  1...Ra1-a2   2.c7-c6 Ra2-h2 #\n\n";
    assert_eq!(answer(input, &verdict), format!("{expected}solution finished. Time = 1.500 s"));
}

#[test]
fn a_tree_that_is_cut_claims_no_zugzwang_and_says_that_it_is_cut() {
    let input = "begin stip #3 opti noboard variation pieces white Kf5 Rg1 black Kh8 end";
    let attack = |text, variations| Attack {
        uci: uci(text),
        threats: Vec::new(),
        variations,
        refutations: Vec::new(),
    };
    let defence = Defence { uci: uci("h8h7"), continuations: vec![attack("g1g2", Vec::new())] };
    let phases =
        ForcedPhases { set_play: Vec::new(), attacks: vec![attack("f5f6", vec![defence])], is_cut: true };
    let text = answer(input, &Verdict { play: Some(Phases::Forced(phases)), ..Verdict::default() });
    let expected = "\n   1.Kf5-f6 ! zugzwang.\n      1...Kh8-h7\n          2.Rg1-g2\n\nThis answer is incomplete: the play";
    assert!(text.starts_with(expected) && text.ends_with("\n\nPartial solution Time = 1.500 s"), "{text}");
}

#[test]
fn popeye_is_needed_for_other_rules_and_for_more_men_than_a_game_has() {
    for (rest, is_needed) in [
        ("stip #2", false),
        ("stip ~1", false),
        ("stip #2 twin Moce a1 a2", false),
        ("stip hs#2", true),
        ("stip #2 twin cond Circe", true),
        ("pieces white Pa2b2c2d2e2f2g2h2a3b3c3d3e3f3g3h3 stip #2", true),
    ] {
        let input = format!("begin pieces white Ka1 black Kh8 {rest} end");
        let record = read_popeye("in", Cursor::new(input)).next().unwrap();
        assert_eq!(PopeyeAnswer::new(&record).needs_popeye(), is_needed, "{rest}");
    }
}
