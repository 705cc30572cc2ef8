//! Splits the end of an EPD line into opcodes and their operands.

use plymill_chess::excerpt;

use super::epd::is_board;

#[derive(Debug, thiserror::Error)]
pub(super) enum SyntaxError {
    #[error("a semicolon is missing before {}", excerpt(.0))]
    MissingSemicolon(String),
    #[error("a quote is not closed in {}", excerpt(.0))]
    OpenQuote(String),
    #[error("the line has a second position; give each its own line")]
    SecondPosition,
    #[error("{EXPECTED_OPCODE} but found a quote")]
    QuoteAsOpcode,
    #[error("{EXPECTED_OPCODE} but found {}", excerpt(.0))]
    NotAnOpcode(String),
}

const EXPECTED_OPCODE: &str = "expected an opcode such as dm 2; or id \"name\";";

pub(super) struct Operation<'a> {
    pub(super) opcode: &'a str,
    /// The operands without their quotes, one space apart.
    pub(super) operand: String,
}

/// The operations of a line, up to its end or a comment. An error is the last item.
pub(super) struct Operations<'a> {
    rest: &'a str,
}

impl<'a> Operations<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        Operations { rest: text }
    }

    fn operation(&mut self) -> Result<Operation<'a>, SyntaxError> {
        let opcode = self.word();
        check_opcode(opcode)?;
        let mut operands = Vec::new();
        loop {
            self.rest = self.rest.trim_start();
            // In `bm # 2` the sign starts a claim and not a comment.
            let at_comment =
                !operands.is_empty() && (self.rest.starts_with("# ") || self.rest.starts_with("//"));
            if at_comment || self.rest.is_empty() || self.rest.starts_with(';') {
                return Ok(Operation { opcode, operand: operands.join(" ") });
            }
            operands.push(match self.rest.strip_prefix(['"', '“', '„']) {
                Some(inside) => self.quoted(inside)?,
                None => self.bare_operand()?,
            });
        }
    }

    fn word(&mut self) -> &'a str {
        let end = self.rest.find(|c: char| c.is_whitespace() || matches!(c, ';' | '"'));
        let (word, rest) = self.rest.split_at(end.unwrap_or(self.rest.len()));
        self.rest = rest;
        word
    }

    /// Refuses an opcode that matters to the result and would otherwise pass for an operand.
    fn bare_operand(&mut self) -> Result<String, SyntaxError> {
        let word = self.word();
        let has_operand = !self.rest.trim_start().starts_with(';') && !self.rest.trim().is_empty();
        if has_operand && ["dm", "bm", "id", "hmvc"].iter().any(|opcode| word.eq_ignore_ascii_case(opcode)) {
            return Err(SyntaxError::MissingSemicolon(word.to_owned()));
        }
        Ok(word.to_owned())
    }

    fn quoted(&mut self, inside: &'a str) -> Result<String, SyntaxError> {
        let closers: &[char] = if self.rest.starts_with('"') { &['"'] } else { &['"', '”', '“'] };
        let mut text = String::new();
        let mut chars = inside.chars();
        while let Some(c) = chars.next() {
            if closers.contains(&c) {
                self.rest = chars.as_str();
                return Ok(text);
            }
            let is_escape = c == '\\' && chars.as_str().starts_with(['"', '\\']);
            text.extend(if is_escape { chars.next() } else { Some(c) });
        }
        Err(SyntaxError::OpenQuote(self.rest.to_owned()))
    }
}

impl<'a> Iterator for Operations<'a> {
    type Item = Result<Operation<'a>, SyntaxError>;

    fn next(&mut self) -> Option<Self::Item> {
        self.rest = self.rest.trim_start_matches(|c: char| c.is_whitespace() || matches!(c, ';' | ','));
        if self.rest.is_empty() || is_comment(self.rest) {
            return None;
        }
        Some(self.operation().inspect_err(|_| self.rest = ""))
    }
}

/// `#2` is no comment: it may be meant as a claim.
fn is_comment(text: &str) -> bool {
    let is_number = |after: &str| after.trim_start_matches('-').starts_with(|c: char| c.is_ascii_digit());
    text.starts_with("//") || text.strip_prefix('#').is_some_and(|after| !is_number(after))
}

fn check_opcode(opcode: &str) -> Result<(), SyntaxError> {
    let lower = opcode.to_ascii_lowercase();
    let is_glued_claim = lower.strip_prefix("dm").is_some_and(|number| number.parse::<i32>().is_ok());
    let is_name = opcode.starts_with(char::is_alphabetic)
        && opcode.chars().all(|c| c.is_ascii_alphanumeric() || c == '_' || !c.is_ascii());
    if is_board(opcode) {
        Err(SyntaxError::SecondPosition)
    } else if is_name && !is_glued_claim {
        Ok(())
    } else if opcode.is_empty() {
        Err(SyntaxError::QuoteAsOpcode)
    } else {
        Err(SyntaxError::NotAnOpcode(opcode.to_owned()))
    }
}
