//! A record as its format gives it, and the rules that then settle its side, its claim and its solution.

use std::cell::OnceCell;
use std::fmt::Display;
use std::num::NonZeroU32;

use plymill_chess::{MateIn, Mover, excerpt, uci_text};
use shakmaty::Color;

use super::claims::{Claims, Stated};
use super::movetext::{Movetext, Variation};
use super::{InputFormat, ReadOptions, board_alone};
use crate::move_notation::is_null_move;
use crate::{Puzzle, Rejection, StoredLine};

#[derive(Default)]
pub(super) struct Draft {
    pub puzzle: Puzzle,
    pub claims: Claims,
    /// They count only where the solution's length says nothing.
    pub weak_claims: Claims,
    /// Its format, if solutions in that often start with the opponent's move.
    pub may_start_early: Option<InputFormat>,
    variations: Vec<Variation>,
}

#[derive(PartialEq)]
enum Task {
    /// With the distance, if one is claimed.
    Mate(Option<MateIn>),
    Other(String),
}

/// The mate in which a main line ends.
#[derive(Clone, Copy)]
struct Ending {
    mate: MateIn,
    /// It is only a threat, which may be faster than the forced mate.
    has_null_move: bool,
    /// Its moves lead to that mate, and do not only say so.
    is_played: bool,
}

impl From<Puzzle> for Draft {
    fn from(puzzle: Puzzle) -> Self {
        Self { puzzle, ..Self::default() }
    }
}

impl Draft {
    pub(super) fn read_moves(&mut self, text: &str) {
        match Movetext::read(text) {
            Ok(movetext) => self.take_moves(movetext),
            Err(cause) => self.puzzle.fault(cause),
        }
    }

    /// Moves outrank those that the draft has.
    pub(super) fn take_moves(&mut self, movetext: Movetext) {
        self.puzzle.ignored.extend(movetext.omission());
        let mut lines = movetext.lines.into_iter();
        if let Some(main) = lines.next().filter(|main| !main.moves.is_empty()) {
            self.puzzle.solution = vec![main.moves];
            self.variations = lines.collect();
        }
    }

    pub(super) fn finish(mut self, options: &ReadOptions) -> Puzzle {
        if options.as_problems {
            return self.into_problem(options);
        }
        let claims = [&self.claims, &self.weak_claims];
        board_alone::complete(&mut self.puzzle, claims, options);
        if options.opponent_first {
            self.take_opponents_move();
        }
        self.settle_claim(options);
        let Self { mut puzzle, claims, variations, .. } = self;
        let mover = puzzle.claimed.map_or(Mover::Attacks, |claim| claim.mover);
        let first_ply = usize::from(options.opponent_first);
        puzzle.solution.extend(variations.into_iter().filter_map(|line| line.into_defence(mover, first_ply)));
        if claims.has_twins {
            puzzle
                .ignored
                .push("twins were not solved, only the diagram; `plymill problem` solves them".to_owned());
        }
        puzzle
    }

    /// Its last tag is its task, if it has any. A board alone stays so, since the task says who begins.
    fn into_problem(mut self, options: &ReadOptions) -> Puzzle {
        if options.opponent_first {
            self.take_opponents_move();
        }
        let named = self.claims.side().or(self.weak_claims.side());
        if let Some(side) = named.filter(|_| !self.puzzle.fen.is_empty() && !self.puzzle.fen.contains(' ')) {
            self.puzzle.fen = format!("{} {}", self.puzzle.fen, side.char());
        }
        let task = match self.task(&|| ending(&self.puzzle)).0 {
            Task::Mate(claim) => claim.map(|claim| format!("#{}", claim.signed())),
            Task::Other(genre) => Some(genre),
        };
        self.puzzle.tags.extend(task.map(|task| ("stipulation".to_owned(), task)));
        self.puzzle
    }

    fn take_opponents_move(&mut self) {
        let puzzle = &mut self.puzzle;
        let Some(written) = puzzle.solution.first().and_then(|main| main.first()).cloned() else {
            return puzzle.fault("--opponent-first needs a solution that starts with the opponent's move");
        };
        let played = main_line(puzzle).and_then(|line| line.moves.first().copied());
        puzzle.solution.retain(|line| line.first() == Some(&written));
        puzzle.solution.iter_mut().for_each(|line| drop(line.remove(0)));
        puzzle.first_move = Some(played.map_or(written, uci_text));
    }

    fn settle_claim(&mut self, options: &ReadOptions) {
        // Most records state their claim, and then need not be played through.
        let known = OnceCell::new();
        let ending = || *known.get_or_init(|| ending(&self.puzzle));
        let (task, is_inferred) = self.task(&ending);
        let claim = match task {
            Task::Mate(claim) => claim,
            Task::Other(genre) => {
                return self.puzzle.skip(format!(
                    "the stipulation is {}, not a directmate; `plymill problem` solves other kinds",
                    excerpt(&genre)
                ));
            }
        };
        let is_against_mover = |mate: MateIn| mate.mover == Mover::GetsMated;
        let is_in_doubt = self.may_start_early.is_some()
            && (is_inferred || !claim.is_some_and(is_against_mover))
            && self.puzzle.solution.first().is_some_and(|main| main.len().is_multiple_of(2))
            && ending().is_some_and(|ending| ending.is_played && is_against_mover(ending.mate));
        self.puzzle.claimed = claim;
        self.puzzle.claim_inferred = is_inferred;
        let Some(format) = self.may_start_early.filter(|_| is_in_doubt) else { return };
        if options.format.is_some() || options.opponent_first || options.mate.is_some_and(is_against_mover) {
            self.puzzle.claimed = claim.map(|claim| MateIn { mover: Mover::GetsMated, ..claim });
        } else {
            let or_lichess = if format == InputFormat::Csv { " or --input-format lichess" } else { "" };
            self.puzzle.fault(format!(
                "the side to move gets mated; if the first move is the opponent's, use --opponent-first{or_lichess}, \
                 and otherwise --input-format {}",
                format.name()
            ));
        }
    }

    /// The claims come first, then the solution's length, and then the weak claims. Also says if it is only that length.
    fn task(&self, ending: &dyn Fn() -> Option<Ending>) -> (Task, bool) {
        if let Some(task) = self.task_in(&self.claims, ending) {
            return (task, false);
        }
        let weak = self.task_in(&self.weak_claims, ending).unwrap_or(Task::Mate(None));
        match ending().filter(|ending| !ending.has_null_move).map(|ending| Task::Mate(Some(ending.mate))) {
            Some(length) if length != weak => (length, true),
            _ => (weak, false),
        }
    }

    fn task_in(&self, claims: &Claims, ending: &dyn Fn() -> Option<Ending>) -> Option<Task> {
        match (&claims.stated, &claims.win) {
            (Some(Stated::Mate { claim, by }), _) => {
                Some(Task::Mate(claim.map(|claim| for_side(claim, *by, &self.puzzle))))
            }
            (Some(Stated::Other(genre)), _) => Some(Task::Other(genre.clone())),
            (None, Some(win)) if ending().is_none() => Some(Task::Other(win.clone())),
            (None, _) => {
                let number = claims.number.filter(|number| number.distance().is_some())?;
                ending()
                    .is_none_or(|ending| ending.mate.moves == number.moves)
                    .then_some(Task::Mate(Some(number)))
            }
        }
    }
}

fn for_side(claim: MateIn, attacker: Option<Color>, puzzle: &Puzzle) -> MateIn {
    let is_black = matches!(puzzle.fen.split_whitespace().nth(1), Some("b" | "B"));
    let turn = Color::from_black(is_black != puzzle.first_move.is_some());
    let mover = attacker.map(|attacker| if attacker == turn { Mover::Attacks } else { Mover::GetsMated });
    MateIn { mover: mover.unwrap_or(claim.mover), ..claim }
}

fn main_line(puzzle: &Puzzle) -> Option<StoredLine> {
    let main = puzzle.solution.get(..1)?;
    StoredLine::replay_all(&puzzle.start().ok()?.0, main).pop()
}

/// The main line ends in mate, or says so although it cannot be played through.
fn ending(puzzle: &Puzzle) -> Option<Ending> {
    let line = main_line(puzzle)?;
    let written = &puzzle.solution[0];
    let is_played = line.ends_in_mate();
    let plies = match is_played {
        true => line.moves.len(),
        false => written.last()?.ends_with('#').then_some(written.len())?,
    };
    let mover = if plies % 2 == 1 { Mover::Attacks } else { Mover::GetsMated };
    let mate = MateIn { mover, moves: NonZeroU32::new(plies.div_ceil(2) as u32)? };
    Some(Ending { mate, is_played, has_null_move: written[..plies].iter().any(|text| is_null_move(text)) })
}

impl Puzzle {
    /// An earlier cause stands.
    pub(super) fn skip(&mut self, cause: String) {
        self.rejection.get_or_insert(Rejection::Skipped(cause));
    }

    pub(super) fn fault(&mut self, cause: impl Display) {
        self.rejection.get_or_insert_with(|| Rejection::Invalid(cause.to_string()));
    }

    /// Rejects it again, if it is one of Plymill's own results that was not solved.
    pub(super) fn restore_rejection(&mut self, status: &str, message: &str) {
        match status {
            "skipped" => self.skip(format!("{message:.150}")),
            "invalid" => self.fault(format_args!("{message:.150}")),
            _ => {}
        }
    }
}
