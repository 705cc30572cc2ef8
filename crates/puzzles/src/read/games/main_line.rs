//! Picks the moves of a game's main line out of its comments and variations.

use std::borrow::Cow;

use crate::read::movetext::MovetextError;
use crate::read::movetext::tokens::{Token, before_result, is_like_move, tokens, without_number};

/// What annotators write between moves, besides signs and single letters.
const REMARKS: [&str; 4] = ["ch", "ep", "RR", "TN"];

pub(super) struct MainLine<'a> {
    /// Each as it is written, with its offset. A word that stands where a move belongs is among them.
    pub moves: Vec<(usize, Cow<'a, str>)>,
    /// What ends them before the result.
    pub fault: Option<(usize, MovetextError)>,
}

impl<'a> MainLine<'a> {
    pub(super) fn read(movetext: &'a str) -> Self {
        let mut moves = Vec::new();
        let mut fault = None;
        let (mut depth, mut outermost) = (0usize, 0);
        // Words after the last move, such as "White resigns", do no harm.
        let mut stray = None;
        for (offset, token) in tokens(movetext) {
            match token {
                Token::Comment(comment) if !comment.ends_with('}') => {
                    fault = Some((offset, MovetextError::OpenComment));
                }
                Token::Delimiter('(') => {
                    outermost = if depth == 0 { offset } else { outermost };
                    depth += 1;
                }
                Token::Delimiter(')') => depth = depth.saturating_sub(1),
                Token::Word(word) if depth == 0 => {
                    let is_last = word == "*" || before_result(&word).is_some();
                    let word = match word {
                        Cow::Borrowed(word) => Cow::Borrowed(bare(word)),
                        Cow::Owned(word) => Cow::Owned(bare(&word).to_owned()),
                    };
                    if is_like_move(&word) {
                        moves.extend(stray.take().into_iter().chain([(offset, word)]));
                    } else if stray.is_none() && is_stray(&word) {
                        stray = Some((offset, word));
                    }
                    if is_last {
                        break;
                    }
                }
                _ => {}
            }
        }
        Self { moves, fault: fault.or((depth > 0).then_some((outermost, MovetextError::OpenVariation))) }
    }
}

fn bare(word: &str) -> &str {
    without_number(before_result(word).unwrap_or(word))
}

fn is_stray(word: &str) -> bool {
    word.contains(char::is_alphabetic) && word.chars().count() > 1 && !REMARKS.contains(&word)
}
