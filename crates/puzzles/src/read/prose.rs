//! Reads positions that stand on lines of their own or among other text: EPD, FENs and Lichess links.
//!
//! The lines directly above a position are its title. Those directly below it hold its solution.

use super::claims::Claims;
use super::draft::Draft;
use super::lines::{Lines, NumberedLine};
use super::movetext::is_like_move;
use super::{epd, fen, invalid, link, operations, tags};
use crate::Puzzle;
use crate::piece_letters::is_piece_letter;

const MOST_LINES_BELOW: usize = 50;

#[derive(Default)]
pub(super) struct Prose {
    /// The last line above, and what those above claim.
    title: Option<String>,
    claims: Claims,
    /// The first of the lines above that belong to the position alone.
    title_line: Option<u64>,
    /// A claim that stood apart. It holds for the positions that make none, until the next.
    heading: Claims,
    has_text: bool,
    /// Some position has had text directly above it, so text between two belongs to the lower.
    has_titles: bool,
}

impl Prose {
    /// `None` for a line without a position.
    pub(super) fn record(&mut self, line: &NumberedLine, lines: &mut Lines) -> Option<Draft> {
        let Some((before, position)) = find_position(&line.text) else {
            self.note(line);
            return None;
        };
        let before = before.trim_matches(|c: char| c.is_whitespace() || ":,;(\"".contains(c));
        let own_title =
            Some(before.to_owned()).filter(|title| !title.is_empty() && !title.eq_ignore_ascii_case("fen"));
        let title_above = self.title.take();
        self.has_titles |= title_above.is_some();
        let claims_above = Claims::in_text(before).or(std::mem::take(&mut self.claims));
        let mut draft = position.draft;
        if !position.is_bare {
            // EPD has opcodes for all of this, and a line above it is a heading.
            draft.weak_claims = draft.weak_claims.or(claims_above).or(self.heading.clone());
            return Some(draft);
        }
        // Waiting for another line would hold up positions that come through a pipe one at a time.
        let below = if self.has_text || lines.has_more_at_hand() {
            lines_below(lines, self.has_titles)
        } else {
            Vec::new()
        };
        let mut claims = Claims::in_text(&position.rest).or(claims_above);
        let mut title = own_title.or(title_above);
        let mut solution = String::new();
        for text in std::iter::once(position.rest).chain(below).filter(|text| !text.trim().is_empty()) {
            self.has_text = true;
            match moves_in(&text) {
                Some(moves) => {
                    claims = claims.or(Claims::among_moves(moves));
                    solution += &format!("{moves}\n");
                }
                None => {
                    claims = claims.or(Claims::in_text(&text));
                    title = title.or(Some(text));
                }
            }
        }
        draft.claims = claims;
        draft.weak_claims = self.heading.clone();
        draft.puzzle.tags.extend(title.map(|title| ("title".to_owned(), title.trim().to_owned())));
        if !solution.is_empty() {
            draft.read_moves(&solution);
        }
        Some(draft)
    }

    /// Of the record that has just been read.
    pub(super) fn take_title_line(&mut self) -> Option<u64> {
        self.title_line.take()
    }

    fn note(&mut self, NumberedLine { number, text, .. }: &NumberedLine) {
        if text.trim().is_empty() {
            self.title = None;
            self.title_line = None;
            self.heading = std::mem::take(&mut self.claims).in_place_of(&self.heading);
        } else if epd::holds_record(text) || is_numbered(text) {
            let claims = Claims::in_text(text);
            self.has_text = true;
            self.title_line.get_or_insert(*number);
            // A line that is nothing but a claim heads all that follows.
            if claims.says_task() && text.split_whitespace().count() <= 3 {
                self.heading = claims.clone();
                self.title_line = None;
            }
            self.title = Some(text.to_owned());
            self.claims = claims.in_place_of(&self.claims);
        }
    }
}

/// Such as `#2`, which is a claim and no comment.
fn is_numbered(text: &str) -> bool {
    text.trim().strip_prefix('#').is_some_and(|moves| moves.parse::<u8>().is_ok())
}

/// The lines that belong to the position above them. The others are left, as the next one's title.
fn lines_below(lines: &mut Lines, has_title: bool) -> Vec<String> {
    let ends = |line: &NumberedLine| line.too_long || find_position(&line.text).is_some();
    let mut below: Vec<_> = std::iter::from_fn(|| lines.next_unless(ends)).take(MOST_LINES_BELOW).collect();
    let is_blank = |line: &NumberedLine| line.text.trim().is_empty();
    let is_solution = |line: &NumberedLine| moves_in(&line.text).is_some();
    // An empty line may stand before the solution, but ends any other text.
    let solved = below.iter().take_while(|line| is_blank(line) || is_solution(line)).enumerate();
    let solved = solved.filter(|(_, line)| is_solution(line)).last().map_or(0, |(at, _)| at + 1);
    let paragraph =
        below.iter().position(is_blank).or((!has_title || lines.is_at_end()).then_some(below.len()));
    let is_heading_next = paragraph == Some(below.len()) && !lines.is_at_end() && solved > 0;
    let own = paragraph.filter(|_| !is_heading_next).unwrap_or(0).max(solved);
    below.drain(own..).rev().for_each(|line| lines.put_back(Ok(line)));
    below
        .into_iter()
        .map(|line| line.text)
        .filter(|text| epd::holds_record(text) || is_numbered(text))
        .collect()
}

/// The text, without a label such as `Solution:`, if it starts with a move.
pub(super) fn moves_in(text: &str) -> Option<&str> {
    let is_label = |label: &str| {
        ["solution", "answer", "key", "moves", "lösung", "solución", "решение"]
            .contains(&&*tags::plain_name(label))
    };
    let moves = text.split_once(':').filter(|(label, _)| is_label(label)).map_or(text, |(_, moves)| moves);
    let words = moves.split(|c: char| c.is_whitespace() || "[.…,".contains(c));
    let first = words.into_iter().find(|word| !word.chars().all(|c| c.is_ascii_digit()))?;
    let letters = first.chars().filter(|c| c.is_alphanumeric());
    let is_move = is_like_move(first)
        && (2..=7).contains(&letters.clone().count())
        && letters.into_iter().all(|c| "OXabcdefghkqrnsox012345678".contains(c) || is_piece_letter(c));
    (is_move && !Claims::in_shorthand(first).says_task()).then_some(moves)
}

pub(super) struct FoundPosition {
    pub draft: Draft,
    /// It has no opcodes.
    pub is_bare: bool,
    /// The words after it.
    pub rest: String,
}

/// The text before a line's position, and that position.
pub(super) fn find_position(text: &str) -> Option<(&str, FoundPosition)> {
    let found = |puzzle: Puzzle, rest: &str| FoundPosition {
        is_bare: puzzle.rejection.is_none(),
        draft: puzzle.into(),
        rest: rest.to_owned(),
    };
    let starts_with_number = || {
        text.split_whitespace().next().is_some_and(|word| is_numbered(word.trim_end_matches([':', '.', ')'])))
    };
    if !text.contains('/') || !epd::holds_record(text) && !starts_with_number() {
        return None;
    } else if let Some((before, link, rest)) = link::find(text) {
        return Some((before, found(link::record(link), rest)));
    }
    let (before, line) =
        text.split_at(if fen::starts_with_ranks(text) { 0 } else { fen::board_start(text)? });
    let (fields, rest) = fen::split_fields(line);
    let is_words = !rest.contains([';', '"']) && !fen::has_board(rest) && !operations::are_in(rest);
    if is_words && !line.trim_start().starts_with('"') {
        let is_text = epd::holds_record(rest) || rest.starts_with('#') && !rest.starts_with("# ");
        let puzzle = Puzzle { fen: fields.join(" "), ..Puzzle::default() };
        return Some((before, found(puzzle, if is_text { rest } else { "" })));
    }
    let draft = epd::record(line)?;
    let Puzzle { id, tags, rejection, .. } = &draft.puzzle;
    let is_bare = id.is_none() && tags.is_empty() && rejection.is_none() && !draft.claims.says_task();
    Some((before, FoundPosition { draft, is_bare, rest: String::new() }))
}

/// For `--fen`, and for a table's cell.
pub(super) fn only_record(text: &str) -> Draft {
    match find_position(text) {
        Some((_, FoundPosition { draft, is_bare: true, rest })) if rest.trim().is_empty() => draft,
        _ => epd::record(text).unwrap_or_else(|| invalid("there is no position".to_owned()).into()),
    }
}
