//! The state machine that takes one problem from its first question to its solution.

use std::hash::BuildHasher;
use std::time::Duration;

use rustc_hash::FxBuildHasher;

use super::allowance::{Allowance, FIRST_SLICE, Limit, Limits};
use super::branch::{Branch, Leaves, Rank, Sketch};
use super::chase::{Chase, Turns};
use super::knowledge::{BadAnswer, Knowledge, Solution};
use super::problem::{Goal, Problem};
use super::question::{Answer, Part, Question};

const QUESTIONS_PER_THREAD: usize = 3;

/// When a problem becomes one question per root move, and a move one question per reply.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Split {
    /// When it outlasts a slice while threads are idle.
    Auto,
    /// At the root at once, and deeper as `Auto` does.
    Always,
    Never,
}

/// The threads that could work on a problem.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Crew {
    pub threads: usize,
    /// The processes that they are in, each with a table of its own.
    pub workers: usize,
    pub has_idle: bool,
}

/// A question that is worth asking now.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Wanted {
    /// The moves that lead to its position, each counted in UCI text order from 0.
    pub path: Vec<usize>,
    pub part: Part,
    /// Lower goes first.
    pub rank: u64,
}

impl Wanted {
    /// Tells it from the problem's other questions. It is below 1,000, or has its top bit set.
    pub fn id(&self) -> u64 {
        let part = match self.part {
            Part::Whole => 0,
            Part::Line => 1,
            Part::RootMove(index) => 2 + index as u64,
            Part::Hunt(method) => 900 + method as u64,
        };
        if self.path.is_empty() { part } else { FxBuildHasher.hash_one((&self.path, part)) | 1 << 63 }
    }
}

/// How far a search has come.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Standing {
    /// The least distance that is still open. `None` once only the main line is left to find.
    pub distance: Option<u8>,
    /// Of the moves at that distance, from 0 to 1.
    pub share_settled: f64,
}

#[derive(Clone, Debug)]
pub struct Plan {
    root: Branch,
    policy: Split,
    allowance: Allowance,
    /// Once it is split: among how many threads.
    threads: Option<u32>,
    turns: Option<Turns>,
    /// The moves of the main line that are settled, if finding it had to be split too.
    line: Vec<usize>,
    wanted: Vec<Wanted>,
}

impl Plan {
    pub fn new(problem: Problem, limits: Limits, policy: Split) -> Self {
        let mut plan = Self {
            root: Branch::new(problem),
            policy,
            allowance: Allowance { limits, ..Allowance::default() },
            threads: (policy == Split::Always).then_some(1),
            turns: None,
            line: Vec::new(),
            wanted: Vec::new(),
        };
        plan.reconsider();
        plan
    }

    pub fn problem(&self) -> &Problem {
        &self.root.problem
    }

    pub fn known(&self) -> &Knowledge {
        &self.root.known
    }

    /// The search time and the nodes of the answers so far.
    pub fn cost(&self) -> (Duration, u64) {
        (self.allowance.time, self.allowance.nodes)
    }

    /// What the limits leave.
    pub fn left(&self) -> Limits {
        self.allowance.left()
    }

    /// Goes on to a greater distance, for a problem that claimed none and whose shortest mate is found.
    pub fn widen(&mut self, within: u8) {
        let mut root = Branch::new(self.root.problem.clone().with_distance(within));
        let moves = self.root.known.moves.iter().map(|bounds| bounds.within(root.problem.horizon()));
        root.known = Knowledge { moves: moves.collect(), line: self.root.known.line.clone() };
        (self.root, self.line) = (root, Vec::new());
        self.reconsider();
    }

    /// The sum of the answers so far.
    pub fn progress(&self) -> Answer {
        let (time, nodes) = self.cost();
        Answer {
            known: self.root.known.clone(),
            sketches: self.root.sketches(),
            facts: Vec::new(),
            unfinished: true,
            nodes,
            time,
        }
    }

    /// Takes up the progress of an earlier plan for the same problem.
    pub fn resume(&mut self, progress: &Answer) -> Result<(), BadAnswer> {
        self.root.known.merge(&self.root.problem, &progress.known)?;
        progress.sketches.iter().try_for_each(|sketch| self.root.graft(sketch))?;
        self.root.merge_upward(0)?;
        self.allowance.spend(progress.time, progress.nodes);
        self.threads = self.threads.or((!progress.sketches.is_empty()).then_some(1));
        self.reconsider();
        Ok(())
    }

    /// Whether its questions are likely to be quick, and so worth sending many at a time.
    pub fn is_easy(&self) -> bool {
        self.allowance.time < FIRST_SLICE
    }

    pub fn is_split(&self) -> bool {
        self.threads.is_some()
    }

    /// Every question that matters now. None means that the plan is finished.
    pub fn wanted(&self) -> &[Wanted] {
        &self.wanted
    }

    pub fn question(&self, wanted: &Wanted) -> Question {
        let Branch { problem, known, .. } = self.root.at(&wanted.path);
        let threads = self.threads.unwrap_or(1);
        // An easy problem is left to the exact search, which has to be made anyway.
        let hunts = problem.goal() == Goal::Any || self.allowance.nodes > 0;
        let slice = match wanted.part {
            // A proved mate is worth little without its line, so the limits do not apply.
            part if part == Part::Line || !self.line.is_empty() => self.allowance.unlimited_slice(threads),
            Part::Whole => self.allowance.slice(1, if hunts { 1 } else { 4 }),
            Part::Hunt(_) => self.allowance.slice(threads, threads.min(self.wanted.len() as u32)),
            _ => self.allowance.slice(threads, self.wanted.len() as u32),
        };
        Question {
            problem: problem.clone(),
            known: known.clone(),
            part: wanted.part,
            hunts,
            facts: Vec::new(),
            share_from: None,
            slice,
        }
    }

    /// The problem that a question is about.
    pub fn problem_of(&self, wanted: &Wanted) -> &Problem {
        &self.root.at(&wanted.path).problem
    }

    /// Merges the answer to a wanted question, or changes nothing if it cannot be true.
    pub fn accept(&mut self, wanted: &Wanted, answer: &Answer, crew: Crew) -> Result<(), BadAnswer> {
        if wanted.part == Part::Line && !answer.unfinished && answer.known.line.is_empty() {
            return Err(BadAnswer::WrongLine);
        }
        if wanted.part == Part::Whole {
            self.root.known.merge(&self.root.problem, &answer.known)?;
        } else {
            let mut changed = self.clone();
            changed.merge(wanted, answer, crew)?;
            *self = changed;
        }
        self.allowance.spend(answer.time, answer.nodes);
        self.turns.iter_mut().for_each(|turns| turns.note(wanted.part, answer));
        if self.threads.is_some() || self.may_split(answer, crew) {
            self.threads = Some(crew.threads.clamp(1, u32::MAX as usize) as u32);
        }
        self.reconsider();
        Ok(())
    }

    fn may_split(&self, answer: &Answer, crew: Crew) -> bool {
        // With a few questions in hand for each thread, none waits for a round trip.
        let runs_low =
            self.is_split() && self.wanted.len() < QUESTIONS_PER_THREAD * crew.threads.saturating_sub(1);
        answer.unfinished && (crew.has_idle || runs_low) && self.policy != Split::Never
    }

    fn merge(&mut self, wanted: &Wanted, answer: &Answer, crew: Crew) -> Result<(), BadAnswer> {
        let splits = self.may_split(answer, crew);
        let branch = self.root.at_mut(&wanted.path).expect("a wanted question has a branch");
        branch.known.merge(&branch.problem, &answer.known)?;
        match wanted.part {
            Part::RootMove(index) if answer.unfinished => {
                if splits {
                    split(branch, index, &answer.sketches)?;
                }
                self.root.note_turn(&[&wanted.path[..], &[index]].concat());
            }
            Part::Line if !answer.unfinished && !self.line.is_empty() => {
                let moves = (0..self.line.len())
                    .map(|ply| self.root.at(&self.line[..ply]).problem.root_moves()[self.line[ply]]);
                let line = moves.chain(answer.known.line.iter().copied()).collect();
                self.root.known.merge(&self.root.problem, &Knowledge { line, ..self.root.known.clone() })?;
            }
            Part::Line if splits && branch.known.is_shortest(&branch.problem) => {
                self.line.extend(branch.follow_line()?)
            }
            _ => {}
        }
        self.root.merge_upward(0)?;
        // The line's moves are exact, so only a false answer can leave its end without a mate.
        let end = self.root.at_mut(&self.line).ok_or(BadAnswer::Contradiction)?;
        let is_lost = !self.line.is_empty() && end.known.disproved(&end.problem) >= end.problem.horizon();
        if is_lost { Err(BadAnswer::Contradiction) } else { Ok(()) }
    }

    fn reconsider(&mut self) {
        let Branch { problem, known, .. } = self.root.at(&self.line);
        let is_spent = self.line.is_empty() && self.allowance.spent(1.0).is_some();
        self.wanted.clear();
        if is_spent || known.open_moves(problem).next().is_none() {
            let line = Wanted { path: self.line.clone(), part: Part::Line, rank: 0 };
            return self.wanted.extend(self.root.known.lacks_line(&self.root.problem).then_some(line));
        } else if self.threads.is_none() {
            return self.wanted.push(Wanted { path: Vec::new(), part: Part::Whole, rank: 0 });
        }
        let chase = Chase::new(problem, known)
            .filter(|_| self.line.is_empty() && (problem.goal() == Goal::Any || !self.is_easy()));
        if chase != self.turns.as_ref().map(|turns| turns.chase) {
            self.turns = chase.map(|chase| Turns::new(chase, self.allowance.limits));
        }
        let hunts = self.turns.iter().flat_map(Turns::hunts);
        self.wanted.extend(hunts.map(|(method, lead)| Wanted {
            path: Vec::new(),
            part: Part::Hunt(method),
            rank: lead << 40,
        }));
        if let Some(lead) = self.turns.as_ref().map_or(Some(0), Turns::exact) {
            let mut leaves = Leaves::default();
            self.root.at(&self.line).leaves(&mut self.line.clone(), Rank::default(), &mut leaves);
            self.wanted.extend(leaves.found.into_iter().map(|leaf| Wanted {
                path: leaf.path,
                part: Part::RootMove(leaf.index),
                rank: lead << 40 | leaf.rank,
            }));
        }
    }

    pub fn solution(&self) -> Solution {
        self.root.known.solution(&self.root.problem)
    }

    /// The limit that left the goal unmet, if any.
    pub fn limit(&self) -> Option<Limit> {
        self.root.known.open_moves(&self.root.problem).next().and(self.allowance.spent(1.0))
    }

    pub fn standing(&self) -> Standing {
        let Branch { problem, known, .. } = &self.root;
        let distance = known.next_open_move(problem).map(|index| known.moves[index].disproved + 1);
        Standing {
            distance,
            share_settled: distance.map_or(1.0, |distance| self.root.share_settled(distance)),
        }
    }
}

/// Splits a move, and goes on down the path of its search until there is more than one thing to do.
fn split(branch: &mut Branch, index: usize, sketches: &[Sketch]) -> Result<(), BadAnswer> {
    for (depth, sketch) in sketches.iter().enumerate() {
        if sketch.path.len() != depth + 1 || sketch.path[0] != index {
            return Err(BadAnswer::WrongMoveCount);
        }
        branch.graft(sketch)?;
        let Some(grafted) = branch.at_mut(&sketch.path) else { break };
        let mut leaves = Leaves::default();
        grafted.leaves(&mut Vec::new(), Rank::default(), &mut leaves);
        if leaves.found.len() != 1 {
            break;
        }
    }
    Ok(())
}
