//! Forsyth's notation with the piece letters that composers use.

use plymill_puzzles::Rejection;
use shakmaty::{Color, Role};

use crate::read::popeye::language::Language;
use crate::read::popeye::men::fairy_piece;

/// The kind of man for a letter. In English an N is the knight, unless an S shows that it is a nightrider.
pub(super) fn role_among(letters: &str, letter: char, language: Language) -> Option<Role> {
    let is_knight =
        letter.eq_ignore_ascii_case(&'n') && language == Language::English && !letters.contains(['s', 'S']);
    language.role(letter).or(is_knight.then_some(Role::Knight))
}

/// The first of the languages that has a king among the letters, and knows them all.
pub(super) fn language_of(letters: &str, likeliest: Language) -> Language {
    let fits = |&language: &Language| {
        let roles: Option<Vec<_>> =
            letters.chars().map(|letter| role_among(letters, letter, language)).collect();
        roles.is_some_and(|roles| roles.contains(&Role::King))
    };
    std::iter::once(likeliest).chain(Language::ALL).find(fits).unwrap_or(likeliest)
}

/// The board as a FEN has it. What is wrong with its ranks is left for the reader of FENs to say.
pub(crate) fn in_fen_letters(board: &str) -> Result<(String, Language), Rejection> {
    let letters: String = board.chars().filter(char::is_ascii_alphabetic).collect();
    if board.matches('/').count() != 7 || board.contains('[') || board.len() > 200 {
        return Ok((board.replace('S', "N").replace('s', "n"), Language::English));
    }
    let language = language_of(&letters, Language::English);
    let translate = |c: char| match role_among(&letters, c, language) {
        Some(role) => Ok(role.of(Color::from_white(c.is_uppercase())).char()),
        None if c.is_ascii_alphabetic() => Err(fairy_piece(&c.to_string())),
        None => Ok(c),
    };
    Ok((board.chars().map(translate).collect::<Result<_, _>>()?, language))
}
