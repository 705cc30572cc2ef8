//! Holds the attacker's moves in a stored solution to the mate that is claimed.

use plymill_chess::{Mover, after, moves_in_text_order};
use shakmaty::{Chess, Move, Position};

use crate::notes::Oracle;
use crate::{Goal, Problem, Stopped};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Audit {
    /// On the main line, before any failure.
    pub duals: Vec<Dual>,
    /// The first.
    pub failure: Option<Failure>,
}

/// An attack that gives up the mate. Lines and plies count from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Failure {
    pub line: usize,
    pub ply: usize,
    /// The first defence that holds, if the attacker has a move left to be defended against.
    pub refutation: Option<Move>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Dual {
    pub ply: usize,
    /// The other attacks that mate in time, each with its distance from the root.
    pub moves: Vec<(Move, u8)>,
}

impl Oracle<'_> {
    pub(super) fn audit(&mut self, problem: &Problem, lines: &[Vec<Move>]) -> Result<Audit, Stopped> {
        let mut audit = Audit::default();
        let within = problem.horizon();
        for (line, moves) in lines.iter().enumerate() {
            let mut position = problem.position().clone();
            let mut left = within;
            for (ply, &played) in moves.iter().enumerate() {
                let next = after(&position, played);
                if (ply % 2 == 0) == (problem.mover() == Mover::Attacks) && !next.is_checkmate() {
                    left -= 1;
                    if !self.is_won(&next, Mover::GetsMated, left.into())? {
                        audit.failure =
                            Some(Failure { line, ply, refutation: self.refutation(&next, left)? });
                        return Ok(audit);
                    } else if line == 0 && ply > 0 && problem.goal() == Goal::Keys {
                        let mut moves = self.attacks_within(&position, left + 1)?;
                        moves.retain(|&(other, _)| other != played);
                        moves.iter_mut().for_each(|(_, distance)| *distance += within - left - 1);
                        audit.duals.extend((!moves.is_empty()).then_some(Dual { ply, moves }));
                    }
                }
                position = next;
            }
        }
        Ok(audit)
    }

    fn refutation(&mut self, position: &Chess, left: u8) -> Result<Option<Move>, Stopped> {
        for defence in moves_in_text_order(position).into_iter().filter(|_| left > 0) {
            if !self.is_won(&after(position, defence), Mover::Attacks, left.into())? {
                return Ok(Some(defence));
            }
        }
        Ok(None)
    }

    /// Every move that mates within so many, with its distance.
    fn attacks_within(&mut self, position: &Chess, moves: u8) -> Result<Vec<(Move, u8)>, Stopped> {
        let mut attacks = Vec::new();
        for attack in moves_in_text_order(position) {
            let next = after(position, attack);
            for distance in 1..=moves {
                if self.gets_mated(&next, distance - 1)? {
                    attacks.push((attack, distance));
                    break;
                }
            }
        }
        Ok(attacks)
    }
}
