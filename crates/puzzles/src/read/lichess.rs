//! Reads rows of the Lichess puzzle database, whose positions stand one move before the puzzle.

use shakmaty::Position;
use shakmaty::uci::UciMove;

use super::cells::Splitter;
use super::lines::{LONGEST_LINE, Line, Lines};
use super::{epd, invalid, tags};
use crate::position::legal_move;
use crate::text::excerpt;
use crate::{Puzzle, Rejection, parse_position};

const STANDARD_NAMES: [&str; 11] = [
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

/// Any of these shows that a table comes from Lichess, and so starts one move early.
const TELLING_NAMES: [&str; 4] = ["PuzzleId", "RatingDeviation", "NbPlays", "GameUrl"];

/// Bounds the search for a closing quote.
const MOST_LINES_IN_A_ROW: usize = 50;

pub(super) struct Table {
    splitter: Splitter,
    columns: Columns,
}

impl Table {
    pub(super) fn new(splitter: Splitter, columns: Columns) -> Table {
        Table { splitter, columns }
    }

    /// `None` for an empty row, a comment or a further header. A quoted cell may go on in `following`.
    pub(super) fn record(&mut self, line: Line, following: &mut Lines) -> Option<Puzzle> {
        let mut row = line.text;
        if row.trim_start().starts_with('#') && !epd::has_board(&row) {
            return None;
        }
        let mut joined = Vec::new();
        loop {
            if let Some(cells) = self.splitter.split(&row) {
                return self.columns.record(&cells);
            }
            match following.next() {
                Some(Ok(next)) if joined.len() + 1 < MOST_LINES_IN_A_ROW && may_continue(&row, &next) => {
                    row.push('\n');
                    row.push_str(&next.text);
                    joined.push(next);
                }
                next => {
                    for item in next.into_iter().chain(joined.into_iter().rev().map(Ok)) {
                        following.put_back(item);
                    }
                    return Some(invalid(format!("a quote is not closed in {}", excerpt(&row))));
                }
            }
        }
    }
}

/// A line with a position is the next record, whatever quote is open before it.
fn may_continue(row: &str, next: &Line) -> bool {
    !next.too_long && row.len() + next.text.len() < LONGEST_LINE && !epd::has_board(&next.text)
}

/// What each column of a table holds.
pub(super) struct Columns {
    names: Vec<String>,
    id: Option<usize>,
    fen: usize,
    moves: usize,
    themes: Option<usize>,
}

impl Columns {
    pub(super) fn standard() -> Columns {
        Columns {
            names: STANDARD_NAMES.map(str::to_owned).into(),
            id: Some(0),
            fen: 1,
            moves: 2,
            themes: Some(7),
        }
    }

    /// Whether the cells are a row of the database as it is published.
    pub(super) fn fit_standard(cells: &[&str]) -> bool {
        let [_, fen, moves, rating, _, _, _, _, ..] = cells else { return false };
        let first_move = moves.split_whitespace().next().unwrap_or_default();
        epd::starts_with_board(fen)
            && first_move.parse::<UciMove>().is_ok()
            && rating.starts_with(char::is_numeric)
    }

    /// `None` if the cells are no Lichess header. The error is the name of a column that occurs twice.
    pub(super) fn from_header(cells: &[&str]) -> Option<Result<Columns, &'static str>> {
        let mut names: Vec<String> = cells.iter().map(|cell| standard_spelling(cell).to_owned()).collect();
        let find = |wanted: &str| names.iter().position(|name| name == wanted);
        let (fen, moves) = (find("FEN")?, find("Moves")?);
        TELLING_NAMES.into_iter().find_map(find)?;
        let id = find("PuzzleId").or_else(|| names.iter().position(|name| name.eq_ignore_ascii_case("id")));
        let themes = find("Themes");
        let is_repeated = |wanted: &&str| names.iter().filter(|name| name == wanted).count() > 1;
        if let Some(name) = ["FEN", "Moves"].into_iter().find(is_repeated) {
            return Some(Err(name));
        }
        tags::make_unique(names.iter_mut().filter(|name| !name.is_empty()));
        Some(Ok(Columns { names, id, fen, moves, themes }))
    }

    fn record(&mut self, cells: &[&str]) -> Option<Puzzle> {
        if cells.iter().all(|cell| cell.is_empty()) {
            return None;
        }
        let cell = |index: Option<usize>| cells.get(index?).copied().filter(|cell| !cell.is_empty());
        let fen = cell(Some(self.fen)).unwrap_or_default();
        // Files that were joined have a header in the middle.
        if !fen.contains('/')
            && let Some(Ok(columns)) = Columns::from_header(cells)
        {
            *self = columns;
            return None;
        }
        let line = cell(Some(self.moves)).unwrap_or_default().to_ascii_lowercase();
        let moves: Vec<&str> = line.split_ascii_whitespace().collect();
        let claim = if fen.is_empty() {
            Err(Rejection::Invalid(format!(
                "the row has no FEN in column {}: {}",
                self.fen + 1,
                excerpt(cells.join(" ").trim())
            )))
        } else {
            claim(fen, &moves, cell(self.themes).unwrap_or_default())
        };
        Some(Puzzle {
            id: cell(self.id).map(str::to_owned),
            source: String::new(),
            tags: self.tags(cells),
            fen: fen.to_owned(),
            first_move: moves.first().map(|&uci| uci.to_owned()),
            claimed: claim.as_ref().ok().copied(),
            rejection: claim.err(),
        })
    }

    fn tags(&self, cells: &[&str]) -> Vec<(String, String)> {
        let mut tags = Vec::with_capacity(cells.len());
        let mut has_invented_name = false;
        for (index, &cell) in cells.iter().enumerate() {
            let name = match self.names.get(index).filter(|name| !name.is_empty()) {
                _ if index == self.fen || Some(index) == self.id => continue,
                Some(name) => name.clone(),
                None if cell.is_empty() => continue,
                None => {
                    has_invented_name = true;
                    format!("column{}", index + 1)
                }
            };
            tags.push((name, cell.to_owned()));
        }
        if has_invented_name {
            tags::make_unique(tags.iter_mut().map(|(name, _)| name));
        }
        tags
    }
}

/// A column's name without letter case, spaces or punctuation.
pub(super) fn plain_name(cell: &str) -> String {
    cell.chars().filter(|c| c.is_alphanumeric()).map(|c| c.to_ascii_lowercase()).collect()
}

fn standard_spelling(cell: &str) -> &str {
    let plain = plain_name(cell);
    STANDARD_NAMES.into_iter().find(|name| name.eq_ignore_ascii_case(&plain)).unwrap_or(cell)
}

/// Counts the moves instead of reading the theme, as `mateIn5` means five or more.
fn claim(fen: &str, moves: &[&str], themes: &str) -> Result<i32, Rejection> {
    if moves.is_empty() {
        return Err(Rejection::Invalid("the row has no moves".to_owned()));
    }
    if !names_mate(themes) {
        if !ends_in_mate(fen, moves).map_err(Rejection::Invalid)? {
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
            "Moves has an odd number of moves, but must run from the opponent's move to the mate".to_owned(),
        ));
    }
    Ok(i32::try_from(moves.len() / 2).unwrap_or(i32::MAX))
}

fn names_mate(themes: &str) -> bool {
    let mut words = themes.as_bytes().split(|byte| !byte.is_ascii_alphabetic());
    words.any(|word| word.eq_ignore_ascii_case(b"mate") || word.eq_ignore_ascii_case(b"mateIn"))
}

fn ends_in_mate(fen: &str, moves: &[&str]) -> Result<bool, String> {
    let (mut position, _) = parse_position(fen).map_err(|error| error.to_string())?;
    for (number, uci) in (1..).zip(moves) {
        let next = legal_move(&position, uci).ok_or_else(|| {
            format!("move {number} of Moves, {}, is not a legal move in UCI notation", excerpt(uci))
        })?;
        position.play_unchecked(next);
    }
    Ok(position.is_checkmate())
}
