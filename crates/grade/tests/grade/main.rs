//! Grades mates through the crate's public interface.

mod difficulty;
mod random_mates;
mod themes;

use plymill_chess::{legal_move, parse_position};
use plymill_grade::{Grade, grade};
use shakmaty::Position;

fn grade_of(fen: &str, moves: &str) -> Option<Grade> {
    let (start, _) = parse_position(fen).unwrap();
    let mut position = start.clone();
    let line = Vec::from_iter(moves.split_whitespace().map(|text| {
        let played = legal_move(&position, text).unwrap_or_else(|| panic!("{text} is illegal after {fen}"));
        position.play_unchecked(played);
        played
    }));
    grade(&start, &line)
}

#[test]
fn a_line_that_does_not_mate_has_no_grade() {
    assert_eq!(grade_of("6k1/5ppp/8/8/8/8/8/R3K3 w - -", ""), None);
    assert_eq!(grade_of("R5k1/5ppp/8/8/8/8/8/4K3 b - -", ""), None, "already mate");
    assert_eq!(grade_of("6k1/5pp1/8/8/8/8/8/R3K3 w - -", "a1a8"), None, "only check");
    assert_eq!(grade_of("7k/8/8/6Q1/8/8/8/K7 w - -", "g5g6"), None, "stalemate");
}

#[test]
fn an_illegal_line_has_no_grade() {
    let (open, _) = parse_position("6k1/5ppp/8/8/8/8/8/R3K3 w - -").unwrap();
    let (blocked, _) = parse_position("6k1/5ppp/8/8/8/8/P7/R3K3 w - -").unwrap();
    assert_eq!(grade(&blocked, &[legal_move(&open, "a1a8").unwrap()]), None);
}
