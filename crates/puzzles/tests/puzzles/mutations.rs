//! Damaged files pass through reading, admitting and writing without a panic.

use plymill_puzzles::{Format, Puzzle, Rejection, Row, Status, Verdict, parse_position};

use crate::lichess::{HEADER, MATE, QUIET};
use crate::read_file;
use crate::writers::written;

const EPD: &str = "\
r3k2r/1P6/8/3pP3/8/8/6p1/R3K2R w KQkq d6 99 4294967295 dm -3; id \"a;b\"; c0 “x”;
4k3/8/8/8/1pP5/8/8/4K2R b K c3 bm #2; hmvc 4294967295; fmvn 0; # note
k7/pp6/3Q3Q/1Q3Q2/3Q3Q/1Q3Q2/3Q3Q/KQ3Q2 w - -
";

const FRAGMENTS: [&str; 26] = [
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
        let (at, other) = (rng.usize(..bytes.len() - 4), rng.usize(..bytes.len()));
        match rng.u8(..4) {
            0 => bytes[at] = rng.u8(..),
            1 => bytes.swap(at, other),
            _ => drop(bytes.splice(at..at + rng.usize(..4), rng.choice(FRAGMENTS).unwrap().bytes())),
        }
    }
    bytes
}

fn checked_row(puzzle: Puzzle) -> Row {
    let mut verdict = Verdict::default();
    match puzzle.admit() {
        Ok(admitted) => {
            assert_eq!(parse_position(&admitted.fen).unwrap().0, admitted.position);
            assert_eq!(Puzzle::from_argument(&admitted.fen).admit().unwrap().fen, admitted.fen);
            verdict.findings = admitted.findings;
        }
        Err(refused) => {
            let (Rejection::Invalid(cause) | Rejection::Skipped(cause)) = refused.rejection;
            assert!(cause.chars().count() < 160, "{cause}");
            (verdict.status, verdict.message) = (Status::Invalid, Some(cause));
        }
    }
    Row { index: 1, puzzle, verdict }
}

#[test]
fn damaged_files_give_well_formed_rows() {
    let seeds =
        [EPD.to_owned(), format!("{HEADER}\n{MATE},\"a\nb\"\n{QUIET}\n"), format!("{MATE}\r\n{QUIET}")];
    let mut rng = fastrand::Rng::with_seed(7);
    let mut total = 0;
    for seed in seeds.iter().cycle().take(900) {
        // Later copies are reached even where the damage to the first decides the format.
        let bytes: Vec<u8> = (0..5).flat_map(|_| mutate(seed, &mut rng)).collect();
        let Ok(puzzles) = read_file("in", bytes) else { continue };
        let rows: Vec<Row> = puzzles.into_iter().map(checked_row).collect();
        total += rows.len();

        let (jsonl, csv) = (written(Format::Jsonl, &rows), written(Format::Csv, &rows));
        assert_eq!(jsonl.lines().flat_map(serde_json::from_str::<serde_json::Value>).count(), rows.len());
        assert_eq!(csv::Reader::from_reader(csv.as_bytes()).records().flatten().count(), rows.len());
        assert!(written(Format::Table, &rows).chars().all(|c| c == '\n' || !c.is_control()));
    }
    assert!(total > 5000, "only {total} records were read");
}
