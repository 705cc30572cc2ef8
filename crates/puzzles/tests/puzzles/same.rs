//! The formats that hand puzzles back: the input's own, and Lichess's.

use plymill_chess::MateIn;
use plymill_puzzles::{Finding, FindingKind, Format, Puzzle, Row, RowWriter, Status, Verdict};

use crate::lichess::{HEADER, MATE, QUIET};
use crate::pgn::MORPHY;
use crate::{BACK_RANK, claims, json, olive, originals, read};

fn row(puzzle: Puzzle) -> Row {
    Row { index: 1, puzzle, verdict: Verdict::default() }
}

/// Without the records whose place is among `dropped`.
pub(crate) fn same(puzzles: Vec<Puzzle>, dropped: &[usize]) -> Vec<u8> {
    let mut writer = RowWriter::new(Format::Same, Vec::new()).unwrap();
    for (at, row) in puzzles.into_iter().map(row).enumerate() {
        if dropped.contains(&at) { writer.pass(&row) } else { writer.write(&row) }.unwrap();
    }
    writer.finish().unwrap()
}

fn without(text: &str, dropped: &[usize]) -> String {
    String::from_utf8(same(originals(text), dropped)).unwrap()
}

#[test]
fn a_file_comes_back_byte_for_byte() {
    let [one, other] = json::objects();
    for text in [
        format!("# Mates\n{MORPHY}  dm 2 ;\0\n\n{BACK_RANK} dm x\n\n# The end\n"),
        format!("Mate in 2\n\nParis\u{a0}1858\n{MORPHY}\n1. Ra6\n\nAnother\n{MORPHY}\n\nGood luck"),
        format!("{HEADER},Note\n{MATE},\"a\n\nb\"\n{QUIET}\nFEN,mate\n{MORPHY},2"),
        format!("My games\n\n[FEN \"{MORPHY}\"]\n\n1. Ra6 {{ a\n\nb }} *\n\n[Event \"b\"]\n1. e4"),
        olive::PROBLEM.repeat(2),
        format!("{one}\n{other}\n"),
        format!("{{\"puzzles\": [\n  {one},\n  {other}\n]\n}}\n"),
    ] {
        assert_eq!(without(&text, &[]), text);
        let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        assert_eq!(without(&windows, &[]), windows);
    }
    let latin = [BACK_RANK.as_bytes(), b" id \"R\xe9ti\";\n"].concat();
    assert_eq!(same(originals(&latin), &[]), latin);
}

#[test]
fn a_dropped_record_leaves_its_header_and_heading_behind() {
    let table = format!("Export\n{HEADER}\n{MATE}\n,,,\n{QUIET}\n");
    assert_eq!(without(&table, &[0]), format!("{HEADER}\n{QUIET}\n"));
    assert_eq!(without(&table, &[0, 1]), format!("{HEADER}\n"));
    let prose = format!("Mate in 2\nFirst\n{MORPHY}\nRa6\n\nSecond\n{MORPHY}\n");
    assert_eq!(without(&prose, &[0]), format!("Mate in 2\n\nSecond\n{MORPHY}\n"));
}

#[test]
fn json_stays_json_whatever_is_dropped() {
    let [one, other] = json::objects();
    let text = format!(r#"{{"easy": [{one}, {other}], "hard": [{other}, {one}]}}"#);
    for mask in 0..16 {
        let dropped = Vec::from_iter((0..4).filter(|at| mask >> at & 1 == 1));
        let mut expected: serde_json::Value = serde_json::from_str(&text).unwrap();
        for at in dropped.iter().rev() {
            expected[["easy", "hard"][at / 2]].as_array_mut().unwrap().remove(at % 2);
        }
        assert_eq!(serde_json::from_str::<serde_json::Value>(&without(&text, &dropped)).unwrap(), expected);
    }
}

#[test]
fn files_of_one_format_join_under_one_header() {
    let [one, _] = json::objects();
    for text in [
        format!("\u{feff}{HEADER}\n{MATE}"),
        format!("{BACK_RANK} dm 1;\n# last"),
        olive::PROBLEM.replace("---\n", "").replace("#3", "#1"),
        format!("[{}]", one.replace(": 2", ": 1")),
    ] {
        let joined = same([originals(&text), originals(&text)].concat(), &[]);
        assert_eq!(claims(&read(&joined)), [Some(1); 2], "{text}");
        assert!(String::from_utf8(joined).unwrap().matches("PuzzleId").count() < 2);
    }
}

#[test]
fn only_a_row_that_is_no_puzzle_is_left_out() {
    for (format, cause) in
        [(Format::Same, "did not keep this record"), (Format::Lichess, "move before each puzzle")]
    {
        let mut writer = RowWriter::new(format, Vec::new()).unwrap();
        let mut row = row(read(MORPHY).remove(0));
        assert!(writer.write(&row).unwrap_err().to_string().contains(cause));
        row.verdict.status = Status::Invalid;
        writer.write(&row).unwrap();
        assert_eq!(writer.left_out().rejected, 1);
    }
}

#[test]
fn a_lichess_row_keeps_a_right_solution_and_replaces_a_wrong_one() {
    let line = vec!["a1a8".into()];
    let verdict =
        Verdict { status: Status::Mate, mate_in: MateIn::from_signed(1), line, ..Verdict::default() };
    let wrong =
        Verdict { findings: vec![Finding::new(FindingKind::WrongLine, String::new())], ..verdict.clone() };
    let slow = MATE.replace("a1a8", "a1a7 g8h8 a7a6").replace("mateIn1", "mateIn2 endgame");
    let rows = [(MATE, verdict), (&slow, wrong), (QUIET, Verdict::default())]
        .map(|(text, verdict)| Row { verdict, ..row(read(text).remove(0)) });
    let mended = MATE.replace("mate mateIn1", "endgame mate mateIn1 oneMove");
    let expected = format!("{HEADER},OpeningTags\n{MATE},\n{mended},\n{QUIET},\n");
    assert_eq!(crate::writers::written(Format::Lichess, &rows), expected);
}
