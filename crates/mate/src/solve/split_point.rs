//! Tells from the table where a stopped search stood, so that it can be split there.

use plymill_chess::Mover;

use super::knowledge::{Bounds, Knowledge};
use super::problem::Problem;
use crate::Searcher;
use crate::board::Board;
use crate::search::Depth;

/// Only a chain of forced moves needs more before there is something to share.
const MOST_POINTS: usize = 6;
/// With fewer moves left, a search is over sooner than a question is sent.
const FEWEST_MOVES: u8 = 3;

/// What is known in a position below some root, which a path of moves reaches.
/// Moves are counted in UCI text order from 0.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SplitPoint {
    pub path: Vec<usize>,
    pub moves: Vec<Bounds>,
    /// The likeliest to decide the position first. If it is empty, text order is taken.
    pub order: Vec<usize>,
}

impl Searcher {
    /// The positions below a root move, down the path at which its search stopped.
    pub(super) fn split_points(&self, problem: &Problem, known: &Knowledge, index: usize) -> Vec<SplitPoint> {
        let mut points = Vec::new();
        let mut path = vec![index];
        let mut next = problem.after_move(index, known.moves[index].disproved + 1);
        while let Some(problem) =
            next.filter(|problem| problem.horizon() >= FEWEST_MOVES && points.len() < MOST_POINTS)
        {
            let board = Board::new(problem.position());
            let mover = problem.mover();
            let depth = Depth { moves: problem.horizon(), quiet: problem.quiet_moves() };
            let mut point = SplitPoint {
                path: path.clone(),
                moves: vec![Bounds::default(); problem.root_moves().len()],
                order: Vec::new(),
            };
            for m in self.moves_by_rank(&board, mover, depth) {
                let Some(index) = problem.root_moves().iter().position(|&played| played == board.export(m))
                else {
                    continue;
                };
                let entry = self.probe(&board.play(m), mover.other(), problem.depth_after_root(depth.moves));
                let spent = u8::from(mover == Mover::Attacks);
                point.order.push(index);
                point.moves[index] = Bounds {
                    disproved: if entry.disproved == 0 { 0 } else { entry.disproved.saturating_add(spent) },
                    proved: entry.proved.checked_add(spent),
                }
                .within(depth.moves);
            }
            let is_open = |&&index: &&usize| {
                point.moves[index].proved.is_none() && point.moves[index].disproved < depth.moves
            };
            next = point.order.iter().find(is_open).and_then(|&index| {
                path.push(index);
                let distance = match mover {
                    Mover::Attacks => depth.moves,
                    Mover::GetsMated => point.moves[index].disproved + 1,
                };
                problem.after_move(index, distance)
            });
            points.push(point);
        }
        points
    }
}
