//! Writes a row in the columns of the Lichess puzzle database, where a puzzle starts with the opponent's move.

use plymill_chess::{Mover, after, parse_position, uci_text};
use plymill_grade::Grade;
use shakmaty::fen::Fen;
use shakmaty::{Color, EnPassantMode, Position};

use super::fields::guarded;
use crate::move_notation::read_move;
use crate::read::{LENGTH_THEMES, LICHESS_COLUMNS, known_value};
use crate::{FindingKind, Puzzle, Row, StoredLine};

/// As in the download. Some tables add a column to them.
pub(super) const COLUMNS: &[&str] = LICHESS_COLUMNS.split_at(10).0;
/// Lichess's longest theme means five moves or more.
const LONGEST_THEME: usize = 5;

/// `None` if the record has no legal move before its position.
pub(super) fn cells(Row { index, puzzle, verdict }: &Row) -> Option<Vec<String>> {
    let (before, _) = parse_position(&puzzle.fen).ok()?;
    let first = read_move(&before, puzzle.first_move.as_ref()?).ok()?;
    let tag =
        |name: &str| puzzle.tags.iter().find(|tag| tag.0.eq_ignore_ascii_case(name)).map_or("", |tag| &tag.1);
    let stored = StoredLine::replay_all(&after(&before, first), &puzzle.solution).into_iter().next();
    let is_right = !verdict.kinds().contains(&FindingKind::WrongLine)
        && stored.as_ref().is_some_and(StoredLine::ends_in_mate);
    let is_mate = verdict.mate_in.is_some_and(|mate| mate.mover == Mover::Attacks);
    let line = match stored {
        _ if is_mate && !is_right => verdict.line.clone(),
        Some(line) => line.in_uci(),
        None => tag("Moves").split_whitespace().skip(1).map(str::to_owned).collect(),
    };
    let cell = |&name: &&str| match name {
        "PuzzleId" => puzzle.id.clone().unwrap_or_else(|| index.to_string()),
        "FEN" => Fen::from_position(&before, EnPassantMode::Legal).to_string(),
        "Moves" => [vec![uci_text(first)], line.clone()].concat().join(" "),
        "Rating"
            if let Some(grade) = &verdict.grade
                && tag(name).is_empty() =>
        {
            grade.difficulty.to_string()
        }
        "Themes" if is_mate => themes(tag(name), line.len().div_ceil(2), verdict.grade.as_ref()),
        "GameUrl" if puzzle.occasion.is_some() => game_url(puzzle, before.turn()).unwrap_or_default(),
        _ => tag(name).to_owned(),
    };
    Some(COLUMNS.iter().map(cell).map(guarded).collect())
}

/// A link to Lichess opens at the position, from the solver's side.
fn game_url(puzzle: &Puzzle, opponent: Color) -> Option<String> {
    let mut links = ["Link", "Site"].into_iter().filter_map(|name| known_value(&puzzle.tags, name));
    let url = links.find(|url| url.starts_with("https://") || url.starts_with("http://"))?;
    let is_lichess_game = url.strip_prefix("https://lichess.org/").is_some_and(|id| !id.contains(['/', '#']));
    let (side, ply) = (opponent.fold_wb("/black", ""), puzzle.occasion.as_ref()?.ply);
    Some(if is_lichess_game { format!("{url}{side}#{ply}") } else { url.to_owned() })
}

/// The input's themes, made true of a mate in so many moves, and those of its grade.
fn themes(own: &str, moves: usize, grade: Option<&Grade>) -> String {
    let distance = format!("mateIn{}", moves.min(LONGEST_THEME));
    let mut themes = Vec::from_iter(own.split_whitespace());
    if !themes.contains(&&*distance) {
        themes.retain(|theme| {
            *theme != "mate" && !theme.starts_with("mateIn") && !LENGTH_THEMES.contains(theme)
        });
        themes.extend(["mate", &distance, LENGTH_THEMES[moves.clamp(1, LENGTH_THEMES.len()) - 1]]);
        themes.sort_unstable();
    }
    if let Some(grade) = grade {
        themes
            .extend(grade.themes.iter().map(|theme| theme.name()).filter(|name| !name.starts_with("mateIn")));
        themes.sort_unstable();
        themes.dedup();
    }
    themes.join(" ")
}
