//! The Lichess puzzle database, whose positions stand one move before the puzzle.

use std::num::NonZeroU32;

use plymill_chess::{MateIn, Mover, PositionError, excerpt, parse_position};
use shakmaty::Position;
use shakmaty::uci::UciMove;

use super::{InputFormat, fen, tags};
use crate::move_notation::read_move;
use crate::{Puzzle, Rejection};

pub(crate) const STANDARD_NAMES: [&str; 11] = [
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

/// Every puzzle of the database has one of these themes, by its length: one move, two, three, or more.
pub(crate) const LENGTH_THEMES: [&str; 4] = ["oneMove", "short", "long", "veryLong"];

/// The names of a row's columns, if it is from Lichess. People drop columns, so only the first three are sure.
pub(super) fn names_of(cells: &[&str], format: Option<InputFormat>) -> Option<Vec<&'static str>> {
    let position = cells.iter().position(|cell| fen::starts_with_board(cell))?;
    let is_uci = |cell: &&str| {
        cell.split_whitespace()
            .next()
            .is_some_and(|first| first.to_ascii_lowercase().parse::<UciMove>().is_ok())
    };
    let moves = position + cells[position..].iter().position(is_uci)?;
    let is_length = |word: &str| LENGTH_THEMES.contains(&word) || word.starts_with("mateIn");
    let themes = (moves + 1..cells.len()).find(|&at| cells[at].split(' ').any(is_length));
    let is_number = |cell: &&str| cell.starts_with(char::is_numeric);
    let is_in_order = (position, moves) == (1, 2);
    let is_whole = is_in_order
        && cells.len() >= 8
        && themes.is_none_or(|at| at == 7)
        && cells[3..7].iter().any(is_number);
    let has_both_sides = cells[moves].split_whitespace().count().is_multiple_of(2);
    match format {
        Some(InputFormat::Csv) => return None,
        _ if is_whole => return Some(STANDARD_NAMES.into()),
        None if themes.is_none() || !has_both_sides => return None,
        _ => {}
    }
    let name = |at: usize| match at {
        _ if at == position => "FEN",
        _ if at == moves => "Moves",
        _ if Some(at) == themes => "Themes",
        _ if at + 1 == position => "PuzzleId",
        _ if at == moves + 1 && is_number(&cells[at]) => "Rating",
        _ => "",
    };
    Some((0..cells.len()).map(name).collect())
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
            let is_claim = |theme: &str| {
                theme.strip_prefix("mateIn").and_then(|moves| moves.parse().ok()) == Some(claim.moves)
            };
            puzzle.claimed = Some(claim);
            puzzle.claim_inferred = !themes.split([' ', ',']).any(is_claim);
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
