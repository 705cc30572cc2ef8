//! A record as its format gives it, and the rules that then settle its side, its claim and its solution.

use std::cell::LazyCell;
use std::fmt::Display;
use std::num::NonZeroU32;

use plymill_chess::{MateIn, Mover, excerpt, uci_text};
use shakmaty::{Color, Position};

use super::claims::{Claims, Stated};
use super::movetext::{Movetext, Variation};
use super::{ReadOptions, board_alone};
use crate::move_notation::is_null_move;
use crate::{Puzzle, Rejection, StoredLine};

#[derive(Default)]
pub(super) struct Draft {
    pub puzzle: Puzzle,
    pub claims: Claims,
    /// They count only where the solution's length says nothing.
    pub weak_claims: Claims,
    /// In a format whose solutions often start with the opponent's move: the format's name.
    pub may_start_early: Option<&'static str>,
    variations: Vec<Variation>,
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
            puzzle.ignored.push("twins were not solved, only the diagram".to_owned());
        }
        puzzle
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

    /// In order of trust: a claim in so many words, a title's `#2`, the solution's length, and a weak claim.
    fn settle_claim(&mut self, options: &ReadOptions) {
        let puzzle = &self.puzzle;
        let ending = LazyCell::new(|| ending(puzzle));
        let resolved = |claims: &Claims| match (&claims.stated, &claims.win, claims.number) {
            (Some(Stated::Mate { claim, by }), ..) => {
                Some(Ok(claim.map(|claim| for_side(claim, *by, puzzle))))
            }
            (Some(Stated::Other(genre)), ..) => Some(Err(genre.clone())),
            (None, Some(win), _) if ending.is_none() => Some(Err(win.clone())),
            (None, _, number) => {
                let fits = |number: &MateIn| ending.is_none_or(|ending| ending.mate.moves == number.moves);
                number
                    .filter(|number| number.distance().is_some() && fits(number))
                    .map(|number| Ok(Some(number)))
            }
        };
        let mut is_inferred = false;
        let claim = resolved(&self.claims).unwrap_or_else(|| {
            let weak = resolved(&self.weak_claims).unwrap_or(Ok(None));
            let Some(Ending { mate, .. }) = ending.filter(|ending| !ending.has_null_move) else {
                return weak;
            };
            is_inferred = weak != Ok(Some(mate));
            Ok(Some(mate))
        });
        let mut claim = match claim {
            Ok(claim) => claim,
            Err(genre) => {
                return self.puzzle.skip(format!("the stipulation is {}, not a directmate", excerpt(&genre)));
            }
        };
        let is_stated_against_mover =
            !is_inferred && claim.is_some_and(|claim| claim.mover == Mover::GetsMated);
        let is_even = puzzle.solution.first().is_some_and(|main| main.len().is_multiple_of(2));
        let doubt = self.may_start_early.filter(|_| {
            is_even
                && !is_stated_against_mover
                && ending.is_some_and(|end| end.is_played && end.mate.mover == Mover::GetsMated)
        });
        if let Some(format) = doubt {
            let is_told = options.mate.is_some_and(|mate| mate.mover == Mover::GetsMated);
            if options.format.is_some() || options.opponent_first || is_told {
                claim = claim.map(|claim| MateIn { mover: Mover::GetsMated, ..claim });
            } else {
                let or_lichess = if format == "pgn" { "" } else { " or --input-format lichess" };
                self.puzzle.fault(format!(
                    "the side to move gets mated; if the first move is the opponent's, use --opponent-first{or_lichess}, \
                     and otherwise --input-format {format}"
                ));
            }
        }
        self.puzzle.claimed = claim;
        self.puzzle.claim_inferred = is_inferred;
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
    let is_played = line.position_before(line.moves.len()).is_checkmate();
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
