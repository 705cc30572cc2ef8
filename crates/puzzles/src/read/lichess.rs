//! The Lichess puzzle database, whose positions stand one move before the puzzle.

use std::num::NonZeroU32;

use plymill_chess::{MateIn, Mover, PositionError, excerpt, parse_position};
use shakmaty::Position;
use shakmaty::uci::UciMove;

use super::{epd, tags};
use crate::move_notation::read_move;
use crate::{Puzzle, Rejection};

pub(super) const STANDARD_NAMES: [&str; 11] = [
    "PuzzleId",
    "FEN",
    "Moves",
    "Rating",
    "RatingDeviation",
    "Popularity",
    "NbPlays",
    "Themes",
    "GameUrl",
    "OpeningTags",
    "DailyDate",
];

/// Any of these shows that a table comes from Lichess.
const TELLING_NAMES: [&str; 4] = ["PuzzleId", "RatingDeviation", "NbPlays", "GameUrl"];

/// Whether the cells are a row of the database as it is published.
pub(super) fn is_standard_row(cells: &[&str]) -> bool {
    let [_, fen, moves, rating, _, _, _, _, ..] = cells else { return false };
    let first_move = moves.split_whitespace().next().unwrap_or_default();
    epd::starts_with_board(fen)
        && first_move.to_ascii_lowercase().parse::<UciMove>().is_ok()
        && rating.starts_with(char::is_numeric)
}

/// The names must be in their standard spelling.
pub(super) fn is_header(names: &[String]) -> bool {
    let has = |wanted: &str| names.iter().any(|name| name == wanted);
    has("FEN") && has("Moves") && TELLING_NAMES.into_iter().any(has)
}

pub(super) fn standard_spelling(cell: &str) -> &str {
    let plain = tags::plain_name(cell);
    STANDARD_NAMES.into_iter().find(|name| name.eq_ignore_ascii_case(&plain)).unwrap_or(cell)
}

/// Gives a puzzle with a FEN its first move, its solution and its claim.
pub(super) fn complete(puzzle: &mut Puzzle, moves: &str, themes: &str) {
    let moves: Vec<&str> = moves.split_ascii_whitespace().take(1000).collect();
    puzzle.first_move = moves.first().map(|&uci| uci.to_owned());
    match claim(&puzzle.fen, &moves, themes) {
        Ok(claim) => {
            puzzle.claimed = Some(claim);
            puzzle.solution = vec![moves[1..].iter().map(|&uci| uci.to_owned()).collect()];
        }
        Err(rejection) => puzzle.rejection = Some(rejection),
    }
}

/// Counts the moves instead of reading the theme, as `mateIn5` means five or more.
fn claim(fen: &str, moves: &[&str], themes: &str) -> Result<MateIn, Rejection> {
    if moves.is_empty() {
        return Err(Rejection::Invalid("the row has no moves".to_owned()));
    }
    if !names_mate(themes) {
        if !ends_in_mate(fen, moves).map_err(|error| Rejection::Invalid(error.to_string()))? {
            return Err(Rejection::Skipped("not a mate puzzle".to_owned()));
        }
        if !themes.is_empty() {
            return Err(Rejection::Skipped(
                "its themes name no mate, although its moves end in one".to_owned(),
            ));
        }
    }
    if moves.len() % 2 == 1 {
        return Err(Rejection::Invalid(
            "Moves has an odd number of moves, but Lichess starts with the opponent's; if not, use --input-format csv".to_owned(),
        ));
    }
    let moves = NonZeroU32::new(moves.len() as u32 / 2).expect("there are at least two moves");
    Ok(MateIn { mover: Mover::Attacks, moves })
}

fn names_mate(themes: &str) -> bool {
    let mut words = themes.as_bytes().split(|byte| !byte.is_ascii_alphabetic());
    words.any(|word| word.eq_ignore_ascii_case(b"mate") || word.eq_ignore_ascii_case(b"mateIn"))
}

#[derive(Debug, thiserror::Error)]
enum ReplayError {
    #[error(transparent)]
    Position(#[from] PositionError),
    #[error("move {number} of Moves, {}, is not a legal move", excerpt(.uci))]
    IllegalMove { number: usize, uci: String },
}

fn ends_in_mate(fen: &str, moves: &[&str]) -> Result<bool, ReplayError> {
    let (mut position, _) = parse_position(fen)?;
    for (number, &uci) in (1..).zip(moves) {
        let next = read_move(&position, uci)
            .map_err(|_| ReplayError::IllegalMove { number, uci: uci.to_owned() })?;
        position.play_unchecked(next);
    }
    Ok(position.is_checkmate())
}
