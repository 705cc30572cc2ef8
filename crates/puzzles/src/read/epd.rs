//! Reads a line that holds a FEN, with or without EPD operations after it.

use std::borrow::Cow;

use super::operations::{Operation, Operations};
use super::{invalid, tags};
use crate::text::excerpt;
use crate::{LONGEST_CLAIM, Puzzle, Rejection};

/// Enough to tell a board, even one that lost a rank or two, from a date or a path.
const SLASHES_OF_A_BOARD: usize = 5;

/// `None` for a line that holds no record.
pub(super) fn record(line: &str) -> Option<Puzzle> {
    let line = unquote(line);
    if !holds_record(&line) {
        return None;
    }
    if !starts_with_ranks(&line) {
        return Some(invalid(format!("the line does not start with a FEN: {}", excerpt(&line))));
    }
    let (fields, operations) = split_fields(&line);
    let mut record =
        Record { fields: fields.into_iter().map(str::to_owned).collect(), puzzle: Puzzle::default() };
    for operation in Operations::new(operations) {
        if let Err(cause) = operation.and_then(|operation| record.apply(operation)) {
            record.puzzle.rejection.get_or_insert(Rejection::Invalid(cause));
        }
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

/// Whether something like a FEN's board stands anywhere in the text.
pub(super) fn has_board(text: &str) -> bool {
    text.split(|c| !is_board_char(c)).any(is_board)
}

pub(super) fn starts_with_board(text: &str) -> bool {
    is_board(leading_ranks(text))
}

/// Whether the text starts with what is at least a damaged board.
pub(super) fn starts_with_ranks(text: &str) -> bool {
    leading_ranks(text).trim_matches('/').contains('/')
}

fn leading_ranks(text: &str) -> &str {
    let text = text.trim_start().trim_start_matches('"');
    text.split(|c| !is_board_char(c)).next().unwrap_or_default()
}

fn is_board_char(c: char) -> bool {
    c.is_ascii_alphanumeric() || matches!(c, '/' | '~')
}

pub(super) fn is_board(word: &str) -> bool {
    word.split('/').filter(|rank| (1..=9).contains(&rank.len())).count() > SLASHES_OF_A_BOARD
}

/// A spreadsheet saves a line with quotes or separators in it as one quoted cell.
fn unquote(line: &str) -> Cow<'_, str> {
    let line = line.trim();
    match line.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
        Some(inner) if !inner.replace("\"\"", "").contains('"') => inner.replace("\"\"", "\"").into(),
        _ => line.into(),
    }
}

/// Splits a line into its FEN fields and the rest. The last two fields are there only if they are numbers.
fn split_fields(line: &str) -> (Vec<&str>, &str) {
    let mut fields = Vec::new();
    let mut rest = line.trim_start();
    while fields.len() < 6 {
        let end = rest.find(|c: char| c.is_whitespace() || c == ';').unwrap_or(rest.len());
        let (field, after) = rest.split_at(end);
        let is_number = field.trim_start_matches('-').starts_with(|c: char| c.is_ascii_digit());
        if field.is_empty() || (fields.len() >= 4 && !is_number) {
            break;
        }
        fields.push(field);
        rest = after.trim_start();
    }
    (fields, rest)
}

/// A record while its operations are applied.
struct Record {
    fields: Vec<String>,
    puzzle: Puzzle,
}

impl Record {
    fn apply(&mut self, Operation { opcode, operand }: Operation) -> Result<(), String> {
        match opcode.to_ascii_lowercase().as_str() {
            "dm" => self.claim(opcode, &operand)?,
            "bm" if operand.starts_with('#') || operand.starts_with("-#") => self.claim(opcode, &operand)?,
            "id" if self.puzzle.id.is_none() => self.puzzle.id = Some(operand).filter(|id| !id.is_empty()),
            "hmvc" => self.set_counter(4, opcode, &operand)?,
            "fmvn" => self.set_counter(5, opcode, &operand)?,
            _ => self.puzzle.tags.push((opcode.to_owned(), operand)),
        }
        Ok(())
    }

    fn claim(&mut self, opcode: &str, operand: &str) -> Result<(), String> {
        let claim = operand.replacen('#', "", 1).trim().parse::<i32>().map_err(|_| {
            format!("{opcode} needs a number of moves, at most {LONGEST_CLAIM}, not {}", excerpt(operand))
        })?;
        match self.puzzle.claimed {
            _ if claim == 0 => {}
            Some(other) if other != claim => {
                return Err(format!("the line claims both mate in {other} and in {claim}"));
            }
            _ => self.puzzle.claimed = Some(claim),
        }
        Ok(())
    }

    fn set_counter(&mut self, index: usize, opcode: &str, operand: &str) -> Result<(), String> {
        let value: u32 =
            operand.parse().map_err(|_| format!("{opcode} needs a number, not {}", excerpt(operand)))?;
        // A FEN that lacks a required field must stay faulty.
        if self.fields.len() >= 4 {
            self.fields.resize(self.fields.len().max(index + 1), "0".to_owned());
            self.fields[index] = value.to_string();
        }
        Ok(())
    }

    fn finish(mut self) -> Puzzle {
        tags::make_unique(self.puzzle.tags.iter_mut().map(|(name, _)| name));
        Puzzle { fen: self.fields.join(" "), ..self.puzzle }
    }
}
