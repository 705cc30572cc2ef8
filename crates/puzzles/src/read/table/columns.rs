//! What each column of a table holds.

use plymill_chess::excerpt;

use crate::read::claims::Claims;
use crate::read::prose::{self, moves_in};
use crate::read::tags::{self, plain_name};
use crate::read::{ColumnChoices, InputFormat, ReadOptions, fen, lichess};

/// Why a table's columns cannot be told apart. They count from 1.
#[derive(Debug, thiserror::Error)]
pub(in crate::read) enum ColumnError {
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
    names: &[&["puzzleid"], &["id"], &["problemid"], &["name"], &["title"], &["no"], &["nr"], &["number"]],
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

const SIDE_NAMES: [&str; 7] = ["side", "turn", "tomove", "sidetomove", "color", "colour", "first"];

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
pub(super) enum Origin {
    /// It starts one move early.
    Lichess,
    /// Plymill's own results.
    Plymill,
    Other,
}

pub(in crate::read) struct Columns {
    pub(super) names: Vec<String>,
    pub(super) origin: Origin,
    pub(super) fen: usize,
    pub(super) id: Option<usize>,
    pub(super) claim: Option<usize>,
    pub(super) solution: Option<usize>,
    pub(super) themes: Option<usize>,
    pub(super) side: Option<usize>,
}

impl Columns {
    /// Whether the cells name a column of positions.
    pub(super) fn is_header(cells: &[&str], choices: &ColumnChoices) -> bool {
        let is_chosen = |name: &str| choices.fen.as_deref().is_some_and(|choice| plain_name(choice) == name);
        let names_fen =
            |name: &str| !name.is_empty() && (FEN.names.concat().contains(&name) || is_chosen(name));
        cells.iter().any(|cell| !cell.starts_with(char::is_numeric) && names_fen(&plain_name(cell)))
            && !cells.iter().any(|cell| fen::has_board(cell))
    }

    /// `row` is the first row, if the header does not name the column of positions.
    pub(in crate::read) fn from_header(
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
            None | Some(InputFormat::Json) if lichess::is_header(&standard) => Origin::Lichess,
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
            origin,
            fen: FEN.find(&names, fen.as_deref())?.map_or_else(|| only_position(row), Ok)?,
            id: ID.find(&names, id.as_deref())?,
            claim: CLAIM.find(&names, claim.as_deref().or((origin == Origin::Lichess).then_some("none")))?,
            solution: SOLUTION.find(&names, solution.as_deref().or(moves))?,
            themes: names.iter().position(|name| ["themes", "theme"].contains(&&*plain_name(name))),
            side: names.iter().position(|name| SIDE_NAMES.contains(&&*plain_name(name))),
            names: Vec::new(),
        };
        tags::make_unique(names.iter_mut().filter(|name| !name.is_empty()));
        columns.names = names;
        Ok(columns)
    }

    /// For a table without a header. `None` if the row shows no column but the position and words.
    pub(super) fn from_row(row: &[&str], options: &ReadOptions) -> Result<Option<Self>, ColumnError> {
        if let Some(names) = lichess::names_of(row, options.format) {
            return Self::from_header(
                &names,
                row,
                &ReadOptions { format: Some(InputFormat::Lichess), ..options.clone() },
            )
            .map(Some);
        }
        let mut columns = Self::from_header(&vec![""; row.len()], row, options)?;
        let choices = &options.columns;
        let others = || (0..row.len()).filter(|&at| at != columns.fen);
        let is_claim =
            |cell: &str| cell.split_whitespace().count() <= 3 && Claims::in_text(cell).stated.is_some();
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
