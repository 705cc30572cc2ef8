//! Rewrites moves as people type them into what pgn-reader reads without loss.

use pgn_reader::SanPlus;

use crate::move_notation::{is_null_move, latin_file};

const LONGEST_MOVE: usize = 12;
/// Starts a comment that stands for a move which is not SAN. pgn-reader would drop that move without a word.
pub(super) const AS_WRITTEN: char = '\u{1}';

/// Whether a word has a square in it, or is castling or a null move.
pub(in crate::read) fn is_like_move(word: &str) -> bool {
    let is_square =
        |(file, rank): (char, char)| matches!((latin_file(file), rank), ('a'..='h' | 'A'..='H', '0'..='9'));
    let castles = word.starts_with(['O', 'o', '0']) && word.matches(['O', 'o', '0']).count() > 1;
    let is_castling = castles && word.chars().all(|c| "Oo0-–+#!?".contains(c)) && word != "00";
    word.chars().count() <= LONGEST_MOVE
        && (is_castling || is_null_move(word) || word.chars().zip(word.chars().skip(1)).any(is_square))
}

/// Puts the text on one line, without what pgn-reader would misread.
pub(super) fn prepare(text: &str) -> String {
    let mut prepared = String::with_capacity(2 * text.len());
    let mut rest = text;
    while let Some(first) = rest.chars().next() {
        let end = match first {
            '{' => rest.find('}').map_or(rest.len(), |at| at + 1),
            ';' => rest.find('\n').unwrap_or(rest.len()),
            _ if is_delimiter(first) => first.len_utf8(),
            _ => rest.find(is_delimiter).unwrap_or(rest.len()),
        };
        let word;
        (word, rest) = rest.split_at(end);
        match first {
            '{' => prepared += &word.replace(AS_WRITTEN, " "),
            ';' => prepared += &format!("{{{}}}", word[1..].replace(['}', AS_WRITTEN], " ")),
            '(' | ')' | '!' | '?' => prepared.push(first),
            '$' => prepared += " $",
            _ if is_delimiter(first) => prepared.push(' '),
            _ if prepared.ends_with('$') && word.parse::<u8>().is_ok() => prepared += word,
            _ => {
                let joined = with_suffix(word, rest);
                rest = joined.as_ref().map_or(rest, |joined| joined.1);
                let word = joined.as_ref().map_or(word, |joined| &joined.0);
                let results = ["1-0", "0-1", "1/2-1/2", "½-½", "1–0", "0–1"];
                let word = results.iter().find_map(|result| word.strip_suffix(result)).unwrap_or(word);
                // A move's number may lack its dot.
                let word = word.trim_start_matches(['1', '2', '3', '4', '5', '6', '7', '8', '9']);
                match word.parse::<SanPlus>() {
                    Ok(san) if san.to_string() == word => prepared.extend([" ", word]),
                    _ if is_like_move(word) => prepared += &format!("{{{AS_WRITTEN}{word}}}"),
                    _ => prepared.push(' '),
                }
            }
        }
    }
    prepared + " "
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
