//! Answers a question: the exact search distance by distance, and the hunts beside it.

use std::time::Instant;

use plymill_chess::{Mover, after};

use super::hunt_schedule::HuntTarget;
use super::knowledge::{Bounds, Knowledge, Solution};
use super::problem::{Goal, Problem};
use super::question::{Answer, Part, Question};
use crate::board::Board;
use crate::hunt::{Hunt, METHODS, Subproblem, Verdict};
use crate::table::Entry;
use crate::{Budget, Control, Searcher, Stopped};

/// Nodes in the first round of turns between the exact search and the hunts. Later rounds grow with the slice.
const FIRST_ROUND: u64 = 30_000;

impl Searcher {
    /// Searches until the question is settled, its slice is spent or `control` cancels it.
    pub fn answer(&mut self, question: &Question, control: &Control) -> Answer {
        let start = Instant::now();
        let Question { problem, part, slice, .. } = question;
        let mut budget = Budget::new(control, slice.nodes, start.checked_add(slice.time));
        let mut known = question.known.clone();
        self.share_from = question.share_from;
        self.take_facts(&question.facts, question.share_from.unwrap_or(1));
        let outcome = match *part {
            Part::Whole if question.hunts => self.solve_and_hunt(problem, &mut known, &mut budget),
            Part::Whole => self.solve_exactly(problem, &mut known, &mut budget),
            Part::RootMove(index) => self.settle_move(problem, &mut known, index, &mut budget),
            Part::Hunt(method) => self.hunt_by(method, problem, &mut known, &mut budget),
            Part::Line => self.find_line(problem, &mut known, &mut budget),
        };
        budget.report();
        let split_points = match (*part, outcome) {
            (Part::RootMove(index), Err(Stopped)) => self.split_points(problem, &known, index),
            _ => Vec::new(),
        };
        self.share_from = None;
        Answer {
            known,
            split_points,
            facts: std::mem::take(&mut self.facts),
            unfinished: outcome.is_err(),
            nodes: budget.nodes(),
            time: start.elapsed(),
        }
    }

    /// Solves a problem by the exact search, on this thread and without any limit. Also gives the nodes that it took.
    pub fn solve(&mut self, problem: &Problem) -> (Solution, u64) {
        let control = Control::default();
        let mut budget = Budget::new(&control, None, None);
        let mut known = Knowledge::new(problem);
        self.solve_exactly(problem, &mut known, &mut budget).expect("nothing limits this budget");
        (known.solution(problem), budget.nodes())
    }

    fn solve_exactly(
        &mut self,
        problem: &Problem,
        known: &mut Knowledge,
        budget: &mut Budget,
    ) -> Result<(), Stopped> {
        settle_mates_in_one(problem, known, budget)?;
        while let Some(index) = known.next_open_move(problem) {
            self.settle_next_distance(problem, known, index, budget)?;
        }
        self.find_line(problem, known, budget)
    }

    fn solve_and_hunt(
        &mut self,
        problem: &Problem,
        known: &mut Knowledge,
        budget: &mut Budget,
    ) -> Result<(), Stopped> {
        settle_mates_in_one(problem, known, budget)?;
        while let Some(index) = known.next_open_move(problem) {
            let Some(target) = HuntTarget::new(problem, known) else {
                self.settle_next_distance(problem, known, index, budget)?;
                continue;
            };
            let round = FIRST_ROUND.max(budget.nodes() / 8) as f64;
            let subproblem = subproblem(problem, target);
            let nodes = (round * (1.0 - target.exact_share)) as u64;
            let verdict =
                Hunt::new(self, &subproblem, None).run_all_methods(self, &subproblem, nodes, budget)?;
            if let Some(verdict) = verdict {
                self.learn(problem, known, target, verdict, budget)?;
                continue;
            }
            budget.portion((round * target.exact_share) as u64, |budget| {
                while let Some(index) =
                    known.next_open_move(problem).filter(|_| HuntTarget::new(problem, known) == Some(target))
                {
                    self.settle_next_distance(problem, known, index, budget)?;
                }
                Ok(())
            })?;
        }
        self.find_line(problem, known, budget)
    }

    /// It ends without news if the method runs out of moves to try.
    fn hunt_by(
        &mut self,
        method: usize,
        problem: &Problem,
        known: &mut Knowledge,
        budget: &mut Budget,
    ) -> Result<(), Stopped> {
        let Some(target) = HuntTarget::new(problem, known).filter(|_| method < METHODS.len()) else {
            return Ok(());
        };
        let subproblem = subproblem(problem, target);
        let verdict =
            Hunt::new(self, &subproblem, Some(method)).run_method(self, &subproblem, method, budget)?;
        verdict.map_or(Ok(()), |verdict| self.learn(problem, known, target, verdict, budget))
    }

    fn learn(
        &mut self,
        problem: &Problem,
        known: &mut Knowledge,
        target: HuntTarget,
        verdict: Verdict,
        budget: &mut Budget,
    ) -> Result<(), Stopped> {
        let (bounds, only) = match verdict {
            Verdict::Proved { moves, key } => (Bounds { disproved: 0, proved: Some(moves) }, key),
            Verdict::Disproved { defence } => (Bounds { disproved: target.within, proved: None }, defence),
        };
        let only = only.map(|m| Board::new(problem.position()).export(m));
        for (index, &played) in problem.root_moves().iter().enumerate() {
            if only.is_none_or(|only| only == played) {
                known.learn(problem, index, bounds);
            }
        }
        // Here the proof is still in the table. Another worker would have to find it again.
        if bounds.proved.is_some() && !known.is_shortest(problem) {
            self.find_line(problem, known, budget)?;
        }
        Ok(())
    }

    fn settle_move(
        &mut self,
        problem: &Problem,
        known: &mut Knowledge,
        index: usize,
        budget: &mut Budget,
    ) -> Result<(), Stopped> {
        // Otherwise a mate found by another move may make deeper searches needless.
        let needed_in_full = problem.goal() == Goal::Keys && problem.within().is_some();
        while known.open_moves(problem).any(|open| open == index) {
            self.settle_next_distance(problem, known, index, budget)?;
            if !needed_in_full {
                break;
            }
        }
        Ok(())
    }

    fn settle_next_distance(
        &mut self,
        problem: &Problem,
        known: &mut Knowledge,
        index: usize,
        budget: &mut Budget,
    ) -> Result<(), Stopped> {
        let distance = known.moves[index].disproved + 1;
        let position = after(problem.position(), problem.root_moves()[index]);
        let depth = problem.depth_after_root(distance);
        let mates = match problem.mover() {
            Mover::Attacks => self.gets_mated(&position, depth, budget)?,
            Mover::GetsMated => self.mating_move(&position, depth, budget)?.is_some(),
        };
        let bounds = match self.ending(&Board::new(&position), problem.mover().other(), depth) {
            Some(exact) => root_move_bounds(problem, exact),
            None => Bounds { disproved: distance - u8::from(mates), proved: mates.then_some(distance) },
        };
        known.learn(problem, index, bounds);
        Ok(())
    }
}

/// Settles the first distance of a new problem for all attacks at once, since most puzzles of a large file are easy.
fn settle_mates_in_one(problem: &Problem, known: &mut Knowledge, budget: &mut Budget) -> Result<(), Stopped> {
    if problem.mover() == Mover::GetsMated || known.moves.iter().any(|&bounds| bounds != Bounds::default()) {
        return Ok(());
    }
    budget.spend_many(known.moves.len() as u64)?;
    known.moves.fill(Bounds { disproved: 1, proved: None });
    let board = Board::new(problem.position());
    for mate in board.legal_moves().moves().filter(|&m| board.peek(m).is_checkmate()).map(|m| board.export(m))
    {
        let index = problem.root_moves().iter().position(|&played| played == mate);
        known.moves[index.expect("a mate checks, so no attacker is kept from it")] =
            Bounds { disproved: 0, proved: Some(1) };
    }
    Ok(())
}

fn subproblem(problem: &Problem, target: HuntTarget) -> Subproblem {
    Subproblem { board: Board::new(problem.position()), mover: problem.mover(), moves: target.within }
}

/// From the exact bounds of the position after the move.
fn root_move_bounds(problem: &Problem, exact: Entry) -> Bounds {
    let moves = exact.proved.saturating_add(u8::from(problem.mover() == Mover::Attacks));
    Bounds { disproved: moves - 1, proved: Some(moves) }.within(problem.horizon())
}
