//! Cuts one text into games by its lines alone, so that a faulty game costs only itself.

use encoding_rs::Encoding;
use shakmaty::Chess;

use super::{GameText, starts_moves};
use crate::Rejection;
use crate::move_notation::read_move;
use crate::read::container::Part;
use crate::read::lines::{Lines, NumberedLine};
use crate::read::movetext::tokens::before_result;
use crate::read::pgn::{is_in_comment, is_single, leading_tag};
use crate::read::text::{self, Idle};
use crate::read::{LARGEST_RECORD, ReadError, Unreadable, fen, unreadable_from_here};

/// How many lines of other text may precede the first game.
const LONGEST_PREAMBLE: u64 = 1000;
/// Of a game with clocks.
const USUAL_BYTES: usize = 4 << 10;

pub(super) struct Cutter {
    name: String,
    lines: Lines,
    idle: Idle,
}

impl Cutter {
    pub(super) fn open(
        name: String,
        part: Part,
        encoding: Option<&'static Encoding>,
        idle: &Idle,
    ) -> Result<Self, ReadError> {
        let open = || {
            let text = text::decode((part.open)()?, encoding);
            let mut lines = Lines::new(text, false, idle.clone()).up_to(LARGEST_RECORD);
            pass_preamble(&mut lines).map(|()| lines)
        };
        match open() {
            Ok(lines) => Ok(Self { name, lines, idle: idle.clone() }),
            Err(cause) => Err(ReadError::new(name, cause)),
        }
    }

    pub(super) fn next(&mut self) -> Option<GameText> {
        let (file, line) = (self.name.clone(), self.lines.next_number());
        let mut next = match self.lines.next()? {
            Ok(first) => Some(first),
            Err(error) => {
                let rejection = Some(Rejection::Invalid(unreadable_from_here(&error)));
                return Some(GameText { file, line, rejection, pgn: String::new() });
            }
        };
        let mut game = Growing { text: String::with_capacity(USUAL_BYTES), ..Growing::default() };
        while let Some(mut line) = next {
            if let Some(at) = start_of_joined_file(&line.text).filter(|_| !line.too_long) {
                self.lines.put_back(Ok(NumberedLine { text: line.text.split_off(at), ..line }));
            }
            game.add(&line);
            self.lines.recycle(line);
            next = self.lines.next_unless(|line| game.ends_before(&line.text));
        }
        if !game.is_too_large {
            self.idle.reset();
        }
        let too_large =
            || Rejection::Invalid(format!("the game passes the limit of {} MiB", LARGEST_RECORD >> 20));
        Some(GameText { file, line, rejection: game.is_too_large.then(too_large), pgn: game.text })
    }
}

/// Leaves the first game's first line as the next. A file without any text has no games, and that is no fault.
fn pass_preamble(lines: &mut Lines) -> Result<(), Unreadable> {
    let mut passed = 0;
    while passed <= LONGEST_PREAMBLE
        && let Some(line) = lines.next().transpose()?
    {
        if leading_tag(&line.text).is_some() || has_first_move(&line.text) {
            lines.put_back(Ok(line));
            return Ok(());
        }
        if fen::has_board(&line.text) {
            return Err(Unreadable::NoGames);
        }
        passed += u64::from(!line.text.trim().is_empty());
    }
    match passed {
        _ if lines.has_had_nul => Err(Unreadable::Binary),
        0 => Ok(()),
        _ => Err(Unreadable::NoGames),
    }
}

/// Whether a game without tags could start with this line.
fn has_first_move(line: &str) -> bool {
    let moves = line.trim_start().strip_prefix("1.");
    moves
        .and_then(|moves| moves.split_whitespace().next())
        .is_some_and(|first| read_move(&Chess::default(), first).is_ok())
}

/// If a file does not end its last line, the first tag of one that is joined to it stands right after the result.
fn start_of_joined_file(line: &str) -> Option<usize> {
    if line.starts_with('[') || !line.trim_end().ends_with("\"]") {
        return None;
    }
    line.rfind("[Event ").filter(|&at| ends_in_result(&line[..at]))
}

/// Whether a line is one tag that may be repeated, at a glance. Most lines are, and need not be read here.
fn is_common_tag(line: &str) -> bool {
    matches!(line.as_bytes(), [b'[', b'A'..=b'D' | b'G'..=b'Z', inside @ .., b']'] if memchr::memchr(b']', inside).is_none())
}

fn ends_in_result(text: &str) -> bool {
    let text = text.trim_end();
    text.ends_with('*') || before_result(text).is_some()
}

#[derive(Default)]
struct Growing {
    text: String,
    single_tags: Vec<String>,
    has_moves: bool,
    is_too_large: bool,
}

impl Growing {
    fn add(&mut self, line: &NumberedLine) {
        let mut rest = if is_common_tag(&line.text) { "" } else { &line.text };
        while !self.has_moves
            && let Some((name, _, after)) = leading_tag(rest)
        {
            if is_single(name) && !self.has_tag(name) {
                self.single_tags.push(name.to_owned());
            }
            rest = after;
        }
        self.has_moves |= starts_moves(rest);
        self.is_too_large |= self.text.len() + line.text.len() > LARGEST_RECORD;
        if !self.is_too_large {
            self.text += &line.text;
        }
        // Even a game whose first line is too long is a game, and so has some text.
        if !self.is_too_large || self.text.is_empty() {
            self.text.push('\n');
        }
    }

    fn has_tag(&self, name: &str) -> bool {
        self.single_tags.iter().any(|own| own.eq_ignore_ascii_case(name))
    }

    fn ends_before(&self, line: &str) -> bool {
        if !self.has_moves {
            return !is_common_tag(line) && leading_tag(line).is_some_and(|(name, ..)| self.has_tag(name));
        }
        leading_tag(line).is_some()
            || has_first_move(line)
                && !self.is_too_large
                && (ends_in_result(&self.text) && !is_in_comment(&self.text) || self.is_tagless_paragraph())
    }

    /// Games that people paste have neither tags nor a result, but an empty line parts them.
    fn is_tagless_paragraph(&self) -> bool {
        self.text.ends_with("\n\n") && has_first_move(&self.text)
    }
}
