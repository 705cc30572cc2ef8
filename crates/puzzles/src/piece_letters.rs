//! The letters of the pieces in the usual languages.

use crate::move_notation::latin_file;

pub(crate) struct Language {
    pub name: &'static str,
    /// For king, queen, rook, bishop and knight, and then any others that stay as they are.
    letters: &'static [&'static str],
}

/// Problemists write S for the knight, and some people P for a pawn.
pub(crate) const ENGLISH: Language =
    Language { name: "English", letters: &["K", "Q", "R", "B", "N", "S", "P"] };

/// German letters are also the Scandinavian ones, and Spanish the Italian ones.
pub(crate) const OTHER_LANGUAGES: [Language; 8] = [
    Language { name: "German", letters: &["K", "D", "T", "L", "S"] },
    Language { name: "French", letters: &["R", "D", "T", "F", "C"] },
    Language { name: "Spanish", letters: &["R", "D", "T", "A", "C"] },
    Language { name: "Portuguese", letters: &["R", "D", "T", "B", "C"] },
    Language { name: "Dutch", letters: &["K", "D", "T", "L", "P"] },
    Language { name: "Polish", letters: &["K", "H", "W", "G", "S"] },
    Language { name: "Czech", letters: &["K", "D", "V", "S", "J"] },
    Language { name: "Russian", letters: &["Кр", "Ф", "Л", "С", "К"] },
];

pub(crate) fn is_piece_letter(c: char) -> bool {
    OTHER_LANGUAGES
        .iter()
        .chain([&ENGLISH])
        .flat_map(|language| language.letters)
        .any(|letter| letter.contains(c))
}

impl Language {
    pub(crate) fn can_spell(&self, written: &str) -> bool {
        piece_in(written).is_none_or(|at| self.letter_at(&written[at..]).is_some())
    }

    /// The move in English letters, as far as this language can spell it.
    pub(crate) fn translate(&self, written: &str) -> String {
        let (before, piece) = written.split_at(piece_in(written).unwrap_or(written.len()));
        match self.letter_at(piece) {
            Some((index, rest)) => [before, ENGLISH.letters[index], rest].concat(),
            None => written.to_owned(),
        }
    }

    fn letter_at<'a>(&self, text: &'a str) -> Option<(usize, &'a str)> {
        self.letters.iter().enumerate().find_map(|(index, letter)| Some((index, text.strip_prefix(letter)?)))
    }
}

/// Where the capital stands that names the piece which moves, or else a promotion. In `E4` it names none.
fn piece_in(written: &str) -> Option<usize> {
    let is_square = |(file, rank): (char, char)| matches!((latin_file(file), rank), ('a'..='h', '1'..='8'));
    let capital = written.find(char::is_uppercase)?;
    let is_in_place = capital == 0 || !written[capital..].contains(|c: char| c.is_ascii_digit());
    (is_in_place && written.chars().zip(written.chars().skip(1)).any(is_square)).then_some(capital)
}
