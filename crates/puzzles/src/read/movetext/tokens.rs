//! Cuts moves and comments, as people type them, into tokens.

use std::borrow::Cow;

use crate::move_notation::{is_null_move, latin_file};

const LONGEST_MOVE: usize = 12;
const RESULTS: [&str; 7] = ["1-0", "0-1", "1/2-1/2", "½-½", "1–0", "0–1", "½–½"];

pub(in crate::read) enum Token<'a> {
    /// With its braces. The closing one is missing if the text ends first.
    Comment(&'a str),
    /// What follows a semicolon on its line.
    LineComment(&'a str),
    Delimiter(char),
    Word(Cow<'a, str>),
}

/// Each with its offset.
pub(in crate::read) fn tokens(text: &str) -> impl Iterator<Item = (usize, Token<'_>)> {
    let mut rest = text;
    std::iter::from_fn(move || {
        let offset = text.len() - rest.len();
        let first = rest.chars().next()?;
        let end = match first {
            '{' => rest.find('}').map_or(rest.len(), |at| at + 1),
            ';' => rest.find('\n').unwrap_or(rest.len()),
            _ if is_delimiter(first) => first.len_utf8(),
            _ => rest.find(is_delimiter).unwrap_or(rest.len()),
        };
        let word;
        (word, rest) = rest.split_at(end);
        let token = match first {
            '{' => Token::Comment(word),
            ';' => Token::LineComment(&word[1..]),
            _ if is_delimiter(first) => Token::Delimiter(first),
            _ => Token::Word(with_suffix(word, rest).map_or(word.into(), |(joined, after)| {
                rest = after;
                joined.into()
            })),
        };
        Some((offset, token))
    })
}

/// The word without the game's result, if it ends in one.
pub(in crate::read) fn before_result(word: &str) -> Option<&str> {
    RESULTS.iter().find_map(|result| word.strip_suffix(result))
}

/// A move's number may lack its dot.
pub(in crate::read) fn without_number(word: &str) -> &str {
    word.trim_start_matches(['1', '2', '3', '4', '5', '6', '7', '8', '9'])
}

/// Whether a word has a square in it, or is castling or a null move.
pub(in crate::read) fn is_like_move(word: &str) -> bool {
    let is_square =
        |(file, rank): (char, char)| matches!((latin_file(file), rank), ('a'..='h' | 'A'..='H', '0'..='9'));
    let castles = word.starts_with(['O', 'o', '0']) && word.matches(['O', 'o', '0']).count() > 1;
    let is_castling = castles && word.chars().all(|c| "Oo0-–+#!?".contains(c)) && word != "00";
    word.chars().count() <= LONGEST_MOVE
        && (is_castling || is_null_move(word) || word.chars().zip(word.chars().skip(1)).any(is_square))
}

fn is_delimiter(c: char) -> bool {
    c.is_whitespace() || matches!(c, '{' | '}' | ';' | '(' | ')' | '!' | '?' | '$' | '.' | ',' | '…')
}

/// A word with the `e.p.` or `(Q)` that goes on after it, and the text that is left. Their signs would end it.
fn with_suffix<'a>(word: &str, rest: &'a str) -> Option<(String, &'a str)> {
    let (joined, rest) = match rest.strip_prefix(".p").zip(word.strip_suffix('e')) {
        Some((rest, capture)) => (capture.to_owned(), rest.strip_prefix('.').unwrap_or(rest)),
        None => {
            let mut inside = rest.strip_prefix('(').filter(|_| word.ends_with(['1', '8', '=']))?.chars();
            let piece = inside.next().filter(|piece| piece.is_alphabetic())?;
            (format!("{}={piece}", word.trim_end_matches('=')), inside.as_str().strip_prefix(')')?)
        }
    };
    let (checks, rest) = rest.split_at(rest.find(|c| !matches!(c, '+' | '#')).unwrap_or(rest.len()));
    Some((joined + checks, rest))
}
