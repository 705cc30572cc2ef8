//! The words of a typed list of pieces, and whether a line starts one.

use plymill_puzzles::for_problems::side_named;
use shakmaty::{Color, Role, Square};

use super::forsyth::role_among;
use crate::read::popeye::language::Language;
use crate::read::popeye::men::squares;
use crate::read::twin::split_twins;

const FIGURINES: [(&str, &str, Role); 6] = [
    ("♔♚", "king", Role::King),
    ("♕♛", "queen", Role::Queen),
    ("♖♜", "rook", Role::Rook),
    ("♗♝", "bishop", Role::Bishop),
    ("♘♞", "knight", Role::Knight),
    ("♙♟", "pawn", Role::Pawn),
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Kind {
    /// Its meaning depends on the language of the whole list.
    Letter(char),
    Named(Role),
}

impl Kind {
    pub(super) fn is_king(self) -> bool {
        matches!(self, Self::Named(Role::King) | Self::Letter('K' | 'k'))
    }
}

pub(super) enum Word {
    Side(Color),
    /// With the side, if the word has that too. A kind may come without squares, and squares without a kind.
    Men(Option<Color>, Option<Kind>, Vec<Square>),
    /// A dash or slash, as between the two sides.
    Divider,
    /// Such as "and", or a count of men.
    Filler,
    Other,
}

impl Word {
    fn read(written: &str) -> Self {
        let word = written.trim_matches(['.', '(', ')', '"', '\u{fe0e}', '\u{fe0f}']);
        let lower = word.to_lowercase();
        let named =
            FIGURINES.iter().find(|(_, name, _)| lower.trim_end_matches('s') == *name).map(|found| found.2);
        let plural = || {
            role_among(
                "",
                word.strip_suffix('s')?.parse().ok().filter(char::is_ascii_uppercase)?,
                Language::English,
            )
        };
        let is_count = written.contains(['(', ')']) && word.chars().all(|c| c.is_ascii_digit() || c == '+');
        match &*lower {
            _ if let Some(side) = side_named(&lower) => Self::Side(side),
            "w:" | "blanc" => Self::Side(Color::White),
            "b:" | "s:" | "noir" => Self::Side(Color::Black),
            _ if let Some(role) = named.or_else(plural) => {
                Self::Men(None, Some(Kind::Named(role)), Vec::new())
            }
            "-" | "–" | "—" | "/" | "|" | "vs" => Self::Divider,
            "" | "and" | "und" | "et" | "&" | "on" | "at" | "pieces" | "men" => Self::Filler,
            _ if is_count => Self::Filler,
            _ => Self::men(word).unwrap_or(Self::Other),
        }
    }

    fn men(word: &str) -> Option<Self> {
        let mut chars = word.chars();
        let first = chars.next()?;
        let rest = chars.as_str();
        let figurine = FIGURINES.iter().find(|(signs, ..)| signs.contains(first));
        let kind = figurine
            .map(|found| Kind::Named(found.2))
            .or(first.is_ascii_alphabetic().then_some(Kind::Letter(first)))?;
        if let Some(squares) = squares(word) {
            return Some(Self::Men(None, None, squares));
        } else if rest.is_empty() && (figurine.is_some() || "KQRBSNPDTLFC".contains(first)) {
            return Some(Self::Men(None, Some(kind), Vec::new()));
        } else if let Some(squares) = squares(rest) {
            return Some(Self::Men(None, Some(kind), squares));
        }
        let color = Color::from_white(first.eq_ignore_ascii_case(&'w'));
        let letter = chars
            .next()
            .filter(|letter| "wbsWBS".contains(first) && letter.is_ascii_alphabetic() && *letter != 'x')?;
        Some(Self::Men(Some(color), Some(Kind::Letter(letter)), squares(chars.as_str())?))
    }

    pub(super) fn is_king(&self) -> bool {
        matches!(self, Self::Men(_, Some(kind), _) if kind.is_king())
    }
}

/// Each word as it was written, and its meaning. A colon makes an initial the name of a side.
pub(super) fn words(line: &str) -> Vec<(&str, Word)> {
    let written = line
        .split(|c: char| c.is_whitespace() || matches!(c, ',' | ';'))
        .flat_map(|word| word.split_inclusive(':'));
    let read =
        |word| (word, Word::read(if str::len(word) == 2 { word } else { str::trim_end_matches(word, ':') }));
    written.filter(|word| !matches!(*word, "" | ":")).map(read).collect()
}

pub(super) fn has_only_men(words: &[(&str, Word)]) -> bool {
    words.iter().all(|word| matches!(word.1, Word::Men(..) | Word::Filler))
}

/// Where the men of a line begin.
pub(super) fn start(words: &[(&str, Word)]) -> Option<usize> {
    let kings = words.iter().filter(|word| word.1.is_king()).count();
    (0..words.len()).find(|&at| {
        let (written, word) = &words[at];
        let mut after = words[at + 1..]
            .iter()
            .map(|word| &word.1)
            .take(8)
            .filter(|word| !matches!(word, Word::Filler | Word::Divider));
        match (word, after.next()) {
            (Word::Side(_), Some(next @ Word::Men(_, _, squares))) => {
                let has_square = !squares.is_empty() || matches!(after.next(), Some(Word::Men(..)));
                has_square
                    && (kings > 0
                        || written.ends_with(':')
                        || matches!(next, Word::Men(_, Some(Kind::Letter('R' | 'r')), _)) && at == 0)
            }
            (Word::Side(_), None) => at == 0 && written.ends_with(':'),
            (Word::Men(Some(_), ..), Some(Word::Men(..)) | None) => at == 0 && kings > 0 || kings == 2,
            (Word::Men(..), Some(Word::Men(..))) => {
                at == 0 && word.is_king() && (kings == 2 || has_only_men(words))
            }
            _ => false,
        }
    })
}

pub(crate) fn starts_list(line: &str) -> bool {
    start(&words(split_twins(line).0)).is_some()
}
