//! Reads a line that holds a FEN, with or without EPD operations after it.

use std::borrow::Cow;

use plymill_chess::{MAX_DISTANCE, MateIn, Mover, excerpt};

use super::claims::Stated;
use super::movetext::is_like_move;
use super::operations::{Operation, Operations};
use super::{invalid, tags};
use crate::Puzzle;

const MOST_KEYS: usize = 256;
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
    let mut record = Record {
        fields: fields.into_iter().map(str::to_owned).collect(),
        puzzle: Puzzle::default(),
        own_claim: None,
    };
    for operation in Operations::new(operations) {
        match operation {
            Ok(operation) => record.apply(operation).unwrap_or_else(|error| record.puzzle.fault(error)),
            Err(error) => record.puzzle.fault(error),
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

/// Where the first board in the text starts.
pub(super) fn board_start(text: &str) -> Option<usize> {
    // A path has as many slashes, but other letters.
    let mut words = text.split(|c| !is_board_char(c)).filter(|word| is_board(word));
    let board =
        words.find(|word| word.chars().filter(|c| !"KQRBNPSkqrbnps12345678/".contains(*c)).count() < 3)?;
    text.find(board)
}

pub(super) fn starts_with_opcode(text: &str) -> bool {
    let first = text.split_whitespace().next().unwrap_or_default().to_ascii_lowercase();
    let name = first.trim_end_matches(char::is_numeric);
    ["dm", "bm", "am", "id", "ce", "pv", "hmvc", "fmvn", "acd", "acn"].contains(&name) || first == "c0"
}

pub(super) fn starts_with_board(text: &str) -> bool {
    is_board(leading_ranks(text))
}

/// Whether the text starts with what is at least a damaged board.
pub(super) fn starts_with_ranks(text: &str) -> bool {
    let ranks = leading_ranks(text);
    let has_side = text.split_whitespace().nth(1).is_some_and(|side| matches!(side, "w" | "b"));
    is_board(ranks) || (has_side && ranks.trim_matches('/').contains('/'))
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
pub(super) fn split_fields(line: &str) -> (Vec<&str>, &str) {
    let mut fields = Vec::new();
    let mut rest = line.trim_start();
    while fields.len() < 6 {
        let end = rest.find(|c: char| c.is_whitespace() || c == ';').unwrap_or(rest.len());
        let (field, after) = rest.split_at(end);
        // A dot makes it the number of a move, unless it ends the sentence.
        let ends_sentence = fields.len() == 5 && field.ends_with('.') && after.trim().is_empty();
        let is_number = field.trim_start_matches('-').starts_with(|c: char| c.is_ascii_digit())
            && (ends_sentence || !field.contains('.'));
        if field.is_empty() || (fields.len() >= 4 && !is_number) {
            break;
        }
        fields.push(field);
        rest = after.trim_start();
    }
    (fields, rest)
}

#[derive(Debug, thiserror::Error)]
enum OperandError {
    #[error("{opcode} needs a number of moves, at most {MAX_DISTANCE}, not {}", excerpt(.operand))]
    NotADistance { opcode: String, operand: String },
    #[error("the line claims both mate in {0} and in {1}")]
    TwoClaims(MateIn, MateIn),
    #[error("{opcode} needs a number, not {}", excerpt(.operand))]
    NotANumber { opcode: String, operand: String },
}

/// A record while its operations are applied.
struct Record {
    fields: Vec<String>,
    puzzle: Puzzle,
    /// In Plymill's own output `dm` is the result, and this is what the input had claimed.
    own_claim: Option<Stated>,
}

impl Record {
    fn apply(&mut self, Operation { opcode, operand }: Operation) -> Result<(), OperandError> {
        match opcode.to_ascii_lowercase().as_str() {
            "dm" => self.claim(opcode, &operand)?,
            "bm" if operand.starts_with('#') || operand.starts_with("-#") => self.claim(opcode, &operand)?,
            "id" if self.puzzle.id.is_none() => self.puzzle.id = Some(operand).filter(|id| !id.is_empty()),
            "claim" if operand.parse::<i32>().is_ok() => {
                self.own_claim = operand.parse().ok().map(Stated::of_signed)
            }
            "hmvc" => self.set_counter(4, opcode, &operand)?,
            "fmvn" => self.set_counter(5, opcode, &operand)?,
            _ => self.puzzle.tags.push((opcode.to_owned(), operand)),
        }
        Ok(())
    }

    fn claim(&mut self, opcode: &str, operand: &str) -> Result<(), OperandError> {
        let claim = operand.replacen('#', "", 1).trim().parse::<i32>().map_err(|_| {
            OperandError::NotADistance { opcode: opcode.to_owned(), operand: operand.to_owned() }
        })?;
        let Some(claim) = MateIn::from_signed(claim) else { return Ok(()) };
        match self.puzzle.claimed {
            Some(other) if other != claim => return Err(OperandError::TwoClaims(other, claim)),
            _ => self.puzzle.claimed = Some(claim),
        }
        Ok(())
    }

    fn set_counter(&mut self, index: usize, opcode: &str, operand: &str) -> Result<(), OperandError> {
        let value: u32 = operand.parse().map_err(|_| OperandError::NotANumber {
            opcode: opcode.to_owned(),
            operand: operand.to_owned(),
        })?;
        // A FEN that lacks a required field must stay faulty.
        if self.fields.len() >= 4 {
            self.fields.resize(self.fields.len().max(index + 1), "0".to_owned());
            self.fields[index] = value.to_string();
        }
        Ok(())
    }

    fn finish(mut self) -> Puzzle {
        tags::make_unique(self.puzzle.tags.iter_mut().map(|(name, _)| name));
        let mut puzzle = Puzzle { fen: self.fields.join(" "), ..self.puzzle };
        let operand =
            |opcode| puzzle.tags.iter().find(|tag| tag.0.eq_ignore_ascii_case(opcode)).map(|tag| &tag.1);
        let moves = |opcode| {
            operand(opcode)
                .into_iter()
                .flat_map(|text| text.split_whitespace())
                .filter(|word| is_like_move(word))
        };
        let line: Vec<_> = moves("pv").map(str::to_owned).collect();
        let keys = moves("bm")
            .filter(|key| line.first().is_none_or(|first| first != key))
            .map(|key| vec![key.to_owned()]);
        let solution = std::iter::once(line.clone())
            .filter(|line| !line.is_empty())
            .chain(keys)
            .take(MOST_KEYS)
            .collect();
        let score = operand("ce").and_then(|score| score.parse().ok()).and_then(claim_of_score);
        puzzle.solution = solution;
        let claimed = self.own_claim.or(puzzle.claimed.or(score).map(Stated::mate));
        puzzle.take_claim(claimed.or_else(|| Stated::by_solution(&puzzle)));
        puzzle
    }
}

/// A mate scores 32767 less its plies, and the negative of that for the side that is mated.
fn claim_of_score(score: i16) -> Option<MateIn> {
    let mover = if score < 0 { Mover::GetsMated } else { Mover::Attacks };
    let plies = 32767_u16.checked_sub(score.unsigned_abs())?;
    let moves = u8::try_from(plies.div_ceil(2)).ok().filter(|&moves| moves <= MAX_DISTANCE)?;
    MateIn::new(mover, moves)
}
