//! Reads a line that holds a FEN, with or without EPD operations after it.

use std::borrow::Cow;

use plymill_chess::{MAX_DISTANCE, MateIn, Mover, excerpt};

use super::claims::Claims;
use super::draft::Draft;
use super::movetext::is_like_move;
use super::operations::{Operation, Operations};
use super::{fen, invalid, tags};
use crate::Puzzle;

const MOST_KEYS: usize = 256;

/// `None` for a line that holds no record.
pub(super) fn record(line: &str) -> Option<Draft> {
    let line = unquote(line);
    if !holds_record(&line) {
        return None;
    }
    if !fen::starts_with_ranks(&line) {
        return Some(invalid(format!("the line does not start with a FEN: {}", excerpt(&line))).into());
    }
    let (fields, operations) = fen::split_fields(&line);
    let mut record = Record { fields: fields.into_iter().map(Cow::Borrowed).collect(), ..Record::default() };
    for operation in Operations::new(operations) {
        record.apply(operation).unwrap_or_else(|error| record.puzzle.fault(error));
    }
    Some(record.finish())
}

/// False for an empty row, a comment, and the heading of a column of FENs.
pub(super) fn holds_record(line: &str) -> bool {
    let line = line.trim();
    let content = line.trim_matches(|c: char| c.is_whitespace() || matches!(c, ',' | ';' | '"'));
    let is_comment = line.starts_with(['#', '%', ';']) || line.starts_with("//");
    !(is_comment || content.is_empty() || content.eq_ignore_ascii_case("fen"))
}

/// A spreadsheet saves a line with quotes or separators in it as one quoted cell.
fn unquote(line: &str) -> Cow<'_, str> {
    let line = line.trim();
    match line.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
        Some(inner) if !inner.replace("\"\"", "").contains('"') => inner.replace("\"\"", "\"").into(),
        _ => line.into(),
    }
}

#[derive(Debug, thiserror::Error)]
enum OperationError {
    #[error("{opcode} needs a number of moves, at most {MAX_DISTANCE}, not {}", excerpt(.operand))]
    NotADistance { opcode: String, operand: String },
    #[error("the line claims both mate in {0} and in {1}")]
    TwoClaims(MateIn, MateIn),
    #[error("the line has a second position; give each its own line")]
    SecondPosition,
    #[error("the FEN counts checks, but only standard chess is supported")]
    ThreeCheck,
}

/// A record while its operations are applied.
#[derive(Default)]
struct Record<'a> {
    fields: Vec<Cow<'a, str>>,
    puzzle: Puzzle,
    /// By `dm` or `bm`.
    claim: Option<MateIn>,
    /// In Plymill's own output `dm` is the result, and this is what the input had claimed.
    own_claim: Option<i32>,
    /// In text that is no operation.
    loose_claims: Claims,
}

impl Record<'_> {
    fn apply(&mut self, operation: Operation) -> Result<(), OperationError> {
        let (name, operand, is_quoted) = match operation {
            Operation::Opcode { name, operand, is_quoted } => (name, operand, is_quoted),
            Operation::Text("+0+0") => return Err(OperationError::ThreeCheck),
            Operation::Text(text) if fen::board_start(text).is_some() && !text.contains("://") => {
                return Err(OperationError::SecondPosition);
            }
            Operation::Text(text) => {
                self.keep_text(text);
                return Ok(());
            }
        };
        let number = operand.trim_end_matches(',').parse::<i64>();
        match (name.to_ascii_lowercase().as_str(), number) {
            ("dm", _) => self.claim(name, &operand)?,
            ("bm", _) if operand.starts_with('#') || operand.starts_with("-#") => {
                self.claim(name, &operand)?
            }
            ("id", _) if self.puzzle.id.is_none() => {
                self.puzzle.id = Some(operand).filter(|id| !id.is_empty())
            }
            ("claim", Ok(moves)) => self.own_claim = moves.try_into().ok(),
            ("hmvc", Ok(count @ 0..)) => self.set_counter(4, count),
            ("fmvn", Ok(count @ 0..)) => self.set_counter(5, count),
            (lower, number) => {
                if !is_quoted && !is_comment_opcode(name) && number.is_err() && lower != "pv" {
                    self.look_for_claim(&format!("{name} {operand}"));
                }
                self.puzzle.tags.push((name.to_owned(), operand));
            }
        }
        Ok(())
    }

    fn keep_text(&mut self, text: &str) {
        self.look_for_claim(text);
        self.puzzle.tags.push(("text".to_owned(), text.to_owned()));
    }

    /// A later `dm` outranks it.
    fn look_for_claim(&mut self, text: &str) {
        if self.claim.is_none() {
            let found = Claims::in_text(text).or(Claims::among_moves(text));
            self.loose_claims = std::mem::take(&mut self.loose_claims).or(found);
        }
    }

    fn claim(&mut self, opcode: &str, operand: &str) -> Result<(), OperationError> {
        let unsigned = operand.replacen('#', "", 1);
        let (moves, rest) = unsigned.trim().split_once([' ', ',']).unwrap_or((unsigned.trim(), ""));
        let moves = moves.parse().map_err(|_| OperationError::NotADistance {
            opcode: opcode.to_owned(),
            operand: operand.to_owned(),
        })?;
        match (self.claim, MateIn::from_signed(moves)) {
            (Some(one), Some(other)) if one != other => return Err(OperationError::TwoClaims(one, other)),
            (one, other) => self.claim = one.or(other),
        }
        if !rest.is_empty() {
            self.keep_text(rest.trim());
        }
        Ok(())
    }

    fn set_counter(&mut self, index: usize, count: i64) {
        // A FEN that lacks a required field must stay so.
        if self.fields.len() >= 4 {
            self.fields.resize(self.fields.len().max(index + 1), "0".into());
            self.fields[index] = count.to_string().into();
        }
    }

    fn finish(mut self) -> Draft {
        tags::make_unique(self.puzzle.tags.iter_mut().map(|(name, _)| name));
        let tags = std::mem::take(&mut self.puzzle.tags);
        let operand =
            |opcode| tags.iter().find(|tag| tag.0.eq_ignore_ascii_case(opcode)).map_or("", |tag| &tag.1);
        let moves =
            |opcode| operand(opcode).split_whitespace().map(without_number).filter(|word| is_like_move(word));
        let line: Vec<_> = moves("pv").map(str::to_owned).collect();
        let keys = moves("bm").filter(|key| line.first().is_none_or(|first| first != key));
        let keys = Vec::from_iter(keys.take(MOST_KEYS).map(|key| vec![key.to_owned()]));
        let solution = Some(line).filter(|line| !line.is_empty()).into_iter().chain(keys).collect();
        let score = operand("ce").parse().ok().and_then(claim_of_score);
        let claim = self.own_claim.or(self.claim.or(score).map(MateIn::signed));
        if let Some((status, message)) =
            operand("Remarks").split_once(": ").filter(|split| split.0 == operand("Status"))
        {
            self.puzzle.restore_rejection(status, message);
        }
        let comments =
            tags.iter().filter(|tag| is_comment_opcode(&tag.0)).map(|tag| &tag.1).chain(&self.puzzle.id);
        let comments = comments.filter(|text| claim.is_none() && text.contains(' '));
        let weak_claims = comments.map(|text| Claims::in_words(text)).fold(Claims::default(), Claims::or);
        let other_genre = Claims::of_other_genre(operand("stip"));
        let mut draft = Draft::from(Puzzle { fen: self.fields.join(" "), solution, tags, ..self.puzzle });
        draft.claims = claim.map(Claims::of_signed).unwrap_or_default().or(other_genre).or(self.loose_claims);
        draft.weak_claims = Claims { win: None, ..weak_claims };
        draft
    }
}

pub(crate) fn is_comment_opcode(opcode: &str) -> bool {
    matches!(opcode.as_bytes(), [b'c' | b'C' | b'v' | b'V', b'0'..=b'9'])
}

/// `1.Ra6` without its `1.`.
fn without_number(word: &str) -> &str {
    let rest = word.trim_start_matches(|c: char| c.is_ascii_digit());
    if rest.starts_with('.') { rest.trim_start_matches('.') } else { word }
}

/// A mate scores 32767 less its plies, and the negative of that for the side that is mated.
fn claim_of_score(score: i16) -> Option<MateIn> {
    let mover = if score < 0 { Mover::GetsMated } else { Mover::Attacks };
    let plies = 32767_u16.checked_sub(score.unsigned_abs())?;
    let moves = u8::try_from(plies.div_ceil(2)).ok().filter(|&moves| moves <= MAX_DISTANCE)?;
    MateIn::new(mover, moves)
}
