//! Reads positions that stand on lines of their own or among other text: EPD, FENs and Lichess links.
//!
//! The lines directly above a position are its title. Those directly below it hold its solution.

use percent_encoding::percent_decode_str;

use super::claims::Stated;
use super::lines::{Lines, NumberedLine};
use super::movetext::{Movetext, is_like_move};
use super::{epd, invalid, tags};
use crate::Puzzle;

const MOST_LINES_BELOW: usize = 50;

#[derive(Default)]
pub(super) struct Prose {
    /// The last line above, and what those above claim.
    title: Option<String>,
    claim: Option<Stated>,
    /// A claim that stood apart. It holds for the positions that make none, until the next.
    heading: Option<Stated>,
    has_text: bool,
    /// Some position has had text directly above it, so text between two belongs to the lower.
    has_titles: bool,
}

impl Prose {
    /// `None` for a line without a position.
    pub(super) fn record(&mut self, line: &NumberedLine, lines: &mut Lines) -> Option<Puzzle> {
        let Some((before, position)) = find_position(&line.text) else {
            self.note(&line.text);
            return None;
        };
        let before = before.trim_matches(|c: char| c.is_whitespace() || ":,;(\"".contains(c));
        let own_title =
            Some(before.to_owned()).filter(|title| !title.is_empty() && !title.eq_ignore_ascii_case("fen"));
        let title_above = self.title.take();
        let claim_above = self.claim.take();
        self.has_titles |= title_above.is_some();
        let stated = Stated::in_words(before).or(claim_above);
        let mut puzzle = position.puzzle;
        let mut solution = String::new();
        if !position.is_bare {
            // EPD has opcodes for all of this, and a line above it is a heading.
            if puzzle.claimed.is_none() && puzzle.rejection.is_none() {
                puzzle.take_claim(stated.or(self.heading.clone()));
            }
            return Some(puzzle);
        }
        // Waiting for another line would hold up positions that come through a pipe one at a time.
        let below = if self.has_text || lines.has_more_at_hand() {
            lines_below(lines, self.has_titles)
        } else {
            Vec::new()
        };
        let mut stated = Stated::in_words(&position.rest).or(stated);
        let mut title = own_title.or(title_above);
        for text in std::iter::once(position.rest).chain(below).filter(|text| !text.trim().is_empty()) {
            self.has_text = true;
            match moves_in(&text) {
                Some(moves) => solution += &format!("{moves}\n"),
                None => {
                    stated = stated.or_else(|| Stated::in_words(&text));
                    title = title.or(Some(text));
                }
            }
        }
        puzzle.tags.extend(title.map(|title| ("title".to_owned(), title.trim().to_owned())));
        tags::make_unique(puzzle.tags.iter_mut().map(|(name, _)| name));
        match if solution.is_empty() { Ok(Movetext::default()) } else { Movetext::read(&solution) } {
            Ok(movetext) => movetext.complete(&mut puzzle, stated, self.heading.clone()),
            Err(cause) => puzzle.fault(cause),
        }
        Some(puzzle)
    }

    fn note(&mut self, text: &str) {
        let stated = Stated::in_words(text);
        if text.trim().is_empty() {
            self.title = None;
            self.heading = self.claim.take().or(self.heading.take());
        } else if epd::holds_record(text) || is_numbered(text) {
            self.has_text = true;
            // A line that is nothing but a claim heads all that follows.
            if stated.is_some() && text.split_whitespace().count() <= 3 {
                self.heading.clone_from(&stated);
            }
            self.title = Some(text.to_owned());
            self.claim = stated.or(self.claim.take());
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
    let is_label = |label: &str| ["solution", "answer", "key", "moves"].contains(&&*tags::plain_name(label));
    let moves = text.split_once(':').filter(|(label, _)| is_label(label)).map_or(text, |(_, moves)| moves);
    let words = moves.split(|c: char| c.is_whitespace() || "[.…,".contains(c));
    let first = words.into_iter().find(|word| !word.chars().all(|c| c.is_ascii_digit()))?;
    let letters = first.chars().filter(|c| c.is_alphanumeric());
    let is_move = is_like_move(first)
        && letters.clone().count() <= 7
        && letters.into_iter().all(|c| "KQRBNSPOXabcdefghkqrnsox012345678".contains(c));
    (is_move && Stated::in_shorthand(first).is_none()).then_some(moves)
}

pub(super) struct FoundPosition {
    puzzle: Puzzle,
    /// It has no opcodes.
    is_bare: bool,
    /// The words after it.
    rest: String,
}

/// The text before a line's position, and that position.
pub(super) fn find_position(text: &str) -> Option<(&str, FoundPosition)> {
    let refused = |puzzle| FoundPosition { puzzle, is_bare: false, rest: String::new() };
    let starts_with_number = text
        .split_whitespace()
        .next()
        .is_some_and(|word| is_numbered(word.trim_end_matches([':', '.', ')'])));
    if !epd::holds_record(text) && !starts_with_number {
        return None;
    } else if let Some((before, link, rest)) = find_link(text) {
        let puzzle = of_link(link);
        return Some((
            before,
            if puzzle.rejection.is_some() {
                refused(puzzle)
            } else {
                FoundPosition { puzzle, is_bare: true, rest: rest.to_owned() }
            },
        ));
    }
    let (before, line) =
        text.split_at(if epd::starts_with_ranks(text) { 0 } else { epd::board_start(text)? });
    let (fields, rest) = epd::split_fields(line);
    let is_words = !rest.contains([';', '"']) && !epd::has_board(rest) && !epd::starts_with_opcode(rest);
    if is_words && !line.trim_start().starts_with('"') {
        let fen = fields.join(" ").trim_end_matches([',', '.', ')']).to_owned();
        let rest = Some(rest)
            .filter(|rest| epd::holds_record(rest) || rest.starts_with('#') && !rest.starts_with("# "))
            .unwrap_or_default();
        return Some((
            before,
            FoundPosition {
                puzzle: Puzzle { fen, ..Puzzle::default() },
                is_bare: true,
                rest: rest.to_owned(),
            },
        ));
    }
    let puzzle = epd::record(line)?;
    let is_bare = puzzle == Puzzle { fen: puzzle.fen.clone(), ..Puzzle::default() };
    Some((before, FoundPosition { is_bare, ..refused(puzzle) }))
}

fn find_link(text: &str) -> Option<(&str, &str, &str)> {
    let is_link = |word: &&str| {
        ["/analysis", "lichess.org/editor", "lichess.org/training/", "fen="]
            .iter()
            .any(|part| word.contains(part))
    };
    let link =
        text.split([' ', '\t', '"', '<', '>', '(', ')']).find(is_link).filter(|link| link.contains('/'))?;
    let (before, rest) = text.split_once(link)?;
    // A link in an opcode, or beside a FEN, is only a source.
    (!epd::starts_with_board(before) && !epd::has_board(rest.split("http").next()?))
        .then_some((before, link, rest))
}

/// Lichess fills in the castling and en passant fields.
fn of_link(link: &str) -> Puzzle {
    let text = percent_decode_str(link).decode_utf8_lossy().replace(['_', '+'], " ");
    let mut puzzle = Puzzle::default();
    let after = ["fen=", "/analysis/", "/editor/"]
        .iter()
        .find_map(|mark| text.split_once(mark))
        .map_or("", |(_, after)| after);
    let after = after.split(['?', '&', '#']).next().unwrap_or_default().trim_end_matches(['.', ',']);
    let slashes = after.matches('/').count();
    let (variant, fen) = after.split_once('/').filter(|_| slashes == 8).unwrap_or(("standard", after));
    if !epd::starts_with_ranks(fen) {
        puzzle.skip("the link holds no position".to_owned());
    } else if !matches!(variant, "standard" | "fromPosition") {
        puzzle.skip("the link is not to standard chess".to_owned());
    }
    let fields = fen.split_whitespace().count();
    Puzzle { fen: format!("{fen}{}", if fields == 2 { " - -" } else { "" }), ..puzzle }
}

/// For `--fen`.
pub(super) fn only_record(text: &str) -> Puzzle {
    match find_position(text) {
        Some((_, FoundPosition { puzzle, is_bare: true, rest })) if rest.trim().is_empty() => puzzle,
        _ => epd::record(text).unwrap_or_else(|| invalid("there is no position".to_owned())),
    }
}
