//! Lists of pieces as people type them: `White: Kc8, Ra1, Pb6`, `wKc8 wRa1 bKa8` or `Kc8 Ra1 b6 - Ka8 Bb8`.

use plymill_chess::excerpt;
use plymill_puzzles::Rejection;

use shakmaty::{Bitboard, Color, Role, Square};

use super::forsyth::{language_of, role_among};
use super::word::{Kind, Word, has_only_men, start, words};
use crate::read::composition::Composition;
use crate::read::popeye::language::Language;
use crate::read::popeye::men::fairy_piece;
use crate::read::twin::split_twins;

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
                has_only_men(&words) && (start(&words).is_none() || !self.has_both_sides())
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
        // Where no side is named, the second king begins Black's men.
        let has_king = self.men.iter().any(|man| man.kind.is_some_and(Kind::is_king));
        if self.color.is_none() && has_king && words.first().is_some_and(|word| word.1.is_king()) {
            self.color = Some(Color::Black);
        }
        let mut after: Vec<&str> = Vec::new();
        for (at, (written, word)) in words.iter().enumerate().skip(first) {
            let next = words.get(at + 1).map(|next| &next.1);
            let is_in_list = after.is_empty();
            let starts_side = || {
                is_in_list && matches!(next, Some(Word::Men(..)))
                    || start(&words[at..words.len().min(at + 40)]) == Some(0)
            };
            match word {
                _ if written
                    .strip_prefix("1.")
                    .is_some_and(|key| !key.starts_with(|c: char| c.is_ascii_digit())) =>
                {
                    break;
                }
                Word::Side(color) if at == first || starts_side() => {
                    (self.color, self.kind) = (Some(*color), None);
                    self.note_language(written);
                }
                Word::Men(color, kind, squares) if is_in_list || self.kind.is_none() => {
                    self.add_men(*color, *kind, squares)
                }
                Word::Men(_, kind, squares) if !squares.is_empty() => {
                    let name = format!("{} {written}", words[at - 1].0);
                    let unread = Rejection::Invalid(format!(
                        "{} in the list of pieces cannot be read",
                        excerpt(&name)
                    ));
                    self.rejection.get_or_insert(if kind.is_none() { fairy_piece(&name) } else { unread });
                }
                Word::Divider if is_in_list && self.color.is_none() && next.is_some_and(Word::is_king) => {
                    (self.color, self.kind) = (Some(Color::Black), None);
                }
                Word::Divider | Word::Filler if is_in_list => {}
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
