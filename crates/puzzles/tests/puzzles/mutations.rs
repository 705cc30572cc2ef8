//! Damaged files pass through reading, admitting and writing without a panic.

use std::io::Cursor;

use plymill_chess::parse_position;
use plymill_puzzles::{Format, Puzzle, ReadOptions, Reader, Rejection, Row, Status, StoredLine, Verdict};

use crate::containers::{SHEET, workbook};
use crate::lichess::{HEADER, MATE, QUIET};
use crate::read_file;
use crate::writers::written;

const EPD: &str = "\
r3k2r/1P6/8/3pP3/8/8/6p1/R3K2R w KQkq d6 99 4294967295 dm -3; id \"a;b\"; c0 “x”;
4k3/8/8/8/1pP5/8/8/4K2R b K c3 bm #2; hmvc 4294967295; fmvn 0; # note
k7/pp6/3Q3Q/1Q3Q2/3Q3Q/1Q3Q2/3Q3Q/KQ3Q2 w - -
";

const FRAGMENTS: [&str; 36] = [
    "{",
    "}",
    "(",
    ")",
    "[",
    "]",
    "---\n",
    "%2F",
    "$",
    " mate in ",
    "\"",
    "\\",
    ";",
    ",",
    "\t",
    " ",
    "\n",
    "\r",
    "#",
    "-",
    "/",
    "[Qq]",
    "~",
    "HAha",
    "Q",
    "k",
    "p",
    "1",
    "0",
    "é",
    "\u{feff}",
    "\x1b",
    "\0",
    "4294967296",
    "-2147483648",
    " dm ",
];

fn mutate(text: &str, rng: &mut fastrand::Rng) -> Vec<u8> {
    let mut bytes = text.as_bytes().to_vec();
    for _ in 0..rng.usize(1..8) {
        let at = rng.usize(..bytes.len() - 4);
        let other = rng.usize(..bytes.len());
        match rng.u8(..4) {
            0 => bytes[at] = rng.u8(..),
            1 => bytes.swap(at, other),
            _ => drop(bytes.splice(at..at + rng.usize(..4), rng.choice(FRAGMENTS).unwrap().bytes())),
        }
    }
    bytes
}

const TEXT: &str = "Mate in two\nA vs B\nkbK5/pp6/1P6/8/8/8/8/R7 w - - 0 1\n1. Ra6 bxa6 2. b7#\n
lichess.org/analysis/standard/6k1/5ppp/8/8/8/8/8/R3K3_w_-_-_0_1?color=white #1\n";
const PGN: &str = "[Event \"M 2\"]\n[FEN \"kbK5/pp6/1P6/8/8/8/8/R7 w - - 0 1\"]\n\n{ mate in two } 1. Ra6! $1 bxa6 (1... Bc7 2. Rxa7#) 2. b7#1-0\n";
const TABLE: &str = "id;FEN;mate;solution\n=1;kbK5/pp6/1P6/8/8/8/8/R7 w - -;2;1. Ra6 0-0 b7=Q\n";

fn checked_row(puzzle: Puzzle) -> Row {
    let mut verdict = Verdict::default();
    match puzzle.admit() {
        Ok(admitted) => {
            assert_eq!(parse_position(&admitted.fen).unwrap().0, admitted.position);
            assert_eq!(crate::argument(&admitted.fen).admit().unwrap().fen, admitted.fen);
            let stored = StoredLine::replay_all(&admitted.position, &puzzle.solution);
            verdict.findings =
                admitted.findings.into_iter().chain(stored.into_iter().flat_map(|line| line.fault)).collect();
            verdict.fen = Some(admitted.fen);
        }
        Err(refused) => {
            let (Rejection::Invalid(cause) | Rejection::Skipped(cause)) = refused.rejection;
            assert!(cause.chars().count() < 200, "{cause}");
            verdict.status = Status::Invalid;
            verdict.message = Some(cause);
        }
    }
    Row { index: 1, puzzle, verdict }
}

#[test]
fn damaged_files_give_well_formed_rows() {
    let total: usize = std::thread::scope(|scope| {
        let halves = [7, 8].map(|seed| scope.spawn(move || rows_of_damaged_files(seed, 900)));
        halves.into_iter().map(|half| half.join().unwrap()).sum()
    });
    assert!(total > 5000, "only {total} records were read");
}

/// Checks them, and says how many there were.
fn rows_of_damaged_files(seed: u64, files: usize) -> usize {
    let seeds = [
        EPD.to_owned(),
        format!("{HEADER}\n{MATE},\"a\nb\"\n{QUIET}\n"),
        format!("{MATE}\r\n{QUIET}"),
        TEXT.into(),
        PGN.into(),
        TABLE.into(),
        crate::olive::PROBLEM.into(),
        crate::json::objects().join("\n") + "\n",
        format!("{{\"all\": [{}]}}\n", crate::json::objects().join(",\n")),
    ];
    let mut rng = fastrand::Rng::with_seed(seed);
    let mut total = 0;
    let options = ReadOptions { keeps_originals: true, ..ReadOptions::default() };
    for seed in seeds.iter().cycle().take(files) {
        // Later copies are reached even where the damage to the first decides the format.
        let bytes: Vec<u8> = (0..5).flat_map(|_| mutate(seed, &mut rng)).collect();
        let Ok(reader) = Reader::of_stream("in", Cursor::new(bytes), &options) else { continue };
        let rows: Vec<Row> = reader.map(checked_row).collect();
        total += rows.len();

        let jsonl = written(Format::Jsonl, &rows);
        let csv = written(Format::Csv, &rows);
        assert_eq!(jsonl.lines().flat_map(serde_json::from_str::<serde_json::Value>).count(), rows.len());
        assert_eq!(csv::Reader::from_reader(csv.as_bytes()).records().flatten().count(), rows.len());
        let solved = rows.iter().filter(|row| row.verdict.fen.is_some()).map(|row| &row.verdict.fen);
        for format in [Format::Pgn, Format::Epd, Format::Csv] {
            let text = written(format, &rows);
            let again = read_file("in", &text).unwrap_or_else(|error| panic!("{error}: {text}"));
            let fens = again.iter().filter_map(|puzzle| Some(Some(puzzle.admit().ok()?.fen)));
            assert!(fens.eq(solved.clone().cloned()), "{text}");
        }
        assert_eq!(written(Format::Html, &rows).matches("<article").count(), rows.len());
        assert!(written(Format::Text, &rows).chars().all(|c| c == '\n' || !c.is_control()));
        assert!(written(Format::Table, &rows).chars().all(|c| c == '\n' || !c.is_control()));
    }
    total
}

#[test]
fn damaged_workbooks_give_rows_or_a_refusal() {
    let mut rng = fastrand::Rng::with_seed(9);
    let later_rows = SHEET.replace("4\"", "14\"").replace("9\"", "19\"");
    let rows = |_| {
        let damaged = workbook(&[&[SHEET.as_bytes(), &mutate(&later_rows, &mut rng)].concat()]);
        read_file("in", damaged).map_or(0, |puzzles| puzzles.into_iter().map(checked_row).count())
    };
    assert!((0..200).map(rows).sum::<usize>() > 400);
}
