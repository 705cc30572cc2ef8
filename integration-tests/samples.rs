//! Puzzles for the tests, made by seeded random play.

use serde_json::Value;
use shakmaty::fen::Epd;
use shakmaty::{Chess, EnPassantMode, Position};

use crate::harness::run_on;

pub(crate) const EXAMPLES: &str = "examples/puzzles.epd";
pub(crate) const MORPHY: &str = "kbK5/pp6/1P6/8/8/8/8/R7 w - - 0 1";
pub(crate) const MATE_IN_ONE: &str = "6k1/5ppp/8/8/8/8/8/R3K3 w - - dm 1;\n";
/// No search will ever settle it.
pub(crate) const ENDLESS: &str = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - dm 40;\n";

/// EPD lines from shortly before the end of random games, so that many are mates and many are not.
pub(crate) fn puzzles(seed: u64, count: usize) -> String {
    let mut rng = fastrand::Rng::with_seed(seed);
    let mut lines = Vec::new();
    while lines.len() < count {
        let mut game = vec![Chess::default()];
        while let Some(position) = game.last().filter(|_| game.len() < 120)
            && let Some(next) = rng.choice(position.legal_moves())
        {
            game.push(position.clone().play(next).unwrap());
        }
        if game.len() > 10 && game.last().unwrap().is_checkmate() {
            for (back, claim) in [(2, 3), (3, -2), (4, 4), (6, 3)] {
                let position = Epd::from_position(&game[game.len() - back], EnPassantMode::Legal);
                lines.push(format!("{position} dm {claim};\n"));
            }
        }
    }
    lines[..count].concat()
}

/// What one undisturbed thread answers.
pub(crate) fn answers(input: &str) -> Vec<Value> {
    let answers = run_on(input, &["solve", "--format", "jsonl", "--threads", "1", "--split", "never"])
        .exits(0)
        .answers();
    assert_eq!(answers.len(), input.lines().count());
    answers
}
