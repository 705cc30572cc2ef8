//! Reads one problem of an Olive or YACPDB file, which is a YAML document.

mod conditions;
mod yaml;

use std::num::NonZeroU32;

use plymill_chess::{MateIn, Mover, excerpt, parse_position};
use shakmaty::{Board, Color, Role, Square};

use super::board_alone::fen_of;
use super::claims::{Claims, Stated, before_twins};
use super::draft::Draft;
use super::lines::{Lines, NumberedLine};
use super::{LARGEST_RECORD, ReadOptions, invalid, tags, too_large};
use crate::Puzzle;
use crate::move_notation::read_move;
use conditions::Conditions;
pub use yaml::Document;

/// Any other word after a directmate's stipulation is a condition.
const STIPULATION_WORDS: [&str; 6] = ["by", "black", "white", "to", "move", "play"];

impl Document {
    fn puzzle(&self) -> Puzzle {
        let mut puzzle =
            Puzzle { id: self.all("id").next().map(str::to_owned), tags: self.tags(), ..Puzzle::default() };
        let board = self.board(&mut puzzle);
        let conditions = Conditions::read(self.all("options"), &mut puzzle);
        let mut claims = self.stipulation(&mut puzzle);
        let attacker = claims.side().unwrap_or(Color::White) ^ conditions.is_half_duplex;
        if let Some(Stated::Mate { claim, by }) = &mut claims.stated {
            *by = None;
            if conditions.is_post_key {
                *claim = claim.and_then(after_key);
                if claim.is_none() {
                    puzzle.skip("no play is left after its key".to_owned());
                }
            }
        }
        let turn = attacker ^ conditions.is_post_key;
        puzzle.fen = fen_of(&board, turn, &conditions.moved, conditions.en_passant);
        puzzle.intended_keys = self.all("intended-solutions").next().and_then(leading_number);

        let twins: Vec<_> = self.0.iter().filter_map(|value| value.0.strip_prefix("twins.")).collect();
        if twins.contains(&"a") {
            puzzle.skip("the diagram is a zero position, and its twins were not solved; `plymill problem` solves them".to_owned());
        } else if !twins.is_empty() {
            claims.has_twins = false;
            puzzle.ignored.push(format!(
                "twins were not solved, only the diagram: {:.80}; `plymill problem` solves them",
                twins.join(", ")
            ));
        } else if !conditions.is_post_key && !claims.has_twins {
            self.take_key(&mut puzzle, |target| fen_of(&board, turn, &conditions.moved, target));
        }
        if self.all("keywords").any(|keyword| keyword.eq_ignore_ascii_case("retro")) {
            puzzle.ignored.push("retro analysis was not applied to castling and en passant".to_owned());
        }
        let mut draft = Draft::from(puzzle);
        draft.claims = claims;
        draft.finish(&ReadOptions::default())
    }

    fn stipulation(&self, puzzle: &mut Puzzle) -> Claims {
        let Some(text) = self.all("stipulation").next() else {
            puzzle.skip("it has no stipulation".to_owned());
            return Claims::default();
        };
        let lower = before_twins(text).to_lowercase();
        let mut words = lower.split(|c: char| !c.is_alphabetic());
        let is_plain = text.starts_with('#')
            && words.all(|word| word.chars().all(|c| c == 'v') || STIPULATION_WORDS.contains(&word));
        Claims::of_stipulation(text).filter(|_| is_plain).unwrap_or_else(|| Claims::of_other(text))
    }

    /// Every field but the id, the men and the solution.
    pub fn tags(&self) -> Vec<(String, String)> {
        let mut tags: Vec<(String, String)> = Vec::new();
        for (path, value) in self
            .0
            .iter()
            .filter(|(path, _)| !["id", "solution", "algebraic.white", "algebraic.black"].contains(&&**path))
        {
            match tags.last_mut().filter(|last| last.0 == *path) {
                Some(last) => last.1 += &format!("; {value}"),
                None => tags.push((path.clone(), value.clone())),
            }
        }
        tags::make_unique(tags.iter_mut().map(|(name, _)| name));
        tags
    }

    /// The orthodox men. Any other, or a fault, is the `puzzle`'s rejection.
    pub fn board(&self, puzzle: &mut Puzzle) -> Board {
        let mut board = Board::empty();
        for (color, path) in [(Color::White, "algebraic.white"), (Color::Black, "algebraic.black")] {
            for text in self.all(path) {
                let (name, square) = text.split_at_checked(text.len().saturating_sub(2)).unwrap_or_default();
                let role = name.to_ascii_lowercase().replace('s', "n").parse().ok().and_then(Role::from_char);
                // To Popeye an N is a nightrider.
                match (
                    role.filter(|_| !name.eq_ignore_ascii_case("n")),
                    square.to_ascii_lowercase().parse::<Square>(),
                ) {
                    (_, Err(_)) => puzzle.fault(format!("the piece {} has no square", excerpt(text))),
                    (None, _) => {
                        puzzle.skip(format!("it has a fairy piece, {}; the knight is S", excerpt(text)))
                    }
                    (_, Ok(square)) if board.occupied().contains(square) => {
                        puzzle.fault(format!("two men stand on {square}"))
                    }
                    (Some(role), Ok(square)) => board.set_piece_at(square, role.of(color)),
                }
            }
        }
        if self.all("algebraic.neutral").next().is_some() {
            puzzle.skip("it has neutral pieces".to_owned());
        } else if board.occupied().is_empty() {
            puzzle.fault("it has no pieces under algebraic");
        }
        board
    }

    /// The solution is free text. Only a legal first move that is marked `!`, or that captures en passant,
    /// is certain to be meant as a key. `fen` gives the position with an en passant square.
    fn take_key(&self, puzzle: &mut Puzzle, fen: impl Fn(Option<Square>) -> String) {
        let is_legal =
            |fen: &str, key| parse_position(fen).is_ok_and(|(start, _)| read_move(&start, key).is_ok());
        for line in self.all("solution").flat_map(str::lines) {
            let Some((key, marks)) = first_move(line) else { continue };
            let target = key.as_bytes().windows(2).rev().find_map(|pair| Square::from_ascii(pair).ok());
            if is_legal(&puzzle.fen, key) {
                if marks.contains('!') {
                    return puzzle.solution.push(vec![key.to_owned()]);
                }
            } else if is_legal(&fen(target), key) {
                puzzle.fen = fen(target);
                puzzle
                    .ignored
                    .push("the key captures en passant, which was allowed without retro analysis".to_owned());
                return puzzle.solution.push(vec![key.to_owned()]);
            } else if format!("{key}{marks}").replace('.', "").contains("ep") {
                return puzzle
                    .ignored
                    .push(format!("the key, {}, needs an impossible en passant capture", excerpt(key)));
            }
        }
    }
}

/// The first move of a line that starts with one and is no try, and the marks after it.
fn first_move(line: &str) -> Option<(&str, &str)> {
    let text = line.trim_start_matches([' ', '"']).strip_prefix("1.")?.trim_start();
    let (key, rest) = text.split_at(text.find([' ', '!', '?', '+', '#', '[']).unwrap_or(text.len()));
    let is_mark = |c: char| " !?+#.ep".contains(c);
    // Popeye writes a move's side effects in brackets.
    let rest = rest
        .trim_start()
        .strip_prefix('[')
        .and_then(|rest| rest.split_once(']'))
        .map_or(rest, |split| split.1);
    let marks = &rest[..rest.find(|c| !is_mark(c)).unwrap_or(rest.len())];
    (!key.starts_with('.') && !marks.contains('?')).then_some((key, marks))
}

fn after_key(claim: MateIn) -> Option<MateIn> {
    Some(MateIn { mover: Mover::GetsMated, moves: NonZeroU32::new(claim.moves.get() - 1)? })
}

/// Composers also write the number of solutions as `2.1.1`.
fn leading_number(text: &str) -> Option<NonZeroU32> {
    text.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()
}

pub(super) fn starts_document(text: &str) -> bool {
    text.trim_end() == "---" || text.starts_with("--- ")
}

pub(super) fn record(first: &NumberedLine, lines: &mut Lines) -> Option<Puzzle> {
    Some(document(first, lines)?.map_or_else(invalid, |document| document.puzzle()))
}

/// The document that starts with `first`, or why it is faulty. `None` if it is empty, or only a title.
pub fn document(first: &NumberedLine, lines: &mut Lines) -> Option<Result<Document, String>> {
    let mut text = format!("{}\n", first.text);
    let mut is_too_large = false;
    while let Some(line) = lines.next_unless(|line| starts_document(&line.text)) {
        is_too_large |= line.too_long || text.len() > LARGEST_RECORD;
        if !is_too_large {
            text += &line.text;
            text.push('\n');
        }
    }
    if is_too_large {
        return Some(Err(too_large("problem")));
    } else if !starts_document(&first.text) && !text.to_ascii_lowercase().contains("algebraic") {
        return None;
    }
    match Document::parse(&text.replace(|c: char| c.is_control() && !c.is_whitespace(), " "), first.number) {
        Ok(document) => (!document.0.is_empty()).then_some(Ok(document)),
        Err(error) => Some(Err(error.to_string())),
    }
}
