//! Makes a user's text safe to show.

const LONGEST_EXCERPT: usize = 40;

/// The start of `text` in quotes, for a message.
pub fn excerpt(text: &str) -> String {
    let mut chars = text.chars().map(printable);
    let start: String = chars.by_ref().take(LONGEST_EXCERPT).collect();
    let ellipsis = if chars.next().is_some() { "…" } else { "" };
    format!("'{start}{ellipsis}'")
}

/// Replaces a character that would steer a terminal or reorder the text around it.
pub fn printable(c: char) -> char {
    match c {
        _ if c.is_whitespace() => ' ',
        '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => char::REPLACEMENT_CHARACTER,
        _ if c.is_control() => char::REPLACEMENT_CHARACTER,
        _ => c,
    }
}
