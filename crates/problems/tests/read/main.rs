//! The readers of composed problems, through their public interface.

mod limits;
mod mutations;
mod olive;
mod popeye;
mod records;
mod twins;
mod typed;

use std::io::Cursor;

use plymill_problems::{Problem, ProblemReader};
use plymill_puzzles::{ReadOptions, Rejection};

/// Morphy's twomover.
const MORPHY: &str = "kbK5/pp6/1P6/8/8/8/8/R7";

fn read(text: impl AsRef<[u8]>) -> Vec<Problem> {
    let input = Cursor::new(text.as_ref().to_vec());
    ProblemReader::of_stream("in", input, &ReadOptions::default()).unwrap().map(Result::unwrap).collect()
}

/// Its position and stipulation, or why it is not solved.
fn outcome(problem: &Problem) -> String {
    match problem.admit().map_err(|refused| refused.rejection) {
        Ok(admitted) => format!("{} {}", admitted.fen.trim_end_matches(" 0 1"), admitted.stipulation),
        Err(Rejection::Invalid(cause)) => format!("invalid: {cause}"),
        Err(Rejection::Skipped(cause)) => format!("skipped: {cause}"),
    }
}

fn outcomes(text: &str) -> Vec<String> {
    read(text).iter().map(outcome).collect()
}

/// Each outcome starts with the first part of what is expected, and has the parts that follow a `…`.
#[track_caller]
fn assert_outcomes(text: &str, expected: &[&str]) {
    let found = outcomes(text);
    let fits = |(found, expected): (&String, &&str)| {
        let mut parts = expected.split('…');
        parts.next().is_some_and(|start| found.starts_with(start)) && parts.all(|part| found.contains(part))
    };
    assert!(
        found.len() == expected.len() && found.iter().zip(expected).all(fits),
        "{text:.300}\ngave {found:#?}"
    );
}

fn tag<'a>(problem: &'a Problem, name: &str) -> Option<&'a str> {
    problem.tags.iter().find(|tag| tag.0 == name).map(|tag| tag.1.as_str())
}

fn headings(text: &str) -> Vec<String> {
    read(text).into_iter().map(|problem| problem.twin.unwrap().heading).collect()
}
