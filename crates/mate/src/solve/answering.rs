//! Answers a question: the exact search distance by distance, and the hunts beside it.

use std::time::Instant;

use plymill_tree::after;

use super::chase::Chase;
use super::knowledge::{Bounds, Knowledge, Solution};
use super::problem::{Goal, Mover, Problem};
use super::question::{Answer, Part, Question};
use crate::board::Board;
use crate::hunt::{Catch, Hunter, METHODS, Quarry};
use crate::{Budget, Control, Searcher, Stopped};

/// Nodes in the first round of turns between the exact search and the hunts. Later rounds grow with the slice.
const FIRST_ROUND: u64 = 30_000;

impl Searcher {
    /// Searches until the question is settled, its slice is spent or `control` cancels it.
    pub fn answer(&mut self, question: &Question, control: &Control) -> Answer {
        let (start, Question { problem, part, slice, .. }) = (Instant::now(), question);
        let mut budget = Budget::new(control, slice.nodes, start.checked_add(slice.time));
        let mut known = question.known.clone();
        self.share_from = question.share_from.unwrap_or(u64::MAX);
        for fact in &question.facts {
            self.table().store(fact.key, fact.entry(), question.share_from.unwrap_or(1));
        }
        let outcome = match *part {
            Part::Whole if question.hunts => self.solve_and_hunt(problem, &mut known, &mut budget),
            Part::Whole => self.solve_exactly(problem, &mut known, &mut budget),
            Part::RootMove(index) => self.settle_move(problem, &mut known, index, &mut budget),
            Part::Hunt(method) => self.hunt_by(method, problem, &mut known, &mut budget),
            Part::Line => self.find_line(problem, &mut known, &mut budget),
        };
        budget.report();
        let sketches = match (*part, outcome) {
            (Part::RootMove(index), Err(Stopped)) => self.sketch(problem, &known, index),
            _ => Vec::new(),
        };
        self.share_from = u64::MAX;
        Answer {
            known,
            sketches,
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
        while let Some(index) = known.next_open_move(problem) {
            let Some(chase) = Chase::new(problem, known) else {
                self.settle_next_distance(problem, known, index, budget)?;
                continue;
            };
            let round = FIRST_ROUND.max(budget.nodes() / 8) as f64;
            let (quarry, nodes) = (quarry(problem, chase), (round * (1.0 - chase.exact_share)) as u64);
            let catch = Hunter::new(self, &quarry, None).take_turns(self, &quarry, nodes, budget)?;
            if let Some(catch) = catch {
                self.learn(problem, known, chase, catch, budget)?;
                continue;
            }
            budget.portion((round * chase.exact_share) as u64, |budget| {
                while let Some(index) =
                    known.next_open_move(problem).filter(|_| Chase::new(problem, known) == Some(chase))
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
        let Some(chase) = Chase::new(problem, known).filter(|_| method < METHODS.len()) else {
            return Ok(());
        };
        let quarry = quarry(problem, chase);
        let catch = Hunter::new(self, &quarry, Some(method)).pursue(self, &quarry, method, budget)?;
        catch.map_or(Ok(()), |catch| self.learn(problem, known, chase, catch, budget))
    }

    fn learn(
        &mut self,
        problem: &Problem,
        known: &mut Knowledge,
        chase: Chase,
        catch: Catch,
        budget: &mut Budget,
    ) -> Result<(), Stopped> {
        let (bounds, only) = match catch {
            Catch::Mate { moves, key } => (Bounds { disproved: 0, proved: Some(moves) }, key),
            Catch::Escape { defence } => (Bounds { disproved: chase.within, proved: None }, defence),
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
        let reach = problem.reach_after_root(distance);
        let mates = match problem.mover() {
            Mover::Attacks => self.gets_mated(&position, reach, budget)?,
            Mover::GetsMated => self.mating_move(&position, reach, budget)?.is_some(),
        };
        known.learn(
            problem,
            index,
            Bounds { disproved: distance - u8::from(mates), proved: mates.then_some(distance) },
        );
        Ok(())
    }
}

fn quarry(problem: &Problem, chase: Chase) -> Quarry {
    Quarry {
        board: Board::new(problem.position()),
        attacks: problem.mover() == Mover::Attacks,
        moves: chase.within,
    }
}
