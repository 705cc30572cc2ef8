//! Tests the crate through its public interface.

mod claims;
mod containers;
mod epd;
mod findings;
mod games;
mod inputs;
mod json;
mod lichess;
mod mutations;
mod olive;
mod pgn;
mod positions;
mod prose;
mod same;
mod stored;
mod tables;
mod writers;

use plymill_chess::MateIn;
use plymill_puzzles::{Puzzle, ReadError, ReadOptions, Reader, Rejection};

const BACK_RANK: &str = "6k1/5ppp/8/8/8/8/8/R3K3 w - -";

/// Reads `bytes` as a file called `name`. Sources are left without the temporary folder.
fn read_file(name: &str, bytes: impl AsRef<[u8]>) -> Result<Vec<Puzzle>, ReadError> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(name);
    std::fs::write(&path, bytes).unwrap();
    let shorten =
        |puzzle: Puzzle| Puzzle { source: puzzle.source.replace(path.to_str().unwrap(), "in"), ..puzzle };
    Ok(Reader::open(&path, &ReadOptions::default())?.map(shorten).collect())
}

fn read(bytes: impl AsRef<[u8]>) -> Vec<Puzzle> {
    read_file("in", bytes).unwrap()
}

/// Each with its text as it was written.
fn originals(bytes: impl AsRef<[u8]>) -> Vec<Puzzle> {
    let options = ReadOptions { keeps_originals: true, ..ReadOptions::default() };
    Reader::of_stream("in", std::io::Cursor::new(bytes.as_ref().to_vec()), &options).unwrap().collect()
}

fn argument(text: &str) -> Puzzle {
    Puzzle::from_argument(text, &ReadOptions::default())
}

fn read_with(text: &str, options: &ReadOptions) -> Result<Vec<Puzzle>, ReadError> {
    Ok(Reader::of_stream("in", std::io::Cursor::<Vec<u8>>::new(text.into()), options)?.collect())
}

/// As a row writes it.
fn claimed(puzzle: &Puzzle) -> Option<i32> {
    puzzle.claimed.map(MateIn::signed)
}

fn claims(puzzles: &[Puzzle]) -> Vec<Option<i32>> {
    puzzles.iter().map(claimed).collect()
}

fn lines(puzzle: &Puzzle) -> Vec<String> {
    puzzle.solution.iter().map(|line| line.join(" ")).collect()
}

#[track_caller]
fn assert_skipped(puzzle: &Puzzle, expected: &str) {
    assert!(
        matches!(&puzzle.rejection, Some(Rejection::Skipped(cause)) if cause.contains(expected)),
        "{puzzle:?}"
    );
}

fn without_sources(puzzles: Vec<Puzzle>) -> Vec<Puzzle> {
    puzzles.into_iter().map(|puzzle| Puzzle { source: String::new(), ..puzzle }).collect()
}

fn tag<'a>(puzzle: &'a Puzzle, name: &str) -> Option<&'a str> {
    puzzle.tags.iter().find(|tag| tag.0 == name).map(|tag| tag.1.as_str())
}

#[track_caller]
fn assert_invalid(puzzle: &Puzzle, expected: &str) {
    match puzzle.admit().map_err(|refused| refused.rejection) {
        Err(Rejection::Invalid(cause)) => assert!(cause.contains(expected), "{cause:?} lacks {expected:?}"),
        other => panic!("{puzzle:?} gave {other:?}"),
    }
}
