//! Guesses which move decides a node. The order changes the cost of an answer, never the answer.

use super::Rules;
use crate::board::{Board, Checks, Move};
use crate::search::{Ranked, hinted};
use crate::table::Hint;

/// What the search has learnt about which moves work.
pub(crate) struct Experience {
    attack_killers: [Option<Move>; 256],
    defence_killers: [Option<Move>; 256],
    pub(super) last_defence: Option<Move>,
    history: [[[i16; 64]; 6]; 2],
}

impl Experience {
    pub(crate) fn new() -> Experience {
        Experience {
            attack_killers: [None; _],
            defence_killers: [None; _],
            last_defence: None,
            history: [[[0; _]; _]; _],
        }
    }

    pub(super) fn note_attack(&mut self, left: u8, m: Move) {
        self.attack_killers[usize::from(left)] = Some(m);
    }

    pub(super) fn note_defence(&mut self, board: &Board, left: u8, m: Move, refuted: bool) {
        let average = &mut self.history[usize::from(board.in_check())][m.role as usize - 1][m.to as usize];
        *average += (if refuted { 20 } else { -50 } - *average) / 4;
        if refuted {
            self.defence_killers[usize::from(left)] = Some(m);
        }
    }

    pub(super) fn rank_attacks(&self, board: &Board, left: u8, hint: Hint, out: &mut Vec<Ranked>) {
        let checks = Checks::new(board);
        for m in board.legal_moves().moves() {
            let mut score = hinted(hint, m, 40)
                + 30 * i32::from(Some(m) == self.attack_killers[usize::from(left)])
                + 20 * i32::from(checks.targets(m.becomes, m.from).contains(m.to));
            if left > 3 {
                score -= board.play(m).count_moves() as i32;
            }
            out.push(Ranked { score, m });
        }
    }

    pub(super) fn rank_defences(
        &self,
        board: &Board,
        rules: Rules,
        left: u8,
        hint: Hint,
        out: &mut Vec<Ranked>,
    ) {
        let checks = Checks::new(board);
        let history = &self.history[usize::from(board.in_check())];
        let killer = self.defence_killers[usize::from(left)];
        for m in board.legal_moves().moves() {
            let taken = board.worth_taken(m);
            let check = i32::from(checks.targets(m.becomes, m.from).contains(m.to));
            let mut score = i32::from(history[m.role as usize - 1][m.to as usize])
                + 50 * i32::from(Some(m) == killer)
                + hinted(hint, m, 20);
            if left > 2 || matches!(rules, Rules::Reflex(_)) {
                let next = board.play(m);
                if let Some(wins) = rules.before_attack(&next, left) {
                    out.push(Ranked { score: if wins { -10000 } else { 1 << 21 }, m });
                    continue;
                }
                score += 20 * taken + 80 * check - 10 * next.count_moves() as i32;
                if !next.in_check() {
                    let again = next.pass();
                    score += 60 * again.legal_moves_onto(&Checks::new(&again).direct).size().min(2) as i32;
                }
            } else {
                score += 35 * taken + 450 * check;
            }
            out.push(Ranked { score, m });
        }
    }
}
