//! Measures what each defence of a position costs to search, so that the network that ranks them can be fitted.

use std::sync::Arc;

use plymill_chess::Mover;
use shakmaty::Chess;

use crate::board::{Board, Move};
use crate::model::Trial;
use crate::table::Hint;
use crate::{Budget, Control, Searcher, Table};

/// A trial is cut short at so many times the cost of the cheapest refutation.
const PATIENCE: u64 = 4;

/// Walks the tree of a search, and tries every defence at some of its nodes.
pub struct DefenceSampler<L> {
    /// Its killers and history are those that a search would have at each node.
    walker: Searcher,
    scratch: Searcher,
    /// Draws a lot that wins once in so many times.
    one_in: L,
    /// For each node, the trials of its defences. One succeeds if it refutes before it is cut short.
    pub samples: Vec<Vec<Trial>>,
}

impl<L: FnMut(u32) -> bool> DefenceSampler<L> {
    pub fn new(one_in: L) -> Self {
        let searcher = || Searcher::new(Arc::new(Table::without_hunts(1 << 20)));
        Self { walker: searcher(), scratch: searcher(), one_in, samples: Vec::new() }
    }

    /// Samples the search for a mate within `moves`, or within five if that is less.
    pub fn sample(&mut self, position: &Chess, moves: u8) {
        self.walk(&Board::new(position), moves.min(5));
    }

    fn walk(&mut self, board: &Board, moves: u8) {
        // With fewer moves left, the network is not asked.
        let Some(left @ 3..) = moves.checked_sub(1) else { return };
        let control = Control::default();
        for attack in board.legal_moves().moves() {
            let next = board.play(attack);
            let defences = self.walker.moves_by_rank(&next, Mover::GetsMated, left.into());
            if (self.one_in)(if left == 3 { 5 } else { 20 }) {
                let trials = self.try_each(&next, &defences, left);
                self.samples.push(trials);
            }
            if let Some(&defence) = defences.first().filter(|_| (self.one_in)(8)) {
                self.walk(&next.play(defence), left);
            }
            if left == 3 || (self.one_in)(4) {
                let budget = &mut Budget::new(&control, None, None);
                self.walker.find_defence(&next, left.into(), Hint::NONE, budget).ok();
            }
        }
    }

    fn try_each(&mut self, board: &Board, defences: &[Move], moves: u8) -> Vec<Trial> {
        let control = Control::default();
        let mut limit = u64::MAX;
        let try_one = |&m: &Move| {
            // A new salt empties the tables at no cost.
            self.scratch.set_salt((self.scratch.salt + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15));
            self.scratch.ordering = self.walker.ordering.clone();
            let mut budget = Budget::new(&control, Some(limit), None);
            let succeeds =
                self.scratch.attack_succeeds(&board.play(m), moves.into(), true, &mut budget) == Ok(false);
            if succeeds {
                limit = limit.min(PATIENCE * budget.nodes() + 20);
            }
            Trial {
                rows: self.walker.ordering.rows_of(board, moves, m).to_vec(),
                nodes: budget.nodes(),
                succeeds,
            }
        };
        defences.iter().map(try_one).collect()
    }
}
