//! Reads one problem of an Olive or YACPDB file, which is a YAML document.

use plymill_chess::{CASTLING_RIGHTS, excerpt, parse_position};
use saphyr_parser::{Event, Parser};
use shakmaty::{Board, Color, Piece, Rank, Role, Square};

use super::claims::Stated;
use super::lines::{Lines, NumberedLine};
use super::{LARGEST_RECORD, invalid, tags, too_large};
use crate::Puzzle;
use crate::move_notation::read_move;

const DEEPEST_NESTING: usize = 16;
const MOST_VALUES: usize = 1000;
/// Popeye's options that change only what it prints.
const HARMLESS_OPTIONS: [&str; 9] = [
    "setplay",
    "try",
    "defence",
    "variation",
    "nothreat",
    "noboard",
    "noshortvariations",
    "movenumbers",
    "postkeyplay",
];

#[derive(Debug, thiserror::Error)]
enum YamlError {
    #[error("line {line} is not YAML: {cause:.80}")]
    Syntax { line: u64, cause: String },
    #[error("YAML aliases are not supported")]
    Alias,
    #[error("it is nested more than {DEEPEST_NESTING} deep")]
    TooDeep,
    #[error("it has more than {MOST_VALUES} values")]
    TooManyValues,
}

enum Collection {
    /// With the key that awaits its value.
    Mapping {
        key: Option<String>,
    },
    Sequence,
}

impl Collection {
    fn key(&self) -> Option<&str> {
        match self {
            Self::Mapping { key } => key.as_deref(),
            Self::Sequence => None,
        }
    }
}

/// Every value with the keys that lead to it, such as `algebraic.white`.
struct Document(Vec<(String, String)>);

impl Document {
    /// Nothing is expanded, so a document takes no more memory than its text.
    fn parse(text: &str, first_line: u64) -> Result<Self, YamlError> {
        let mut values = Vec::new();
        let mut open = Vec::new();
        for event in Parser::new_from_str(text) {
            let (event, _) = event.map_err(|error| YamlError::Syntax {
                line: first_line + error.marker().line() as u64 - 1,
                cause: error.info().to_owned(),
            })?;
            match event {
                Event::Alias(_) => return Err(YamlError::Alias),
                _ if open.len() > DEEPEST_NESTING => return Err(YamlError::TooDeep),
                _ if values.len() > MOST_VALUES => return Err(YamlError::TooManyValues),
                Event::MappingStart(..) => open.push(Collection::Mapping { key: None }),
                Event::SequenceStart(..) => open.push(Collection::Sequence),
                Event::Scalar(text, ..)
                    if let Some(Collection::Mapping { key: key @ None }) = open.last_mut() =>
                {
                    *key = Some(format!("{:.40}", text.to_lowercase()));
                }
                event @ (Event::Scalar(..) | Event::MappingEnd | Event::SequenceEnd) => {
                    if let Event::Scalar(value, ..) = event {
                        let keys: Vec<_> = open.iter().filter_map(Collection::key).collect();
                        values.push((keys.join("."), value.trim().to_owned()));
                    } else {
                        open.pop();
                    }
                    if let Some(Collection::Mapping { key }) = open.last_mut() {
                        *key = None;
                    }
                }
                _ => {}
            }
        }
        values.retain(|(_, value)| !matches!(value.as_str(), "" | "~"));
        Ok(Self(values))
    }

    fn all<'a>(&'a self, path: &'a str) -> impl Iterator<Item = &'a str> {
        self.0.iter().filter(move |value| value.0 == path).map(|value| value.1.as_str())
    }

    fn puzzle(&self) -> Puzzle {
        let mut puzzle =
            Puzzle { id: self.all("id").next().map(str::to_owned), tags: self.tags(), ..Puzzle::default() };
        puzzle.fen = self.fen(&mut puzzle);
        match self.all("stipulation").next() {
            Some(text) if text.starts_with('#') && !text.contains(' ') => {
                puzzle.take_claim(Some(Stated::of_stipulation(text)))
            }
            Some(text) => puzzle.take_claim(Some(Stated::Other(text.to_owned()))),
            None => puzzle.skip("it has no stipulation".to_owned()),
        }
        let twins: Vec<_> = self.0.iter().filter_map(|value| value.0.strip_prefix("twins.")).collect();
        if twins.contains(&"a") {
            puzzle.skip("the diagram is a zero position, and its twins were not solved".to_owned());
        } else if !twins.is_empty() {
            puzzle.ignored.push(format!("twins were not solved, only the diagram: {:.80}", twins.join(", ")));
        }
        if self.all("keywords").any(|keyword| keyword.eq_ignore_ascii_case("retro")) {
            puzzle.ignored.push("retro analysis was not applied to castling and en passant".to_owned());
        }
        puzzle
            .solution
            .extend(self.key(&puzzle.fen).filter(|_| twins.is_empty()).map(|key| vec![key.to_owned()]));
        puzzle
    }

    fn tags(&self) -> Vec<(String, String)> {
        let mut tags: Vec<(String, String)> = Vec::new();
        for (path, value) in self
            .0
            .iter()
            .filter(|(path, _)| !["id", "solution", "algebraic.white", "algebraic.black"].contains(&&**path))
        {
            match tags.last_mut().filter(|last| last.0 == *path) {
                Some(last) => last.1 += &format!("; {value}"),
                None => tags.push((path.clone(), value.clone())),
            }
        }
        tags::make_unique(tags.iter_mut().map(|(name, _)| name));
        tags
    }

    /// By convention White moves first, and a king and rook at home may castle.
    fn fen(&self, puzzle: &mut Puzzle) -> String {
        let mut board = Board::empty();
        for (color, path) in [(Color::White, "algebraic.white"), (Color::Black, "algebraic.black")] {
            for text in self.all(path) {
                let (name, square) = text.split_at_checked(text.len().saturating_sub(2)).unwrap_or_default();
                let role = name.to_ascii_lowercase().replace('s', "n").parse().ok().and_then(Role::from_char);
                // To Popeye an N is a nightrider.
                match (
                    role.filter(|_| !name.eq_ignore_ascii_case("n")),
                    square.to_ascii_lowercase().parse::<Square>(),
                ) {
                    (_, Err(_)) => puzzle.fault(format!("the piece {} has no square", excerpt(text))),
                    (None, _) => {
                        puzzle.skip(format!("it has a fairy piece, {}; the knight is S", excerpt(text)))
                    }
                    (_, Ok(square)) if board.occupied().contains(square) => {
                        puzzle.fault(format!("two men stand on {square}"))
                    }
                    (Some(role), Ok(square)) => board.set_piece_at(square, role.of(color)),
                }
            }
        }
        if self.all("algebraic.neutral").next().is_some() {
            puzzle.skip("it has neutral pieces".to_owned());
        } else if board.occupied().is_empty() {
            puzzle.fault("it has no pieces under algebraic");
        }
        let mut moved = Vec::new();
        let mut en_passant = None;
        for option in self.all("options") {
            let (name, rest) = option.split_once(' ').unwrap_or((option, ""));
            let mut squares = rest.as_bytes().windows(2).filter_map(|pair| Square::from_ascii(pair).ok());
            match &*name.to_ascii_lowercase() {
                "nocastling" => moved.extend(squares.take(64)),
                "enpassant" => en_passant = squares.find(|square| square.rank() == Rank::Sixth),
                "duplex" => {
                    puzzle.ignored.push("the duplex, in which Black starts, was not solved".to_owned())
                }
                name if HARMLESS_OPTIONS.contains(&name) => {}
                _ => puzzle.skip(format!("it has the condition {}", excerpt(option))),
            }
        }
        let is_home =
            |square, piece: Piece| board.piece_at(square) == Some(piece) && !moved.contains(&square);
        let may_castle = |&&(letter, rook): &&(char, Square)| {
            let color = Color::from_white(letter.is_uppercase());
            is_home(rook, color.rook()) && is_home(color.fold_wb(Square::E1, Square::E8), color.king())
        };
        let castling: String = CASTLING_RIGHTS.iter().filter(may_castle).map(|right| right.0).collect();
        let en_passant = en_passant.map_or("-".to_owned(), |square| square.to_string());
        format!("{board} w {} {en_passant}", if castling.is_empty() { "-" } else { &castling })
    }

    /// The solution is free text. Only a legal first move with an exclamation mark is certain to be meant as a key.
    fn key(&self, fen: &str) -> Option<&str> {
        let position = parse_position(fen).ok()?.0;
        self.all("solution").flat_map(str::lines).find_map(|line| {
            let (key, rest) = line.trim_start_matches([' ', '"']).strip_prefix("1.")?.split_once('!')?;
            let key = key.split('[').next()?.trim_matches([' ', '+']);
            (!rest.starts_with('?') && !key.contains(['?', '.', ' ']) && read_move(&position, key).is_ok())
                .then_some(key)
        })
    }
}

pub(super) fn starts_document(text: &str) -> bool {
    text.trim_end() == "---" || text.starts_with("--- ")
}

/// The document that starts with `first`. `None` if it is empty, or only a title.
pub(super) fn record(first: &NumberedLine, lines: &mut Lines) -> Option<Puzzle> {
    let mut text = format!("{}\n", first.text);
    let mut is_too_large = false;
    while let Some(line) = lines.next_unless(|line| starts_document(&line.text)) {
        is_too_large |= line.too_long || text.len() > LARGEST_RECORD;
        if !is_too_large {
            text += &line.text;
            text.push('\n');
        }
    }
    if is_too_large {
        return Some(too_large("problem"));
    } else if !starts_document(&first.text) && !text.to_ascii_lowercase().contains("algebraic") {
        return None;
    }
    match Document::parse(&text.replace(|c: char| c.is_control() && !c.is_whitespace(), " "), first.number) {
        Ok(document) => (!document.0.is_empty()).then(|| document.puzzle()),
        Err(error) => Some(invalid(error.to_string())),
    }
}
