//! Splits the end of an EPD line into opcodes and their operands, and keeps whatever else stands there.

use super::movetext::is_like_move;

/// They start an operation even where a semicolon is missing before them.
const OPCODES: [&str; 12] = ["acd", "acn", "acs", "am", "bm", "c0", "ce", "dm", "fmvn", "hmvc", "id", "pv"];
const OPENING_QUOTES: [char; 3] = ['"', '“', '„'];

pub(super) enum Operation<'a> {
    Opcode {
        name: &'a str,
        /// The operands without their quotes, one space apart.
        operand: String,
        is_quoted: bool,
    },
    /// Text that is no operation, such as `00:03` or `Duals(2)`.
    Text(&'a str),
}

/// The operations of a line, up to its end or a comment.
pub(super) struct Operations<'a> {
    rest: &'a str,
    /// No quote in the rest is closed, which spares looking again for each.
    has_no_closer: bool,
}

impl<'a> Operations<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        Operations { rest: text, has_no_closer: false }
    }

    fn operands(&mut self, name: &'a str) -> Operation<'a> {
        let mut operands = Vec::new();
        let mut is_quoted = false;
        while !self.is_at_end(operands.is_empty()) {
            is_quoted |= self.rest.starts_with(OPENING_QUOTES);
            operands.push(match self.rest.strip_prefix(OPENING_QUOTES) {
                Some(inside) => self.quoted(inside),
                None => self.word().to_owned(),
            });
        }
        Operation::Opcode { name, operand: operands.join(" "), is_quoted }
    }

    fn text(&mut self) -> Operation<'a> {
        let start = self.rest;
        self.word();
        while !self.is_at_end(false) {
            self.word();
        }
        Operation::Text(start[..start.len() - self.rest.len()].trim_end())
    }

    /// In `bm # 2`, where the sign is the first operand, it starts a claim and not a comment.
    fn is_at_end(&mut self, is_first: bool) -> bool {
        self.rest = self.rest.trim_start();
        let at_comment = !is_first && (self.rest.starts_with("# ") || self.rest.starts_with("//"));
        at_comment || self.rest.is_empty() || self.rest.starts_with(';') || starts_operation(self.rest)
    }

    fn word(&mut self) -> &'a str {
        let end = self.rest.find(|c: char| c.is_whitespace() || c == ';');
        let (word, rest) = self.rest.split_at(end.unwrap_or(self.rest.len()));
        self.rest = rest;
        word
    }

    /// A quote that is not closed ends at the next semicolon, so that it swallows no claim.
    fn quoted(&mut self, inside: &'a str) -> String {
        let closers: &[char] = if self.rest.starts_with('"') { &['"'] } else { &['"', '”', '“'] };
        let mut text = String::new();
        let mut chars = inside.chars();
        while let Some(c) = chars.next().filter(|_| !self.has_no_closer) {
            if closers.contains(&c) {
                self.rest = chars.as_str();
                return text;
            }
            let is_escape = c == '\\' && chars.as_str().starts_with(['"', '\\']);
            text.extend(if is_escape { chars.next() } else { Some(c) });
        }
        self.has_no_closer = true;
        let (text, rest) = inside.split_at(inside.find(';').unwrap_or(inside.len()));
        self.rest = rest;
        text.to_owned()
    }
}

impl<'a> Iterator for Operations<'a> {
    type Item = Operation<'a>;

    fn next(&mut self) -> Option<Operation<'a>> {
        self.rest = self.rest.trim_start_matches(|c: char| c.is_whitespace() || matches!(c, ';' | ','));
        if self.rest.is_empty() || is_comment(self.rest) {
            return None;
        }
        Some(match split_opcode(self.rest) {
            Some((name, rest)) => {
                self.rest = rest;
                self.operands(name)
            }
            None => self.text(),
        })
    }
}

/// Whether text without a semicolon or a quote is EPD all the same, and not prose.
pub(super) fn are_in(text: &str) -> bool {
    // In a title, DM may stand for a championship.
    let follows_move = text.split(' ').next().is_some_and(is_like_move);
    let is_claim = |at: usize| {
        let name = split_opcode(&text[at..]).map_or("", |(name, _)| name);
        let is_named = |opcode| name == opcode || follows_move && name.eq_ignore_ascii_case(opcode);
        ["dm", "bm"].into_iter().any(is_named) && starts_operation(&text[at..])
    };
    starts_operation(text)
        || text.starts_with("+0+0")
        || text.match_indices(' ').any(|(at, _)| is_claim(at + 1))
}

/// Whether the text starts with a standard opcode that has an operand.
pub(super) fn starts_operation(text: &str) -> bool {
    split_opcode(text).is_some_and(|(name, rest)| {
        let rest = rest.trim_start();
        // Without a quote after it, c1 is a pawn's move.
        let is_comment = matches!(name.as_bytes(), [b'c', b'1'..=b'9']) && rest.starts_with(OPENING_QUOTES);
        is_comment || is_standard(name) && !rest.is_empty() && !rest.starts_with(';')
    })
}

fn is_standard(name: &str) -> bool {
    name.len() <= 4 && OPCODES.iter().any(|opcode| name.eq_ignore_ascii_case(opcode))
}

/// The opcode that starts the text, and what follows it. People also write `PV:`, `dm=2`, `dm2` and `bm#2`.
fn split_opcode(text: &str) -> Option<(&str, &str)> {
    let end = text.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(text.len());
    let (name, rest) = text.split_at(end);
    if name
        .split_at_checked(2)
        .is_some_and(|(dm, moves)| dm.eq_ignore_ascii_case("dm") && moves.parse::<u8>().is_ok())
    {
        return Some(text.split_at(2));
    }
    let rest = match rest.chars().next() {
        _ if !name.starts_with(char::is_alphabetic) => return None,
        Some(':' | '=') if is_standard(name) || rest[1..].starts_with(' ') => &rest[1..],
        Some('#' | '-') if name.eq_ignore_ascii_case("bm") || name.eq_ignore_ascii_case("dm") => rest,
        Some(c) if !c.is_whitespace() && c != ';' && !OPENING_QUOTES.contains(&c) => return None,
        _ => rest,
    };
    Some((name, rest))
}

/// `#2` is no comment, but a claim.
fn is_comment(text: &str) -> bool {
    let is_number = |after: &str| after.trim_start_matches('-').starts_with(|c: char| c.is_ascii_digit());
    text.starts_with("//") || text.strip_prefix('#').is_some_and(|after| !is_number(after))
}
