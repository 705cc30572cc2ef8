//! One slice of work on a problem, and the search that answers it.

use std::cmp::Reverse;
use std::time::{Duration, Instant};

use super::knowledge::{Knowledge, Solution};
use super::problem::{Goal, Mover, Problem, after};
use crate::{Budget, Control, Searcher, Stopped};

/// The share of a problem that a question is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    /// Every open root move, and then the main line.
    Whole,
    /// One root move, counted in UCI text order from 0.
    RootMove(usize),
    /// The main line alone.
    Line,
}

/// How much one question may cost.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Slice {
    pub time: Duration,
    pub nodes: Option<u64>,
}

#[derive(Clone, Debug)]
pub struct Question {
    pub problem: Problem,
    pub known: Knowledge,
    pub part: Part,
    pub slice: Slice,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Answer {
    /// What the question knew, and what the search added.
    pub known: Knowledge,
    /// The slice ran out first.
    pub unfinished: bool,
    pub nodes: u64,
    pub time: Duration,
}

impl Answer {
    /// What two answers to one question both vouch for, or `None` if they contradict each other.
    pub fn common(&self, other: &Self, problem: &Problem) -> Option<Self> {
        let known = self.known.common(&other.known, problem)?;
        Some(Self {
            unfinished: self.unfinished || other.unfinished || known.lacks_line(problem),
            known,
            nodes: self.nodes.max(other.nodes),
            time: self.time.max(other.time),
        })
    }
}

impl Searcher {
    /// Searches until the question is settled, its slice is spent or `control` cancels it.
    pub fn answer(&mut self, question: &Question, control: &Control) -> Answer {
        let start = Instant::now();
        let mut budget = Budget::new(control, question.slice.nodes, start.checked_add(question.slice.time));
        let mut known = question.known.clone();
        let outcome = self.advance(&question.problem, &mut known, question.part, &mut budget);
        Answer { known, unfinished: outcome.is_err(), nodes: budget.nodes(), time: start.elapsed() }
    }

    /// Solves a problem on this thread, without any limit. Also gives the nodes that it took.
    pub fn solve(&mut self, problem: &Problem) -> (Solution, u64) {
        let control = Control::default();
        let mut budget = Budget::new(&control, None, None);
        let mut known = Knowledge::new(problem);
        self.advance(problem, &mut known, Part::Whole, &mut budget).expect("nothing limits this budget");
        (known.solution(problem), budget.nodes())
    }

    fn advance(
        &mut self,
        problem: &Problem,
        known: &mut Knowledge,
        part: Part,
        budget: &mut Budget,
    ) -> Result<(), Stopped> {
        match part {
            Part::Whole => {
                while let Some(index) = next_open_move(problem, known) {
                    self.settle_next_distance(problem, known, index, budget)?;
                }
                known.line = self.main_line(problem, known, budget)?;
            }
            Part::RootMove(index) => {
                // Otherwise a mate found by another move may make deeper searches needless.
                let needed_in_full = problem.goal() == Goal::Keys && problem.within().is_some();
                while known.open_moves(problem).any(|open| open == index) {
                    self.settle_next_distance(problem, known, index, budget)?;
                    if !needed_in_full {
                        break;
                    }
                }
            }
            Part::Line => known.line = self.main_line(problem, known, budget)?,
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
        let bounds = &mut known.moves[index];
        let distance = bounds.disproved + 1;
        let position = after(problem.position(), problem.root_moves()[index]);
        let reach = problem.reach_after_root(distance);
        let mates = match problem.mover() {
            Mover::Attacks => self.gets_mated(&position, reach, budget)?,
            Mover::GetsMated => self.mating_move(&position, reach, budget)?.is_some(),
        };
        if mates {
            bounds.proved = Some(distance);
        } else {
            bounds.disproved = distance;
        }
        Ok(())
    }
}

/// Attacks deepen together, so that a short mate shows early. One defence that holds settles
/// everything, so the defence that has held longest goes on first.
fn next_open_move(problem: &Problem, known: &Knowledge) -> Option<usize> {
    let open = known.open_moves(problem);
    match problem.mover() {
        Mover::Attacks => open.min_by_key(|&index| known.moves[index].disproved),
        Mover::GetsMated => open.min_by_key(|&index| Reverse(known.moves[index].disproved)),
    }
}
