//! Replays the main line of one game, as far as it is legal.

use std::borrow::Cow;

use plymill_chess::{excerpt, parse_position};
use shakmaty::san::SanPlus;
use shakmaty::{Chess, Color, Move, Position};

use super::main_line::MainLine;
use super::{GameText, starts_moves};
use crate::Rejection;
use crate::move_notation::{MoveError, is_null_move, read_move};
use crate::piece_letters::{ENGLISH, Language, OTHER_LANGUAGES};
use crate::read::pgn::{MOST_TAGS, is_standard_chess, leading_tag, unescaped};
use crate::read::tags::{known_value, make_unique};
use crate::text::{move_number, plies_before};

/// Every row of a game repeats its tags.
const MOST_TAG_BYTES: usize = 64 << 10;

/// A game of standard chess.
#[derive(Debug, Default, PartialEq)]
pub struct Game {
    /// Names are unique.
    pub tags: Vec<(String, String)>,
    pub start: Chess,
    /// Up to the fault, if there is one.
    pub moves: Vec<Move>,
    pub fault: Option<GameFault>,
}

#[derive(Debug, PartialEq)]
pub struct GameFault {
    pub line: u64,
    pub cause: String,
}

#[derive(Debug, PartialEq)]
pub struct OtherVariant;

impl GameText {
    pub fn replay(&self) -> Result<Game, OtherVariant> {
        let pgn = without_escaped_lines(&self.pgn);
        let mut game = Game::default();
        let head = game.read_tags(&pgn);
        if known_value(&game.tags, "Variant").is_some_and(|variant| !is_standard_chess(variant)) {
            return Err(OtherVariant);
        }
        let played = head.and_then(|head| {
            game.set_up().map_err(|cause| (0, cause))?;
            game.play(&pgn[head..]).map_err(|(offset, cause)| (head + offset, cause))
        });
        let line_at = |offset| self.line.saturating_add(pgn[..offset].matches('\n').count() as u64);
        game.fault = match &self.rejection {
            Some(Rejection::Invalid(cause)) => Some(GameFault { line: self.line, cause: cause.clone() }),
            _ => played.err().map(|(offset, cause)| GameFault { line: line_at(offset), cause }),
        };
        Ok(game)
    }
}

/// With its offset in the text.
type Fault = (usize, String);

impl Game {
    /// Whether this is the side's player, in any letter case and however the name is spaced.
    pub fn is_played_by(&self, side: Color, player: &str) -> bool {
        fn letters(name: &str) -> impl Iterator<Item = char> {
            name.chars().filter(|c| !c.is_whitespace()).flat_map(char::to_lowercase)
        }
        known_value(&self.tags, side.fold_wb("White", "Black"))
            .is_some_and(|own| letters(own).eq(letters(player)))
    }

    /// Gives the offset at which the moves start.
    fn read_tags(&mut self, pgn: &str) -> Result<usize, Fault> {
        let (mut head, mut bytes) = (0, 0);
        for line in pgn.split_inclusive('\n') {
            let mut rest = line;
            while let Some((name, value, after)) = leading_tag(rest) {
                bytes += name.len() + value.len();
                if self.tags.len() == MOST_TAGS || bytes > MOST_TAG_BYTES {
                    self.tags.clear();
                    return Err((
                        head,
                        format!("the tags pass the limit of {MOST_TAGS}, or of {} KiB", MOST_TAG_BYTES >> 10),
                    ));
                }
                self.tags.push((name.to_owned(), unescaped(value)));
                rest = after;
            }
            if starts_moves(rest) {
                head += line.len() - rest.len();
                break;
            }
            head += line.len();
        }
        make_unique(self.tags.iter_mut().map(|(name, _)| name));
        Ok(head)
    }

    fn set_up(&mut self) -> Result<(), String> {
        if let Some(fen) = known_value(&self.tags, "FEN") {
            (self.start, _) = parse_position(fen).map_err(|error| error.to_string())?;
        }
        Ok(())
    }

    fn play(&mut self, movetext: &str) -> Result<(), Fault> {
        let MainLine { moves: written, fault } = MainLine::read(movetext);
        let (mut moves, mut illegal) = replay(&self.start, &written, None);
        let can_spell = |language: &Language| written.iter().all(|(_, text)| language.can_spell(text));
        if illegal.is_some() && !can_spell(&ENGLISH) {
            let languages = OTHER_LANGUAGES.iter().filter(|language| can_spell(language));
            let mut legal =
                Vec::from_iter(languages.map(|language| replay(&self.start, &written, Some(language))));
            legal.retain(|(_, illegal)| illegal.is_none());
            legal.dedup();
            if let Ok([only]) = <[_; 1]>::try_from(legal) {
                (moves, illegal) = only;
            }
        }
        self.moves = moves;
        illegal.or(fault.map(|(offset, fault)| (offset, fault.to_string()))).map_or(Ok(()), Err)
    }
}

/// Without a language, the letters are English.
fn replay(
    start: &Chess,
    written: &[(usize, Cow<str>)],
    language: Option<&Language>,
) -> (Vec<Move>, Option<Fault>) {
    let mut position = start.clone();
    let mut moves = Vec::with_capacity(written.len());
    for (offset, text) in written {
        let translated = language.map(|language| language.translate(text));
        let english = translated.as_deref().unwrap_or(text);
        let standard = english.parse::<SanPlus>().ok().and_then(|san| san.san.to_move(&position).ok());
        match standard.map_or_else(|| read_move(&position, english), Ok) {
            Ok(played) => {
                position.play_unchecked(played);
                moves.push(played);
            }
            Err(error) => {
                let error = match error {
                    _ if is_null_move(text) => MoveError::Illegal,
                    _ if position.is_checkmate() => MoveError::AfterMate,
                    error => error,
                };
                let cause = format!("{}{} {error}", move_number(plies_before(&position)), excerpt(text));
                return (moves, Some((*offset, cause)));
            }
        }
    }
    (moves, None)
}

/// PGN has readers pass over the lines that start with a percent sign.
fn without_escaped_lines(pgn: &str) -> Cow<'_, str> {
    if !pgn.contains("\n%") {
        return pgn.into();
    }
    pgn.split_inclusive('\n')
        .map(|line| if line.starts_with('%') && !line.contains('}') { "\n" } else { line })
        .collect()
}
