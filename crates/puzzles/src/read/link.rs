//! Reads a link to Lichess's analysis board or editor.

use percent_encoding::percent_decode_str;

use super::fen;
use crate::Puzzle;

/// The text before a link, the link, and the text after it.
pub(super) fn find(text: &str) -> Option<(&str, &str, &str)> {
    let is_link = |word: &&str| {
        ["/analysis", "lichess.org/editor", "lichess.org/training/", "fen="]
            .iter()
            .any(|part| word.contains(part))
    };
    // Each of those has one of these signs, and no FEN has.
    memchr::memchr3(b'y', b'.', b'=', text.as_bytes())?;
    let link =
        text.split([' ', '\t', '"', '<', '>', '(', ')']).find(is_link).filter(|link| link.contains('/'))?;
    let (before, rest) = text.split_once(link)?;
    // A link in an opcode, or beside a FEN, is only a source.
    (!fen::starts_with_board(before) && !fen::has_board(rest.split("http").next()?))
        .then_some((before, link, rest))
}

/// Lichess fills in the castling and en passant fields.
pub(super) fn record(link: &str) -> Puzzle {
    let text = percent_decode_str(link).decode_utf8_lossy().replace(['_', '+'], " ");
    let mut puzzle = Puzzle::default();
    let after = ["fen=", "/analysis/", "/editor/"]
        .iter()
        .find_map(|mark| text.split_once(mark))
        .map_or("", |(_, after)| after);
    let after = after.split(['?', '&', '#']).next().unwrap_or_default().trim_end_matches(['.', ',']);
    let slashes = after.matches('/').count();
    let (variant, fen) = after.split_once('/').filter(|_| slashes == 8).unwrap_or(("standard", after));
    if !fen::starts_with_ranks(fen) {
        puzzle.skip("the link holds no position".to_owned());
    } else if !matches!(variant, "standard" | "fromPosition") {
        puzzle.skip("the link is not to standard chess".to_owned());
    }
    let fields = fen.split_whitespace().count();
    Puzzle { fen: format!("{fen}{}", if fields == 2 { " - -" } else { "" }), ..puzzle }
}
