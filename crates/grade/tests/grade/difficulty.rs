//! The model, held to the script that fitted it and to common sense.

use crate::grade_of;

fn difficulty(fen: &str, moves: &str) -> u16 {
    grade_of(fen, moves).unwrap().difficulty
}

#[test]
fn the_model_gives_what_the_script_computed() {
    for sample in include_str!("../ratings.txt").lines() {
        let [fen, moves, rating] = Vec::from_iter(sample.split(';')).try_into().unwrap();
        let found = difficulty(fen, moves);
        // The script computes in floating point, before its weights are rounded.
        assert!(found.abs_diff(rating.parse().unwrap()) <= 2, "{sample} is rated {found}");
    }
}

#[test]
fn a_combination_is_harder_than_its_last_move() {
    let whole = difficulty("r6k/6pp/8/6N1/2Q5/8/8/1K6 w - -", "g5f7 h8g8 f7h6 g8h8 c4g8 a8g8 h6f7");
    assert!(whole > difficulty("6rk/6pp/7N/8/8/8/8/1K6 w - -", "h6f7") + 300);
}

#[test]
fn a_quiet_key_is_harder_than_a_check() {
    let quiet = difficulty("7k/8/8/8/8/8/R7/KR6 w - -", "a2a7 h8g8 b1b8");
    assert!(quiet > difficulty("8/7k/1R6/8/8/8/R7/K7 w - -", "a2a7 h7h8 b6b8"));
}
