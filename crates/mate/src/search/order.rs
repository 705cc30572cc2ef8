//! Guesses which move decides a node. Order changes the cost of an answer, never the answer.

use shakmaty::Role;

use crate::board::{Board, Checks, Move};

/// A move and its promise; the highest is tried first.
#[derive(Clone, Copy)]
pub(super) struct Ranked {
    score: i32,
    m: Move,
}

/// The moves that last decided a node, by the number of moves left.
pub(super) struct Killers {
    attacks: [Option<Move>; 256],
    defences: [Option<Move>; 256],
}

impl Killers {
    pub(super) fn new() -> Killers {
        Killers { attacks: [None; _], defences: [None; _] }
    }

    pub(super) fn attack(&self, moves: u8) -> Option<Move> {
        self.attacks[usize::from(moves)]
    }

    pub(super) fn defence(&self, moves: u8) -> Option<Move> {
        self.defences[usize::from(moves)]
    }

    pub(super) fn note_attack(&mut self, moves: u8, m: Move) {
        self.attacks[usize::from(moves)] = Some(m);
    }

    pub(super) fn note_defence(&mut self, moves: u8, m: Move) {
        self.defences[usize::from(moves)] = Some(m);
    }
}

/// A move as the table keeps it.
pub(super) fn hint(m: Move) -> u16 {
    m.from as u16 | (m.to as u16) << 6
}

/// Brings the best move to the front and returns it.
pub(super) fn pick(rest: &mut [Ranked]) -> Move {
    let (mut best, mut best_score) = (0, i32::MIN);
    for (index, ranked) in rest.iter().enumerate() {
        if ranked.score > best_score {
            (best, best_score) = (index, ranked.score);
        }
    }
    rest.swap(0, best);
    rest[0].m
}

pub(super) fn rank_attacks(board: &Board, known: u16, killer: Option<Move>, out: &mut Vec<Ranked>) {
    let checks = Checks::new(board);
    for m in board.legal_moves().moves() {
        let score = 4 * i32::from(hint(m) == known)
            + 2 * i32::from(checks.targets(m.becomes, m.from).contains(m.to))
            + 3 * i32::from(Some(m) == killer);
        out.push(Ranked { score, m });
    }
}

pub(super) fn rank_defences(
    board: &Board,
    moves: u8,
    known: u16,
    killer: Option<Move>,
    out: &mut Vec<Ranked>,
) {
    let checks = Checks::new(board);
    let danger = board.danger();
    for m in board.legal_moves().moves() {
        let mut score = 0;
        if moves > 2 {
            score -= 10 * board.play(m).count_moves() as i32;
        } else if checks.targets(m.becomes, m.from).contains(m.to) {
            score += 300;
        }
        if board.them().contains(m.to) {
            score += 20 * value(board.role_at(m.to));
        }
        score -= 10 * i32::from(danger.contains(m.to));
        score += 50 * i32::from(Some(m) == killer)
            + 20 * i32::from(hint(m) == known)
            + 20 * i32::from(m.role == Role::King);
        out.push(Ranked { score, m });
    }
}

fn value(role: Role) -> i32 {
    [1, 3, 3, 5, 9, 0][role as usize - 1]
}
