//! Checks solutions and play on plain shakmaty, as far as that can be done without the question.

use plymill_chess::{ForcedPlay, Stipulation, Turn, UnopposedPlay, after, pass};
use plymill_mate::{Fork, Listing};
use plymill_tree::{Attack, Defence, ForcedPhases};
use shakmaty::uci::UciMove;
use shakmaty::{CastlingMode, Chess, Move};

use crate::forks;
use crate::unit::{Answer, Diagram, Line, Outcome, Phase};
use crate::wire::{Faulty, require};

pub(crate) const ILLEGAL: Faulty = Faulty("a move is not legal");
pub(crate) const NO_LINES: Faulty = Faulty("the problem has no such lines");

pub(crate) fn answer(Answer { diagram, outcomes, .. }: &Answer) -> Result<(), Faulty> {
    outcomes.iter().try_for_each(|outcome| match outcome {
        Outcome::Lines(phase, found) => listing(diagram, *phase, found),
        Outcome::Phases(_, Some(found)) => phases(diagram, found),
        Outcome::Moves(_) | Outcome::Phases(_, None) => Ok(()),
    })
}

pub(crate) fn listing(diagram: &Diagram, phase: Phase, listing: &Listing) -> Result<(), Faulty> {
    if *listing == Listing::default() {
        return Ok(());
    }
    let (start, play) = diagram.lines_of(phase).ok_or(NO_LINES)?;
    let solves =
        |line: &Line| play.replay_solution(&start, line).is_some_and(|steps| is_written(&steps, line));
    require(listing.solutions.iter().all(solves), "a line is no solution")?;
    require(
        listing.rest.iter().all(|fork| is_playable(fork, &start, play)),
        "a line that is left is not legal",
    )?;
    require(!forks::overlap(listing, diagram.king()), "a line is given twice")
}

/// Castling has a second spelling, by which a line could be given twice.
fn is_written(steps: &[(Chess, Move)], line: &[UciMove]) -> bool {
    steps.iter().zip(line).all(|((_, played), uci)| played.to_uci(CastlingMode::Standard) == *uci)
}

fn is_playable(Fork { plies, line, next, .. }: &Fork, start: &Chess, play: UnopposedPlay) -> bool {
    let play = play.lengths().find(|play| play.plies == *plies && line.len() < usize::from(*plies));
    play.and_then(|play| play.replay(start, line)).is_some_and(|(steps, end)| {
        is_written(&steps, line) && !next.is_empty() && next.iter().all(|&uci| played(&end, uci).is_ok())
    })
}

/// The position after a legal move.
pub(crate) fn played(position: &Chess, uci: UciMove) -> Result<Chess, Faulty> {
    let legal = uci.to_move(position).ok().filter(|legal| legal.to_uci(CastlingMode::Standard) == uci);
    Ok(after(position, legal.ok_or(ILLEGAL)?))
}

pub(crate) fn position_after(start: &Chess, line: &[UciMove]) -> Result<Chess, Faulty> {
    line.iter().try_fold(start.clone(), |position, &uci| played(&position, uci))
}

pub(crate) fn forced_play(diagram: &Diagram) -> Result<ForcedPlay, Faulty> {
    match diagram.stipulation {
        Stipulation::Forced(play) => Ok(play),
        Stipulation::Unopposed(_) => Err(Faulty("the problem is not one of forced play")),
    }
}

/// Refuses a move that is said to win if the rules end the play after it with a loss.
pub(crate) fn win(position: &Chess, uci: UciMove, play: ForcedPlay, next: Turn) -> Result<(), Faulty> {
    require(
        play.outcome(&played(position, uci)?, next) != Some(false),
        "a move that is said to win ends the play without a win",
    )
}

pub(crate) fn phases(
    diagram: &Diagram,
    ForcedPhases { set_play, attacks: first, .. }: &ForcedPhases,
) -> Result<(), Faulty> {
    let moves = forced_play(diagram)?.moves;
    if !set_play.is_empty() {
        defences(&pass(&diagram.position).ok_or(ILLEGAL)?, set_play, moves)?;
    }
    attacks(&diagram.position, first, moves)
}

fn attacks(position: &Chess, listed: &[Attack], left: u8) -> Result<(), Faulty> {
    listed.iter().try_for_each(|attack| {
        let left = left.checked_sub(1).ok_or(Faulty("a variation is longer than the stipulation"))?;
        let next = played(position, attack.uci)?;
        if !attack.threats.is_empty() {
            attacks(&pass(&next).ok_or(ILLEGAL)?, &attack.threats, left)?;
        }
        attack.refutations.iter().try_for_each(|&uci| played(&next, uci).map(drop))?;
        defences(&next, &attack.variations, left)
    })
}

fn defences(position: &Chess, listed: &[Defence], left: u8) -> Result<(), Faulty> {
    listed
        .iter()
        .try_for_each(|defence| attacks(&played(position, defence.uci)?, &defence.continuations, left))
}
