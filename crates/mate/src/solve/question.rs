//! One slice of work on a problem, and what comes of it.

use std::time::Duration;

use super::allowance::Slice;
use super::knowledge::Knowledge;
use super::problem::Problem;
use super::split_point::SplitPoint;
use crate::Fact;

/// The share of a problem that a question is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Part {
    /// Every open root move, and then the main line.
    Whole,
    /// One root move, counted in UCI text order from 0.
    RootMove(usize),
    /// The hunt for a long mate, by one of its methods.
    Hunt(usize),
    /// The main line alone.
    Line,
}

#[derive(Clone, Debug)]
pub struct Question {
    pub problem: Problem,
    pub known: Knowledge,
    pub part: Part,
    /// For the whole problem: share the slice with the hunts for a long mate.
    pub hunts: bool,
    /// What other workers have solved lately.
    pub facts: Vec<Fact>,
    /// Report the positions that take at least so many nodes to solve.
    pub share_from: Option<u64>,
    pub slice: Slice,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Answer {
    /// What the question knew, and what the search added.
    pub known: Knowledge,
    /// For an unfinished move: the positions on the path at which its search stopped, to split it by.
    pub split_points: Vec<SplitPoint>,
    pub facts: Vec<Fact>,
    /// The slice ran out first.
    pub unfinished: bool,
    pub nodes: u64,
    pub time: Duration,
}

impl Answer {
    /// What two answers to one question both vouch for, or `None` if they contradict each other.
    pub fn common(&self, other: &Self, problem: &Problem) -> Option<Self> {
        let known = self.known.common(&other.known, problem)?;
        let shared = self
            .split_points
            .iter()
            .zip(&other.split_points)
            .take_while(|(ours, theirs)| ours.path == theirs.path);
        let weaker = |(ours, theirs): (&SplitPoint, &SplitPoint)| SplitPoint {
            moves: ours.moves.iter().zip(&theirs.moves).map(|(ours, theirs)| ours.weaker(*theirs)).collect(),
            ..ours.clone()
        };
        Some(Self {
            facts: Vec::new(),
            split_points: shared.map(weaker).collect(),
            unfinished: self.unfinished || other.unfinished,
            known,
            nodes: self.nodes.max(other.nodes),
            time: self.time.max(other.time),
        })
    }
}
