//! Tells from the table where a stopped search stood, so that it can be split there.

use super::branch::Sketch;
use super::knowledge::{Bounds, Knowledge};
use super::problem::{Mover, Problem};
use crate::Searcher;
use crate::board::Board;
use crate::search::Reach;

/// Only a chain of forced moves needs more before there is something to share.
const MOST_SKETCHES: usize = 6;
/// With fewer moves left, a search is over sooner than a question is sent.
const FEWEST_MOVES: u8 = 3;

impl Searcher {
    /// The positions below a root move, down the path at which its search stopped.
    pub(super) fn sketch(&self, problem: &Problem, known: &Knowledge, index: usize) -> Vec<Sketch> {
        let (mut sketches, mut path) = (Vec::new(), vec![index]);
        let mut next = problem.after_move(index, known.moves[index].disproved + 1);
        while let Some(problem) =
            next.filter(|problem| problem.horizon() >= FEWEST_MOVES && sketches.len() < MOST_SKETCHES)
        {
            let (board, attacks) = (Board::new(problem.position()), problem.mover() == Mover::Attacks);
            let reach = Reach { moves: problem.horizon(), quiet: problem.quiet_moves() };
            let mut sketch = Sketch {
                path: path.clone(),
                moves: vec![Bounds::default(); problem.root_moves().len()],
                order: Vec::new(),
            };
            for m in self.moves_by_rank(&board, attacks, reach) {
                let Some(index) = problem.root_moves().iter().position(|&played| played == board.export(m))
                else {
                    continue;
                };
                let (entry, spent) = (
                    self.recall(&board.play(m), !attacks, problem.reach_after_root(reach.moves)),
                    u8::from(attacks),
                );
                sketch.order.push(index);
                sketch.moves[index] = Bounds {
                    disproved: if entry.disproved == 0 { 0 } else { entry.disproved.saturating_add(spent) },
                    proved: entry.proved.checked_add(spent),
                }
                .within(reach.moves);
            }
            let is_open = |&&index: &&usize| {
                sketch.moves[index].proved.is_none() && sketch.moves[index].disproved < reach.moves
            };
            next = sketch.order.iter().find(is_open).and_then(|&index| {
                path.push(index);
                problem
                    .after_move(index, if attacks { reach.moves } else { sketch.moves[index].disproved + 1 })
            });
            sketches.push(sketch);
        }
        sketches
    }
}
