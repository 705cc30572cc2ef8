//! What each column of a table holds, and the record that a row makes.

use plymill_chess::excerpt;

use super::claims::Stated;
use super::movetext::Movetext;
use super::prose::{self, moves_in};
use super::tags::{self, plain_name};
use super::{ColumnChoices, InputFormat, ReadOptions, epd, lichess};
use crate::Puzzle;

/// Why a table's columns cannot be told apart. They count from 1.
#[derive(Debug, thiserror::Error)]
pub(super) enum ColumnError {
    #[error("{flag} names no column: {}", excerpt(.choice))]
    NoSuchColumn { flag: &'static str, choice: String },
    #[error(
        "columns {} and {}, {} and {}, could mean the same; choose one with {flag}",
        .columns[0], .columns[1], excerpt(&.names[0]), excerpt(&.names[1])
    )]
    Ambiguous { flag: &'static str, columns: [usize; 2], names: [String; 2] },
    #[error(
        "there is no header, and column {0} could be a claim or an id; say which with --claim-column {0} or --id-column {0}"
    )]
    ClaimOrId(usize),
    #[error("no column holds a FEN; name one with --fen-column")]
    NoFen,
    #[error("columns {0} and {1} both hold a FEN; choose one with --fen-column")]
    SeveralFens(usize, usize),
}

/// A kind of column: its flag, and its usual names in order of preference. Two names of one group are ambiguous.
struct ColumnKind {
    flag: &'static str,
    names: &'static [&'static [&'static str]],
}

const FEN: ColumnKind = ColumnKind {
    flag: "--fen-column",
    names: &[&["fen"], &["position", "epd", "startfen", "puzzlefen", "fenstring"]],
};
const ID: ColumnKind = ColumnKind {
    flag: "--id-column",
    names: &[&["puzzleid"], &["id"], &["name"], &["title"], &["no"], &["nr"], &["number"]],
};
const CLAIM: ColumnKind = ColumnKind {
    flag: "--claim-column",
    names: &[
        &["claim", "claimed", "stipulation"],
        &["matein", "mate", "dm", "movestomate", "matelength"],
        &["n", "depth"],
    ],
};
const SOLUTION: ColumnKind = ColumnKind {
    flag: "--solution-column",
    names: &[
        &["solution", "line", "pv", "solutionsan", "solutionuci"],
        &["moves"],
        &["key", "keymove", "bestmove", "bm", "answer", "move"],
    ],
};

impl ColumnKind {
    fn find(&self, names: &[String], choice: Option<&str>) -> Result<Option<usize>, ColumnError> {
        let named = |wanted: &[&str]| {
            Vec::from_iter((0..names.len()).filter(|&at| wanted.contains(&&*plain_name(&names[at]))))
        };
        let found = match choice {
            Some(choice) if choice.eq_ignore_ascii_case("none") => return Ok(None),
            Some(choice) => match (named(&[&plain_name(choice)]), choice.parse::<usize>()) {
                (_, Ok(number @ 1..)) if number <= names.len() => vec![number - 1],
                (found, _) if found.is_empty() => {
                    return Err(ColumnError::NoSuchColumn { flag: self.flag, choice: choice.to_owned() });
                }
                (found, _) => found,
            },
            None => self
                .names
                .iter()
                .map(|group| named(group))
                .find(|found| !found.is_empty())
                .unwrap_or_default(),
        };
        match found[..] {
            [one, other, ..] => Err(ColumnError::Ambiguous {
                flag: self.flag,
                columns: [one + 1, other + 1],
                names: [names[one].clone(), names[other].clone()],
            }),
            _ => Ok(found.first().copied()),
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Origin {
    /// It starts one move early.
    Lichess,
    /// Plymill's own results.
    Plymill,
    Other,
}

pub(super) struct Columns {
    options: ReadOptions,
    names: Vec<String>,
    origin: Origin,
    fen: usize,
    id: Option<usize>,
    claim: Option<usize>,
    solution: Option<usize>,
    themes: Option<usize>,
}

impl Columns {
    /// Whether the cells name a column of positions.
    pub(super) fn is_header(cells: &[&str], choices: &ColumnChoices) -> bool {
        let is_chosen = |name: &str| choices.fen.as_deref().is_some_and(|choice| plain_name(choice) == name);
        let names_fen =
            |name: &str| !name.is_empty() && (FEN.names.concat().contains(&name) || is_chosen(name));
        cells.iter().any(|cell| !cell.starts_with(char::is_numeric) && names_fen(&plain_name(cell)))
            && !cells.iter().any(|cell| epd::has_board(cell))
    }

    /// `row` is the first row, if the header does not name the column of positions.
    pub(super) fn from_header(
        cells: &[&str],
        row: &[&str],
        options: &ReadOptions,
    ) -> Result<Self, ColumnError> {
        let standard: Vec<_> = cells.iter().map(|cell| lichess::standard_spelling(cell).to_owned()).collect();
        let is_ours = ["claimed", "status", "no_mate_within", "tags"]
            .iter()
            .all(|name| cells.iter().any(|cell| cell.eq_ignore_ascii_case(name)));
        let origin = match options.format {
            Some(InputFormat::Lichess) => Origin::Lichess,
            None if lichess::is_header(&standard) => Origin::Lichess,
            _ if is_ours => Origin::Plymill,
            _ => Origin::Other,
        };
        let mut names = if origin == Origin::Lichess {
            standard
        } else {
            cells.iter().map(|&cell| cell.to_owned()).collect()
        };
        let ColumnChoices { fen, id, claim, solution } = &options.columns;
        let moves =
            Some("Moves").filter(|_| origin == Origin::Lichess && names.iter().any(|name| name == "Moves"));
        let mut columns = Self {
            options: options.clone(),
            origin,
            fen: FEN.find(&names, fen.as_deref())?.map_or_else(|| only_position(row), Ok)?,
            id: ID.find(&names, id.as_deref())?,
            claim: CLAIM.find(&names, claim.as_deref().or((origin == Origin::Lichess).then_some("none")))?,
            solution: SOLUTION.find(&names, solution.as_deref().or(moves))?,
            themes: names.iter().position(|name| ["themes", "theme"].contains(&&*plain_name(name))),
            names: Vec::new(),
        };
        tags::make_unique(names.iter_mut().filter(|name| !name.is_empty()));
        columns.names = names;
        Ok(columns)
    }

    /// For a table without a header. `None` if the row shows no column but the position and words.
    pub(super) fn from_row(row: &[&str], options: &ReadOptions) -> Result<Option<Self>, ColumnError> {
        if lichess::is_standard_row(row) && !matches!(options.format, Some(InputFormat::Csv)) {
            return Self::from_header(&lichess::STANDARD_NAMES, row, options).map(Some);
        }
        let mut columns = Self::from_header(&vec![""; row.len()], row, options)?;
        let choices = &options.columns;
        let others = || (0..row.len()).filter(|&at| at != columns.fen);
        let is_claim = |cell: &str| cell.split_whitespace().count() <= 3 && Stated::in_words(cell).is_some();
        let claim = others().find(|&at| choices.claim.is_none() && is_claim(row[at]));
        let solution = others()
            .find(|&at| at > columns.fen && choices.solution.is_none() && moves_in(row[at]).is_some());
        let number = others().find(|&at| Some(at) != columns.id && row[at].parse::<u8>().is_ok());
        if let Some(at) = number.filter(|_| claim.is_none() && choices.claim.is_none()) {
            return Err(ColumnError::ClaimOrId(at + 1));
        }
        columns.claim = columns.claim.or(claim);
        columns.solution = columns.solution.or(solution);
        let is_table = options.names_a_table()
            || columns.claim.is_some()
            || columns.solution.is_some()
            || columns.fen == 0;
        Ok(is_table.then_some(columns))
    }

    /// `None` for an empty row, or a further header.
    pub(super) fn record(&mut self, cells: &[&str]) -> Option<Puzzle> {
        if cells.iter().all(|cell| cell.is_empty()) {
            return None;
        }
        let cell = |index: Option<usize>| cells.get(index?).copied().filter(|cell| !cell.is_empty());
        let position = cell(Some(self.fen)).unwrap_or_default();
        // Files that were joined have a header in the middle.
        if !position.contains('/')
            && Self::is_header(cells, &self.options.columns)
            && let Ok(columns) = Self::from_header(cells, &[], &self.options)
        {
            *self = columns;
            return None;
        }
        let mut puzzle = match self.origin {
            Origin::Other if !position.is_empty() => prose::only_record(position),
            _ => Puzzle { fen: position.to_owned(), ..Puzzle::default() },
        };
        puzzle.id = cell(self.id).map(str::to_owned).or(puzzle.id);
        self.add_tags(cells, &mut puzzle.tags);
        if self.origin == Origin::Plymill {
            restore(&mut puzzle);
        }
        let solution = cell(self.solution).unwrap_or_default();
        let themes = cell(self.themes).unwrap_or_default();
        if position.is_empty() {
            puzzle.fault(format!(
                "the row has no FEN in column {}: {}",
                self.fen + 1,
                excerpt(cells.join(" ").trim())
            ));
        } else if self.origin == Origin::Lichess {
            lichess::complete(&mut puzzle, solution, themes);
        } else {
            self.complete(&mut puzzle, cell(self.claim), solution, themes);
        }
        Some(puzzle)
    }

    fn complete(&self, puzzle: &mut Puzzle, claim: Option<&str>, solution: &str, themes: &str) {
        // A column named "moves" may hold their number.
        let claim = claim.or(Some(solution).filter(|text| text.parse::<i32>().is_ok()));
        let stated = claim
            .map(|text| Stated::of_stipulation(text.trim_start_matches('\'')))
            .or(puzzle.claimed.map(Stated::mate));
        if let Some(Stated::Other(text)) = &stated
            && Stated::in_words(text).is_none()
            && !text.contains(['=', '+'])
        {
            puzzle.fault(format!(
                "the claim, {}, is neither a number of moves nor a stipulation",
                excerpt(text)
            ));
        }
        let is_against_mover = stated.as_ref().is_some_and(Stated::is_against_mover);
        match Movetext::read(&solution.replace(';', " ")) {
            Ok(movetext) if movetext.has_moves() => {
                movetext.complete(puzzle, stated, Stated::in_words(themes))
            }
            Ok(_) => puzzle.take_claim(stated.or_else(|| Stated::in_words(themes))),
            Err(cause) => puzzle.fault(cause),
        }
        let is_settled = is_against_mover || self.origin == Origin::Plymill || self.options.format.is_some();
        if !is_settled && Stated::by_solution(puzzle).is_some_and(|stated| stated.is_against_mover()) {
            let cause = "the side to move gets mated; if the first move is the opponent's, use --input-format lichess, and otherwise csv";
            puzzle.fault(cause);
        }
    }

    fn add_tags(&self, cells: &[&str], tags: &mut Vec<(String, String)>) {
        let mut may_repeat = !tags.is_empty();
        tags.reserve(cells.len());
        for (index, &cell) in cells.iter().enumerate() {
            let name = match self.names.get(index).filter(|name| !name.is_empty()) {
                _ if index == self.fen || Some(index) == self.id => continue,
                Some(name) => name.clone(),
                None if cell.is_empty() => continue,
                None => {
                    may_repeat = true;
                    format!("column{}", index + 1)
                }
            };
            tags.push((name, cell.to_owned()));
        }
        if may_repeat {
            tags::make_unique(tags.iter_mut().map(|(name, _)| name));
        }
    }
}

fn only_position(row: &[&str]) -> Result<usize, ColumnError> {
    match Vec::from_iter(
        (0..row.len()).filter(|&at| prose::find_position(row[at]).is_some_and(|found| found.0.is_empty())),
    )[..]
    {
        [only] => Ok(only),
        [] => Err(ColumnError::NoFen),
        [one, other, ..] => Err(ColumnError::SeveralFens(one + 1, other + 1)),
    }
}

/// Turns a row of Plymill's own results back into the record that it was made from.
fn restore(puzzle: &mut Puzzle) {
    let cells = std::mem::take(&mut puzzle.tags);
    let cell = |name| cells.iter().find(|cell| cell.0.eq_ignore_ascii_case(name)).map_or("", |cell| &cell.1);
    let unguarded = |text: &str| {
        text.strip_prefix('\'').filter(|text| crate::write::is_formula(text)).unwrap_or(text).to_owned()
    };
    let tags: serde_json::Map<_, _> = serde_json::from_str(cell("tags")).unwrap_or_default();
    puzzle.tags =
        tags.into_iter().filter_map(|(name, value)| Some((name, value.as_str()?.to_owned()))).collect();
    puzzle.id = puzzle.id.as_deref().map(unguarded);
    match cell("status") {
        "skipped" => puzzle.skip(format!("{:.150}", unguarded(cell("message")))),
        "invalid" => puzzle.fault(format!("{:.150}", unguarded(cell("message")))),
        _ => {}
    }
}
