//! Reads moves with their numbers, comments and variations, through pgn-reader.

mod prepare;
pub(super) mod tokens;

use std::ops::ControlFlow;

use pgn_reader::{Nag, RawComment, SanPlus, Skip, Visitor};
use plymill_chess::{MAX_DISTANCE, Mover};

use prepare::{AS_WRITTEN, prepare};
pub(super) use tokens::is_like_move;

const DEEPEST_NESTING: usize = 100;
/// Over all the lines of a solution, each written out from its start.
const MOST_MOVES: usize = 6000;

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
pub(crate) struct Movetext {
    /// The main line, and each variation. The attacker's alternatives are among them.
    pub lines: Vec<Variation>,
    pub comments: Vec<Comment>,
    is_cut: bool,
}

#[derive(Default)]
pub(crate) struct Variation {
    /// From the start of the game, each as it is written.
    pub moves: Vec<String>,
    /// The plies at which it and its parents leave the main line.
    forks: Vec<usize>,
    /// The plies that are marked as mistakes.
    mistakes: Vec<usize>,
}

pub(crate) struct Comment {
    pub line: usize,
    /// How many of that line's moves stand before it.
    pub plies: usize,
    pub text: String,
}

impl Movetext {
    pub(super) fn read(text: &str) -> Result<Self, MovetextError> {
        let prepared = prepare(text);
        let outcome = pgn_reader::Reader::new(prepared.as_bytes()).read_game(&mut Collector);
        outcome.map_err(|_| MovetextError::OpenComment)?.unwrap_or_else(|| Ok(Self::default()))
    }

    /// The comments before the first move.
    pub(super) fn introduction(&self) -> impl Iterator<Item = &str> {
        let first = self.comments.iter().take_while(|comment| (comment.line, comment.plies) == (0, 0));
        first.map(|comment| comment.text.as_str())
    }

    pub(super) fn omission(&self) -> Option<String> {
        self.is_cut
            .then(|| format!("the solution was checked only as far as {MOST_MOVES} moves of its lines"))
    }
}

impl Variation {
    /// Its moves from the puzzle's first on, as far as they belong to the solution. Another move of the
    /// attacker's, or one with a question mark, shows what does not work.
    pub(super) fn into_defence(mut self, mover: Mover, first_ply: usize) -> Option<Vec<String>> {
        let is_attack = |&ply: &usize| {
            ply >= first_ply && (ply - first_ply).is_multiple_of(2) == (mover == Mover::Attacks)
        };
        self.moves.truncate(self.mistakes.into_iter().find(is_attack).unwrap_or(usize::MAX));
        let is_defence = self.forks.iter().all(|fork| *fork >= first_ply && !is_attack(fork));
        (is_defence && *self.forks.last()? < self.moves.len()).then(|| self.moves.split_off(first_ply))
    }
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

    fn remark(&mut self, text: String) {
        let line = self.open.iter().rev().flatten().next().copied().unwrap_or(0);
        self.movetext.comments.push(Comment { line, plies: self.movetext.lines[line].moves.len(), text });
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
            None => so_far.remark(text.into_owned()),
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
