//! Reads moves with their numbers, comments and variations, through pgn-reader.

use std::ops::ControlFlow;

use pgn_reader::{Nag, RawComment, SanPlus, Skip, Visitor};
use plymill_chess::{MAX_DISTANCE, Mover};

use super::claims::Stated;
use crate::Puzzle;

const DEEPEST_NESTING: usize = 100;
/// Over all the lines of a solution, each written out from its start.
const MOST_MOVES: usize = 6000;
const LONGEST_MOVE: usize = 12;
/// Starts a comment that stands for a move which is not SAN. pgn-reader would drop that move without a word.
const AS_WRITTEN: char = '\u{1}';

#[derive(Debug, thiserror::Error)]
pub(super) enum MovetextError {
    #[error("a comment is not closed")]
    OpenComment,
    #[error("a variation is not closed")]
    OpenVariation,
    #[error("its variations are nested more than {DEEPEST_NESTING} deep")]
    TooDeep,
}

#[derive(Default)]
pub(super) struct Movetext {
    /// What stands before the first move.
    pub introduction: String,
    /// The main line, and each variation. The attacker's alternatives are among them.
    lines: Vec<Variation>,
    is_cut: bool,
}

#[derive(Default)]
struct Variation {
    moves: Vec<String>,
    /// The plies at which it and its parents leave the main line.
    forks: Vec<usize>,
    /// The plies that are marked as mistakes.
    mistakes: Vec<usize>,
}

impl Movetext {
    pub(super) fn read(text: &str) -> Result<Self, MovetextError> {
        let prepared = prepare(text);
        let outcome = pgn_reader::Reader::new(prepared.as_bytes()).read_game(&mut Collector);
        outcome.map_err(|_| MovetextError::OpenComment)?.unwrap_or_else(|| Ok(Self::default()))
    }

    pub(super) fn has_moves(&self) -> bool {
        self.lines.first().is_some_and(|line| !line.moves.is_empty())
    }

    /// Stores the solution, and takes the first claim of `stated`, the solution's length and `fallback`.
    pub(super) fn complete(self, puzzle: &mut Puzzle, stated: Option<Stated>, fallback: Option<Stated>) {
        let mut lines = self.lines.into_iter();
        puzzle.solution =
            Vec::from_iter(lines.next().map(|main| main.moves).filter(|moves| !moves.is_empty()));
        puzzle.take_claim(stated.or_else(|| Stated::by_solution(puzzle)).or(fallback));
        let mover = puzzle.claimed.map_or(Mover::Attacks, |claim| claim.mover);
        // Another move of the attacker's, or one with a question mark, shows what does not work.
        let is_attack = |ply: usize| ply.is_multiple_of(2) == (mover == Mover::Attacks);
        for mut line in lines.filter(|line| !line.forks.iter().any(|&ply| is_attack(ply))) {
            line.moves
                .truncate(line.mistakes.iter().copied().find(|&ply| is_attack(ply)).unwrap_or(usize::MAX));
            if line.forks.last().is_some_and(|&fork| fork < line.moves.len()) {
                puzzle.solution.push(line.moves);
            }
        }
        if self.is_cut {
            puzzle
                .ignored
                .push(format!("the solution was checked only as far as {MOST_MOVES} moves of its lines"));
        }
    }
}

/// Whether a word has a square in it, or is castling.
pub(super) fn is_like_move(word: &str) -> bool {
    let is_square = |pair: &[u8]| matches!(pair, [b'a'..=b'h' | b'A'..=b'H', b'0'..=b'9']);
    let castles = word.starts_with(['O', 'o', '0']) && word.matches(['O', 'o', '0']).count() > 1;
    let is_castling = castles && word.chars().all(|c| "Oo0-–+#!?".contains(c)) && word != "00";
    word.chars().count() <= LONGEST_MOVE && (is_castling || word.as_bytes().windows(2).any(is_square))
}

/// Puts the text on one line, without what pgn-reader would misread.
fn prepare(text: &str) -> String {
    let mut prepared = String::new();
    let mut rest = text;
    while let Some(first) = rest.chars().next() {
        let end = match first {
            '{' => rest.find('}').map_or(rest.len(), |at| at + 1),
            ';' => rest.find('\n').unwrap_or(rest.len()),
            _ if is_delimiter(first) => first.len_utf8(),
            _ => rest.find(is_delimiter).unwrap_or(rest.len()),
        };
        let word;
        (word, rest) = rest.split_at(end);
        match first {
            '{' => prepared += &word.replace(AS_WRITTEN, " "),
            ';' => prepared += &format!("{{{}}}", word[1..].replace(['}', AS_WRITTEN], " ")),
            '(' | ')' | '!' | '?' => prepared.push(first),
            '$' => prepared += " $",
            _ if prepared.ends_with('$') && word.parse::<u8>().is_ok() => prepared += word,
            _ => {
                let results = ["1-0", "0-1", "1/2-1/2", "½-½", "1–0", "0–1"];
                let word = results.iter().find_map(|result| word.strip_suffix(result)).unwrap_or(word);
                // A move's number may lack its dot.
                let word = word.trim_start_matches(['1', '2', '3', '4', '5', '6', '7', '8', '9']);
                prepared += &match word.parse::<SanPlus>() {
                    Ok(san) if san.to_string() == word => format!(" {word}"),
                    _ if is_like_move(word) => format!("{{{AS_WRITTEN}{word}}}"),
                    _ => " ".to_owned(),
                };
            }
        }
    }
    prepared + " "
}

fn is_delimiter(c: char) -> bool {
    c.is_whitespace() || matches!(c, '{' | '}' | ';' | '(' | ')' | '!' | '?' | '$' | '.' | ',' | '…')
}

struct Collector;

#[derive(Default)]
struct Collected {
    movetext: Movetext,
    /// The lines that are open, the main line first. `None` for one past the limit.
    open: Vec<Option<usize>>,
    moves: usize,
}

impl Collected {
    fn line(&mut self) -> Option<&mut Variation> {
        self.movetext.lines.get_mut((*self.open.last()?)?)
    }

    fn play(&mut self, written: String) {
        let has_room = self.moves < MOST_MOVES || self.open.len() == 1;
        self.movetext.is_cut |= !has_room;
        if let Some(line) =
            self.line().filter(|line| has_room && line.moves.len() < 2 * usize::from(MAX_DISTANCE) + 2)
        {
            line.moves.push(written);
            self.moves += 1;
        }
    }
}

type Flow<T = ()> = ControlFlow<Result<Movetext, MovetextError>, T>;

impl Visitor for Collector {
    type Tags = ();
    type Movetext = Collected;
    type Output = Result<Movetext, MovetextError>;

    fn begin_tags(&mut self) -> Flow {
        Flow::Continue(())
    }

    fn begin_movetext(&mut self, (): ()) -> Flow<Collected> {
        let movetext = Movetext { lines: vec![Variation::default()], ..Movetext::default() };
        Flow::Continue(Collected { movetext, open: vec![Some(0)], moves: 0 })
    }

    fn san(&mut self, so_far: &mut Collected, san: SanPlus) -> Flow {
        so_far.play(san.to_string());
        Flow::Continue(())
    }

    fn nag(&mut self, so_far: &mut Collected, nag: Nag) -> Flow {
        if let Some(line) =
            so_far.line().filter(|_| [Nag::MISTAKE, Nag::BLUNDER, Nag::DUBIOUS_MOVE].contains(&nag))
        {
            let ply = line.moves.len().checked_sub(1);
            line.mistakes.extend(ply.filter(|ply| line.mistakes.last() != Some(ply)));
        }
        Flow::Continue(())
    }

    fn comment(&mut self, so_far: &mut Collected, comment: RawComment) -> Flow {
        let text = String::from_utf8_lossy(comment.as_bytes());
        match text.strip_prefix(AS_WRITTEN) {
            Some(written) => so_far.play(written.to_owned()),
            None if so_far.moves == 0 => so_far.movetext.introduction += &format!("{text} "),
            None => {}
        }
        Flow::Continue(())
    }

    fn begin_variation(&mut self, so_far: &mut Collected) -> Flow<Skip> {
        if so_far.open.len() > DEEPEST_NESTING {
            return Flow::Break(Err(MovetextError::TooDeep));
        }
        let has_room = so_far.moves < MOST_MOVES;
        so_far.movetext.is_cut |= !has_room;
        let variation = so_far.line().filter(|_| has_room).and_then(|parent| {
            let fork = parent.moves.len().checked_sub(1)?;
            let mistakes = parent.mistakes.iter().copied().filter(|&ply| ply < fork).collect();
            Some(Variation {
                moves: parent.moves[..fork].to_vec(),
                forks: [&parent.forks[..], &[fork]].concat(),
                mistakes,
            })
        });
        so_far.moves += variation.as_ref().map_or(0, |line| line.moves.len() + 1);
        so_far.open.push(variation.is_some().then_some(so_far.movetext.lines.len()));
        so_far.movetext.lines.extend(variation);
        Flow::Continue(Skip(false))
    }

    fn end_variation(&mut self, so_far: &mut Collected) -> Flow {
        so_far.open.truncate((so_far.open.len() - 1).max(1));
        Flow::Continue(())
    }

    fn end_game(&mut self, so_far: Collected) -> Self::Output {
        if so_far.open.len() > 1 { Err(MovetextError::OpenVariation) } else { Ok(so_far.movetext) }
    }
}
