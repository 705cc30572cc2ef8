//! Rewrites moves as people type them into what pgn-reader reads without loss.

use pgn_reader::SanPlus;

use super::tokens::{Token, before_result, is_like_move, tokens, without_number};

/// Starts a comment that stands for a move which is not SAN. pgn-reader would drop that move without a word.
pub(super) const AS_WRITTEN: char = '\u{1}';

/// Puts the text on one line, without what pgn-reader would misread.
pub(super) fn prepare(text: &str) -> String {
    let mut prepared = String::with_capacity(2 * text.len());
    for (_, token) in tokens(text) {
        match token {
            Token::Comment(comment) => prepared += &comment.replace(AS_WRITTEN, " "),
            Token::LineComment(comment) => {
                prepared += &format!("{{{}}}", comment.replace(['}', AS_WRITTEN], " "))
            }
            Token::Delimiter(sign @ ('(' | ')' | '!' | '?')) => prepared.push(sign),
            Token::Delimiter('$') => prepared += " $",
            Token::Delimiter(_) => prepared.push(' '),
            Token::Word(word) if prepared.ends_with('$') && word.parse::<u8>().is_ok() => prepared += &word,
            Token::Word(word) => {
                let word = without_number(before_result(&word).unwrap_or(&word));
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
