//! Small pieces of text: users' own made safe to show, and the numbers of moves.

const LONGEST_EXCERPT: usize = 40;

/// The start of `text` in quotes, for a message.
pub(crate) fn excerpt(text: &str) -> String {
    let mut chars = text.chars().map(printable);
    let start: String = chars.by_ref().take(LONGEST_EXCERPT).collect();
    let ellipsis = if chars.next().is_some() { "…" } else { "" };
    format!("'{start}{ellipsis}'")
}

/// Replaces a character that would steer a terminal or reorder the text around it.
pub(crate) fn printable(c: char) -> char {
    match c {
        _ if c.is_whitespace() => ' ',
        '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => char::REPLACEMENT_CHARACTER,
        _ if c.is_control() => char::REPLACEMENT_CHARACTER,
        _ => c,
    }
}

/// A string as PGN and EPD write it.
pub(crate) fn quoted(text: &str) -> String {
    let text: String = text.chars().map(printable).collect();
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""))
}

/// `half_moves` counts from White's first move, from 0.
pub(crate) fn move_number(half_moves: usize) -> String {
    format!("{}{}", half_moves / 2 + 1, if half_moves.is_multiple_of(2) { "." } else { "..." })
}
