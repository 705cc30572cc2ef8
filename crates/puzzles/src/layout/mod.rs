//! The parts of the output formats that do not depend on the kind of row.

pub mod html;
pub mod pgn;
mod table;

use plymill_chess::printable;

pub use crate::read::known_value;
pub use crate::text::{move_number, plies_before};
pub use table::{Table, shorten};

/// A tag's name as PGN and EPD allow it: letters, digits and underscores, with a letter first.
pub(crate) fn token(name: &str) -> String {
    let token = name.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
    if token.starts_with(|c: char| c.is_ascii_alphabetic()) { token } else { format!("Tag{token}") }
}

/// Breaks text between words. A word wider than a line, such as a path, stays whole.
pub fn wrap(text: &str, width: usize) -> String {
    let lines =
        textwrap::Options::new(width).word_splitter(textwrap::WordSplitter::NoHyphenation).break_words(false);
    textwrap::fill(text, lines)
}

/// As [`printable`] leaves it.
pub fn printable_text(text: &str) -> String {
    text.chars().map(printable).collect()
}
