//! Guesses which move decides a node. The order changes the cost of an answer, never the answer.
//!
//! Most nodes are disproofs, in which every attack is searched and nearly any defence refutes. So the
//! best defence is the one that leaves the least to search. Far from the leaves a fitted network guesses which.

mod trials;

use plymill_chess::worth;
use shakmaty::{Bitboard, Role, attacks};

pub use trials::DefenceSampler;

use crate::board::cpu::accelerated;
use crate::board::{Board, Checks, Move, Targets};
use crate::model::{DEFENCE_RANK, RANKED_DEFENCE_TRAITS, defence};
use crate::table::Hint;

/// Puts the move at which a search was stopped before all others, so that its work is not stranded.
const RESUME: i32 = 1 << 20;

/// A move and its score; the highest is tried first.
#[derive(Clone, Copy)]
pub(crate) struct Ranked {
    pub(crate) score: i32,
    pub(crate) m: Move,
}

/// Brings the best move to the front and returns it.
pub(super) fn pick(rest: &mut [Ranked]) -> Move {
    let mut best = 0;
    let mut best_score = i32::MIN;
    for (index, ranked) in rest.iter().enumerate() {
        if ranked.score > best_score {
            best = index;
            best_score = ranked.score;
        }
    }
    rest.swap(0, best);
    rest[0].m
}

/// What the search has learnt about which moves work.
#[derive(Clone)]
pub(crate) struct MoveOrdering {
    /// The attacks that last mated, by moves left.
    attack_killers: [Option<Move>; 256],
    /// The defences that last refuted, by moves left.
    pub(super) defence_killers: [Option<Move>; 256],
    /// The reply that last let the sieve drop many moves.
    pub(super) sieve_killer: Option<Move>,
    /// A running average of how defences have fared, by check or not, role and target.
    history: [[[i16; 64]; 6]; 2],
}

impl MoveOrdering {
    pub(crate) fn new() -> MoveOrdering {
        MoveOrdering {
            attack_killers: [None; _],
            defence_killers: [None; _],
            sieve_killer: None,
            history: [[[0; _]; _]; _],
        }
    }

    pub(crate) fn note_attack(&mut self, moves: u8, m: Move) {
        self.attack_killers[usize::from(moves)] = Some(m);
    }

    pub(crate) fn note_defence(&mut self, board: &Board, moves: u8, m: Move, refuted: bool) {
        let average = &mut self.history[usize::from(board.in_check())][m.role as usize - 1][m.to as usize];
        *average += (if refuted { 20 } else { -50 } - *average) / 4;
        if refuted {
            self.defence_killers[usize::from(moves)] = Some(m);
        }
    }

    pub(crate) fn history_of(&self, board: &Board, defence: Move) -> i32 {
        self.history[usize::from(board.in_check())][defence.role as usize - 1][defence.to as usize].into()
    }

    pub(crate) fn rank_attacks(&self, board: &Board, moves: u8, hint: Hint, out: &mut Vec<Ranked>) {
        let checks = Checks::new(board);
        for m in board.legal_moves().moves() {
            let mut score = hinted(hint, m, 40)
                + 30 * i32::from(Some(m) == self.attack_killers[usize::from(moves)])
                + 20 * i32::from(checks.targets(m.becomes, m.from).contains(m.to));
            if moves > 3 {
                score -= board.play(m).count_moves() as i32;
            }
            out.push(Ranked { score, m });
        }
    }

    /// The defences to rank before the rest are even generated: checks, captures, promotions,
    /// king moves and the killer. Far from the leaves, where ranking costs little, that is all of them.
    pub(super) fn likely_defences(&self, board: &Board, moves: u8) -> Targets {
        if moves > 3 || board.in_check() {
            return Targets::ALL;
        }
        let mut likely = Checks::new(board).direct | Targets::every_role(board.them());
        likely[Role::King] = Bitboard::FULL;
        likely[Role::Pawn] |= Bitboard::BACKRANKS;
        if let Some(killer) = self.defence_killers[usize::from(moves)] {
            likely[killer.role].add(killer.to);
        }
        likely
    }

    pub(super) fn rank_defences(
        &self,
        board: &Board,
        moves: u8,
        hint: Hint,
        wanted: &Targets,
        out: &mut Vec<Ranked>,
    ) {
        let sets = board.legal_moves_onto(wanted);
        if moves > 2 {
            return accelerated!({
                for m in sets.moves() {
                    let score = DEFENCE_RANK.output(&self.rows_of(board, moves, m)) + hinted(hint, m, 50);
                    out.push(Ranked { score, m });
                }
            });
        }
        // Playing each defence would cost as much as searching it.
        let checks = Checks::new(board);
        let danger = board.danger();
        let killer = self.defence_killers[usize::from(moves)];
        for m in sets.moves() {
            let mut score = self.history_of(board, m)
                + 20 * (worth(m.becomes) - worth(m.role))
                + 50 * i32::from(Some(m) == killer)
                + hinted(hint, m, 20)
                + 35 * board.worth_taken(m)
                + 450 * i32::from(checks.targets(m.becomes, m.from).contains(m.to))
                - 30 * i32::from(danger.contains(m.to));
            if m.role == Role::King {
                score += 20 + 10 * (attacks::king_attacks(m.to) & !danger & !board.us()).count() as i32;
            }
            out.push(Ranked { score, m });
        }
    }

    #[inline(always)]
    fn rows_of(&self, board: &Board, moves: u8, m: Move) -> [usize; RANKED_DEFENCE_TRAITS.len()] {
        let is_killer = Some(m) == self.defence_killers[usize::from(moves)];
        defence::ranked(board, m, is_killer, self.history_of(board, m))
    }
}

pub(crate) fn hinted(hint: Hint, m: Move, bonus: i32) -> i32 {
    match (hint.names(m.from, m.to), hint.is_unfinished()) {
        (false, _) => 0,
        (true, false) => bonus,
        (true, true) => RESUME,
    }
}
