//! Lists of pieces as people type them: `White: Kc8, Ra1, Pb6`, `wKc8 wRa1 bKa8` or `Kc8 Ra1 b6 - Ka8 Bb8`.

use plymill_chess::excerpt;
use plymill_puzzles::Rejection;
use plymill_puzzles::for_problems::side_named;
use shakmaty::{Bitboard, Color, Role, Square};

use super::forsyth::{language_of, role_among};
use crate::read::composition::Composition;
use crate::read::popeye::language::Language;
use crate::read::popeye::men::{fairy_piece, squares};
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
enum Kind {
    /// Its meaning depends on the language of the whole list.
    Letter(char),
    Named(Role),
}

enum Word {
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
        let named = FIGURINES.iter().find(|(_, name, _)| lower.trim_end_matches('s') == *name);
        let is_count = written.contains(['(', ')']) && word.chars().all(|c| c.is_ascii_digit() || c == '+');
        match &*lower {
            _ if let Some(side) = side_named(&lower) => Self::Side(side),
            "w:" | "blanc" => Self::Side(Color::White),
            "b:" | "s:" | "noir" => Self::Side(Color::Black),
            _ if let Some(&(.., role)) = named => Self::Men(None, Some(Kind::Named(role)), Vec::new()),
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

    fn is_king(&self) -> bool {
        matches!(self, Self::Men(_, Some(Kind::Named(Role::King) | Kind::Letter('K' | 'k')), _))
    }
}

/// Each word as it was written, and its meaning. A colon makes an initial the name of a side.
fn words(line: &str) -> Vec<(&str, Word)> {
    let written = line
        .split(|c: char| c.is_whitespace() || matches!(c, ',' | ';'))
        .flat_map(|word| word.split_inclusive(':'));
    let read =
        |word| (word, Word::read(if str::len(word) == 2 { word } else { str::trim_end_matches(word, ':') }));
    written.filter(|word| !matches!(*word, "" | ":")).map(read).collect()
}

/// Where the men of a line begin.
fn start(words: &[(&str, Word)]) -> Option<usize> {
    let kings = words.iter().filter(|word| word.1.is_king()).count();
    (0..words.len()).find(|&at| {
        let (written, word) = &words[at];
        let mut after =
            words[at + 1..].iter().map(|word| &word.1).take(8).filter(|word| !matches!(word, Word::Filler));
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
            (Word::Men(..), Some(Word::Men(..) | Word::Divider)) => word.is_king() && kings == 2 && at == 0,
            _ => false,
        }
    })
}

pub(crate) fn starts_list(line: &str) -> bool {
    start(&words(split_twins(line).0)).is_some()
}

struct Man {
    color: Color,
    kind: Option<Kind>,
    /// The kind before it, if it has none of its own.
    follows: Option<Kind>,
    square: Square,
}

/// The men of one position, from one or more lines.
#[derive(Default)]
pub(super) struct List {
    men: Vec<Man>,
    color: Option<Color>,
    /// The last kind that was named, and whether its squares are still to come.
    kind: Option<(Kind, bool)>,
    language: Language,
    rejection: Option<Rejection>,
}

impl List {
    /// Whether the line has only more men, or the men of a side that has none yet.
    pub(super) fn goes_on_in(&self, line: &str) -> bool {
        let words = words(split_twins(line).0);
        let is_new = |color| self.men.iter().all(|man| man.color != color);
        match words.first() {
            Some((_, Word::Side(color) | Word::Men(Some(color), ..))) if start(&words) == Some(0) => {
                is_new(*color)
            }
            Some((_, Word::Men(..))) => {
                start(&words).is_none()
                    && words.iter().all(|word| matches!(word.1, Word::Men(..) | Word::Filler))
            }
            _ => false,
        }
    }

    pub(super) fn has_both_sides(&self) -> bool {
        Color::ALL.into_iter().all(|color| self.men.iter().any(|man| man.color == color))
    }

    /// Takes the men of a line, and gives the text before them and the text after.
    pub(super) fn add(&mut self, line: &str) -> [String; 2] {
        let (line, twins) = split_twins(line);
        let words = words(line);
        let first = start(&words).unwrap_or(0);
        let mut after: Vec<&str> = Vec::new();
        for (at, (written, word)) in words.iter().enumerate().skip(first) {
            match word {
                _ if written.starts_with("1.") && !written[2..].starts_with(|c: char| c.is_ascii_digit()) => {
                    break;
                }
                Word::Side(color)
                    if at == first
                        || start(&words[at..words.len().min(at + 40)]) == Some(0)
                        || after.is_empty() && matches!(words.get(at + 1), Some((_, Word::Men(..)))) =>
                {
                    (self.color, self.kind) = (Some(*color), None);
                    self.note_language(written);
                }
                Word::Men(_, kind, squares)
                    if !after.is_empty() && !squares.is_empty() && self.kind.is_some() =>
                {
                    let name = format!("{} {written}", words[at - 1].0);
                    self.rejection.get_or_insert(match kind {
                        None => fairy_piece(&name),
                        Some(_) => Rejection::Invalid(format!(
                            "{} in the list of pieces cannot be read",
                            excerpt(&name)
                        )),
                    });
                }
                Word::Men(color, kind, squares) if after.is_empty() || self.kind.is_none() => {
                    self.add_men(*color, *kind, squares)
                }
                Word::Divider
                    if after.is_empty()
                        && words.get(at + 1).is_some_and(|next| next.1.is_king())
                        && !self.men.is_empty()
                        && !self.has_both_sides() =>
                {
                    (self.color, self.kind) = (Some(Color::Black), None);
                }
                Word::Divider | Word::Filler if after.is_empty() => {}
                Word::Other if is_damaged_man(written) => {
                    self.rejection.get_or_insert(Rejection::Invalid(format!(
                        "{} is not a man and its square",
                        excerpt(written)
                    )));
                }
                _ => after.push(written),
            }
        }
        after.push(twins);
        [Vec::from_iter(words[..first].iter().map(|word| word.0)).join(" "), after.join(" ")]
    }

    fn note_language(&mut self, side: &str) {
        match &*side.trim_end_matches(':').to_lowercase() {
            "weiß" | "weiss" | "schwarz" | "s" => self.language = Language::German,
            "blanc" | "blancs" | "noir" | "noirs" => self.language = Language::French,
            _ => {}
        }
    }

    fn add_men(&mut self, color: Option<Color>, kind: Option<Kind>, squares: &[Square]) {
        self.color = color.or(self.color);
        let awaited = self.kind.filter(|(_, is_awaited)| *is_awaited).map(|(kind, _)| kind);
        let follows = self.kind.map(|(kind, _)| kind);
        let man = |&square| Man {
            color: self.color.unwrap_or(Color::White),
            kind: kind.or(awaited),
            follows,
            square,
        };
        let men = Vec::from_iter(squares.iter().map(man).take(65_usize.saturating_sub(self.men.len())));
        self.men.extend(men);
        // After a word such as "pawns", every square is of that kind.
        let is_awaited = squares.is_empty()
            || kind.is_none() && matches!(awaited, Some(Kind::Named(role)) if role != Role::King);
        self.kind = kind.or(follows).map(|kind| (kind, is_awaited));
    }

    pub(super) fn into_composition(self) -> Composition {
        let letter = |man: &Man| match man.kind? {
            Kind::Letter(letter) => Some(letter),
            Kind::Named(_) => None,
        };
        let letters: String = self.men.iter().filter_map(letter).collect();
        let language = language_of(&letters, self.language);
        let role = |kind| match kind {
            Kind::Letter(letter) => role_among(&letters, letter, language).ok_or(letter),
            Kind::Named(role) => Ok(role),
        };
        // Where pawns have a letter, a square alone is one more man of the kind before it.
        let names_pawns = language == Language::German
            || self.men.iter().any(|man| man.kind.map(role) == Some(Ok(Role::Pawn)));
        let mut composition = Composition { language, rejection: self.rejection, ..Composition::default() };
        for Man { color, kind, follows, square } in self.men {
            let repeated = follows.filter(|&kind| names_pawns && role(kind) != Ok(Role::King));
            let placed = match kind.or(repeated).map(role) {
                Some(Ok(role)) => composition.place(square, role.of(color)),
                Some(Err(letter)) => Err(fairy_piece(&format!("{letter}{square}"))),
                None if Bitboard::BACKRANKS.contains(square) => Err(Rejection::Invalid(format!(
                    "{square} has no piece letter, and no pawn can stand there"
                ))),
                None => composition.place(square, color.pawn()),
            };
            placed.unwrap_or_else(|rejection| composition.reject(rejection));
        }
        composition
    }
}

/// Such as `Ka9` or `R1`, but not a stipulation or a year.
fn is_damaged_man(word: &str) -> bool {
    let word = word.trim_end_matches('.');
    word.len() <= 5
        && word.chars().all(char::is_alphanumeric)
        && word.contains(char::is_alphabetic)
        && word.contains(|c: char| c.is_ascii_digit())
        && !word.starts_with(|c: char| c.is_ascii_digit())
}
