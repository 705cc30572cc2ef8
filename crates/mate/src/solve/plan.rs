//! The state machine that takes one problem from its first question to its solution.

use std::time::Duration;

use super::knowledge::{BadAnswer, Knowledge, Solution};
use super::problem::Problem;
use super::question::{Answer, Part, Question, Slice};

/// Short, so that a hard problem does not hold up the easy ones that travel with it.
const FIRST_SLICE: Duration = Duration::from_millis(50);
const LONGEST_SLICE: Duration = Duration::from_secs(1);
/// Sharing out the last of a budget more finely than this would only make more questions.
const SMALLEST_TIME_SHARE: Duration = Duration::from_millis(5);
const SMALLEST_NODE_SHARE: u64 = 1000;

/// When a problem becomes one question per root move.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Split {
    /// When it outlasts a slice while threads are idle.
    Auto,
    Always,
    Never,
}

/// What one problem may cost, summed over its answers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Limits {
    pub time: Option<Duration>,
    pub nodes: Option<u64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Limit {
    Time,
    Nodes,
}

/// A question that is worth asking now.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Wanted {
    pub part: Part,
    /// Lower goes first.
    pub rank: u64,
}

#[derive(Clone, Debug)]
pub struct Plan {
    problem: Problem,
    limits: Limits,
    policy: Split,
    /// The sum of the answers so far.
    progress: Answer,
    /// Once split: how many whole slices each root move has used up.
    turns: Option<Vec<u32>>,
}

impl Plan {
    pub fn new(problem: Problem, limits: Limits, policy: Split) -> Self {
        let progress =
            Answer { known: Knowledge::new(&problem), unfinished: true, nodes: 0, time: Duration::ZERO };
        let mut plan = Self { problem, limits, policy, progress, turns: None };
        if policy == Split::Always {
            plan.split();
        }
        plan
    }

    pub fn problem(&self) -> &Problem {
        &self.problem
    }

    /// The sum of the answers so far. With it, a new plan resumes this one.
    pub fn progress(&self) -> &Answer {
        &self.progress
    }

    /// Whether its questions are likely to be quick, and so worth sending many at a time.
    pub fn is_easy(&self) -> bool {
        self.progress.time < FIRST_SLICE
    }

    /// Every question that matters now. None means that the plan is finished.
    pub fn wanted(&self) -> Vec<Wanted> {
        let known = &self.progress.known;
        let mut open = known.open_moves(&self.problem).peekable();
        if open.peek().is_none() || self.spent_limit().is_some() {
            let line = Wanted { part: Part::Line, rank: 0 };
            return known.lacks_line(&self.problem).then_some(line).into_iter().collect();
        }
        let Some(turns) = &self.turns else { return vec![Wanted { part: Part::Whole, rank: 0 }] };
        // Moves take turns, shallowest first, so that one hard move cannot spend the whole budget.
        let rank = |index: usize| u64::from(turns[index]) << 8 | u64::from(known.moves[index].disproved);
        open.map(|index| Wanted { part: Part::RootMove(index), rank: rank(index) }).collect()
    }

    pub fn question(&self, part: Part) -> Question {
        let known = self.progress.known.clone();
        Question { problem: self.problem.clone(), known, part, slice: self.slice(part) }
    }

    /// Merges the answer to the question about `part`, or changes nothing if it cannot be true.
    pub fn accept(&mut self, part: Part, answer: &Answer, threads_idle: bool) -> Result<(), BadAnswer> {
        if part == Part::Line && !answer.unfinished && answer.known.line.is_empty() {
            return Err(BadAnswer::WrongLine);
        }
        self.progress.known.merge(&self.problem, &answer.known)?;
        self.progress.nodes = self.progress.nodes.saturating_add(answer.nodes);
        self.progress.time = self.progress.time.saturating_add(answer.time);
        match (part, &mut self.turns) {
            (Part::RootMove(index), Some(turns)) => turns[index] += u32::from(answer.unfinished),
            (Part::Whole, None) if threads_idle && self.policy == Split::Auto => self.split(),
            _ => {}
        }
        Ok(())
    }

    pub fn solution(&self) -> Solution {
        self.progress.known.solution(&self.problem)
    }

    /// The limit that left the goal unmet, if any.
    pub fn limit(&self) -> Option<Limit> {
        self.progress.known.open_moves(&self.problem).next().and(self.spent_limit())
    }

    fn split(&mut self) {
        self.turns = Some(vec![0; self.problem.root_moves().len()]);
    }

    fn spent_limit(&self) -> Option<Limit> {
        let nodes = self.limits.nodes.is_some_and(|nodes| self.progress.nodes >= nodes);
        let time = self.limits.time.is_some_and(|time| self.progress.time >= time);
        nodes.then_some(Limit::Nodes).or(time.then_some(Limit::Time))
    }

    fn slice(&self, part: Part) -> Slice {
        let time = (self.progress.time / 4).clamp(FIRST_SLICE, LONGEST_SLICE);
        let sharers = match part {
            Part::Whole => 1,
            Part::RootMove(_) => self.progress.known.open_moves(&self.problem).count().max(1) as u32,
            // A proved mate is worth little without its line, so the limits do not apply.
            Part::Line => return Slice { time, nodes: None },
        };
        let time_share = self.limits.time.map(|limit| {
            let left = limit.saturating_sub(self.progress.time);
            (left / sharers).max(SMALLEST_TIME_SHARE).min(left)
        });
        let node_share = self.limits.nodes.map(|limit| {
            let left = limit.saturating_sub(self.progress.nodes);
            (left / u64::from(sharers)).max(SMALLEST_NODE_SHARE).min(left)
        });
        Slice { time: time_share.map_or(time, |share| share.min(time)), nodes: node_share }
    }
}
