//! The state machine that takes one problem from its first question to its solution.

mod pace;
mod progress;
#[cfg(test)]
mod tests;

use std::time::Duration;

use plymill_chess::Mover;

use self::pace::Pace;
pub use self::progress::Standing;
use super::allowance::{Allowance, FIRST_SLICE, Limit, Limits, Slice, slice_time};
use super::branch::{Branch, Leaves, Rank};
use super::hunt_schedule::{HuntSchedule, HuntTarget};
use super::knowledge::{BadAnswer, Knowledge, Solution};
use super::problem::{Goal, Problem};
use super::question::{Answer, Part, Question};
use super::split_point::SplitPoint;
use super::stage::Stage;
use crate::endings::is_ending;
use shakmaty::Position;

/// An ending is left to one worker for so long, which builds its tables on all its threads. Split among many
/// workers, it would spend its limit on building them once for each.
const BUILDING_TIME: Duration = Duration::from_secs(20);
/// Questions rank by virtual time first, and then by their leaves' ranks, which take the bits below.
const VIRTUAL_TIME_SHIFT: u32 = 40;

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
pub struct Capacity {
    pub threads: usize,
    /// The processes that they are in, each with a table of its own.
    pub workers: usize,
    pub has_idle: bool,
}

/// A question that is worth asking now. Its path and its part tell it from the problem's other questions.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Wanted {
    /// The moves that lead to its position, each counted in UCI text order from 0.
    pub path: Vec<usize>,
    pub part: Part,
    /// Lower goes first.
    pub rank: u64,
}

/// What an answer has done to the questions that are wanted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Change {
    /// They have been worked out anew.
    Replanned,
    /// The one that was answered is over, although it is still listed. The others stand.
    Settled,
    /// All of them stand.
    Nothing,
}

#[derive(Clone, Debug)]
pub struct Plan {
    root: Branch,
    policy: Split,
    allowance: Allowance,
    stage: Stage,
    wanted: Vec<Wanted>,
    pace: Pace,
    /// As of when the questions were worked out, once the problem is split.
    standing: Option<Standing>,
}

impl Plan {
    pub fn new(problem: Problem, limits: Limits, policy: Split) -> Self {
        let mut plan = Self {
            root: Branch::new(problem),
            policy,
            allowance: Allowance { limits, ..Allowance::default() },
            stage: Stage::Whole,
            wanted: Vec::new(),
            pace: Pace::default(),
            standing: None,
        };
        if policy == Split::Always {
            plan.stage.split_among(1);
        }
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

    /// Replaces the limits, which count what has been spent too.
    pub fn allow(&mut self, limits: Limits) {
        self.allowance.limits = limits;
        self.reconsider();
    }

    /// Goes on to a greater distance, for a problem that claimed none and whose shortest mate is found.
    pub fn widen(&mut self, within: u8) {
        let mut root = Branch::new(self.root.problem.clone().with_distance(within));
        let moves = self.root.known.moves.iter().map(|bounds| bounds.within(root.problem.horizon()));
        root.known = Knowledge { moves: moves.collect(), line: self.root.known.line.clone() };
        self.root = root;
        self.stage.return_to_root();
        self.reconsider();
    }

    /// Whether its questions are likely to be quick, and so worth sending many at a time.
    pub fn is_easy(&self) -> bool {
        self.allowance.time < FIRST_SLICE
    }

    pub fn is_split(&self) -> bool {
        !matches!(self.stage, Stage::Whole)
    }

    /// Every question that mattered when they were last worked out. None means that the plan is finished.
    pub fn wanted(&self) -> &[Wanted] {
        &self.wanted
    }

    pub fn question(&self, wanted: &Wanted) -> Question {
        let branch = self.root.at(&wanted.path);
        let (problem, known) = match wanted.part {
            Part::RootMove(index) => branch.search_of(index),
            _ => (branch.problem.clone(), branch.known.clone()),
        };
        // An easy problem is left to the exact search, which has to be made anyway.
        let hunts = problem.goal() == Goal::Any || self.allowance.nodes > 0;
        let slice = self.slice(wanted, hunts);
        Question { problem, known, part: wanted.part, hunts, facts: Vec::new(), share_from: None, slice }
    }

    fn slice(&self, wanted: &Wanted, hunts: bool) -> Slice {
        let (threads, questions) = (self.stage.threads(), self.wanted.len() as u32);
        let spent = self.allowance.time;
        // Shorter slices would not help to share out a search that is never split.
        let undivided = slice_time(spent, threads, threads);
        match wanted.part {
            part if part == Part::Line || self.stage.line_has(&wanted.path) => {
                let time = match self.stage {
                    _ if threads == 1 || !self.root.known.is_shortest(&self.root.problem) => undivided,
                    // Each move of the line is a search of its own, and far smaller than the problem's.
                    Stage::SplitLine { since, .. } => {
                        slice_time(spent.saturating_sub(since), threads, questions)
                    }
                    _ => slice_time(Duration::ZERO, threads, questions),
                };
                // A proved mate is worth little without its line, so the limits do not apply.
                Slice { time, nodes: None }
            }
            Part::Whole => self.allowance.slice(slice_time(spent, 1, 1), if hunts { 1 } else { 4 }),
            Part::Hunt(_) => self.allowance.slice(undivided, threads.min(questions)),
            _ => self.allowance.slice(slice_time(spent, threads, questions), questions),
        }
    }

    /// The problem that a question is about.
    pub fn problem_of(&self, wanted: &Wanted) -> &Problem {
        &self.root.at(&wanted.path).problem
    }

    /// Merges the answer to a wanted question, or changes nothing if it cannot be true.
    pub fn accept(
        &mut self,
        wanted: &Wanted,
        answer: &Answer,
        capacity: Capacity,
    ) -> Result<Change, BadAnswer> {
        if wanted.part == Part::Line && !answer.unfinished && answer.known.line.is_empty() {
            return Err(BadAnswer::WrongLine);
        }
        let mut is_news_for_root = true;
        if wanted.part == Part::Whole {
            self.root.known.merge(&self.root.problem, &answer.known)?;
        } else {
            let before = (self.root.clone(), self.stage.clone());
            if let Err(fault) = self.merge(wanted, answer, capacity) {
                (self.root, self.stage) = before;
                return Err(fault);
            }
            is_news_for_root = self.root.known != before.0.known;
        }
        self.allowance.spend(answer.time, answer.nodes);
        if let Stage::Split { schedule: Some(schedule), .. } = &mut self.stage {
            schedule.note(wanted.part, answer);
        }
        if self.is_split() || self.may_split(answer, capacity) {
            self.stage.split_among(capacity.threads.clamp(1, u32::MAX as usize) as u32);
        }
        if let Part::RootMove(index) = wanted.part
            && !is_news_for_root
            && !self.is_spent()
        {
            let branch = self.root.at(&wanted.path);
            let is_split = branch.is_split_at(index);
            let settles = is_split || !answer.unfinished;
            if self.pace.lets_pass(is_split || branch.known.moves[index].proved.is_some(), settles, capacity)
            {
                return Ok(if settles { Change::Settled } else { Change::Nothing });
            }
        }
        self.reconsider();
        Ok(Change::Replanned)
    }

    fn is_spent(&self) -> bool {
        !self.stage.is_on_line() && self.allowance.spent(1.0).is_some()
    }

    fn may_split(&self, answer: &Answer, capacity: Capacity) -> bool {
        let runs_low = self.is_split() && self.pace.runs_low(capacity);
        let is_building = !self.is_split()
            && is_ending(self.root.problem.position().board().occupied())
            && self.allowance.time < BUILDING_TIME;
        answer.unfinished && (capacity.has_idle || runs_low) && self.policy != Split::Never && !is_building
    }

    fn merge(&mut self, wanted: &Wanted, answer: &Answer, capacity: Capacity) -> Result<(), BadAnswer> {
        let splits = self.may_split(answer, capacity);
        let branch = self.root.at_mut(&wanted.path).expect("a wanted question has a branch");
        branch.known.merge(&branch.problem, &answer.known)?;
        match wanted.part {
            Part::RootMove(index) if answer.unfinished => {
                if splits {
                    split(branch, index, &answer.split_points)?;
                    branch.at_mut(&[index]).map_or(Ok(()), Branch::merge_upward)?;
                }
                self.root.note_slice(&[&wanted.path[..], &[index]].concat());
            }
            Part::Line if !answer.unfinished && self.stage.is_on_line() => {
                let path = self.stage.path();
                let moves =
                    (0..path.len()).map(|ply| self.root.at(&path[..ply]).problem.root_moves()[path[ply]]);
                let line = moves.chain(answer.known.line.iter().copied()).collect();
                self.root.known.merge(&self.root.problem, &Knowledge { line, ..self.root.known.clone() })?;
            }
            Part::Line if splits && branch.known.is_shortest(&branch.problem) => {
                if let Some(index) = branch.follow_line()? {
                    branch.at_mut(&[index]).map_or(Ok(()), Branch::merge_upward)?;
                    self.stage.extend_line(index, self.allowance.time);
                }
            }
            _ => {}
        }
        self.root.merge_along(&wanted.path)?;
        // The line's moves are exact, so only a false answer can leave its end without a mate.
        let end = self.root.at_mut(self.stage.path()).ok_or(BadAnswer::Contradiction)?;
        let is_lost = self.stage.is_on_line() && end.known.disproved(&end.problem) >= end.problem.horizon();
        if is_lost { Err(BadAnswer::Contradiction) } else { Ok(()) }
    }

    fn reconsider(&mut self) {
        self.root.prune(0);
        self.standing = self.is_split().then(|| self.work_out_standing());
        let Branch { problem, known, .. } = &self.root;
        let is_open = known.open_moves(problem).next().is_some();
        let is_line_early = is_open && self.may_seek_line_early();
        let is_searching = is_open && self.allowance.spent(1.0).is_none();
        let is_line_current = known.lacks_line(problem)
            && self.stage.path().first().copied() == known.best(problem).map(|(key, _)| key);
        if !is_line_current || (is_searching && !is_line_early) {
            self.stage.return_to_root();
        }
        self.wanted.clear();
        if is_searching {
            self.want_search();
        }
        if !is_searching || is_line_early {
            self.want_line();
        }
        self.pace = Pace::new(self.wanted.len());
    }

    /// The line keeps few threads busy, so it is best found while other keys are still looked for. It is found
    /// in vain only if one of those comes first. Under a limit it waits, so as to take nothing from the keys.
    fn may_seek_line_early(&self) -> bool {
        let Branch { problem, known, .. } = &self.root;
        self.stage.threads() > 1
            && self.allowance.limits == Limits::default()
            && (problem.goal(), problem.mover()) == (Goal::Keys, Mover::Attacks)
            && known.is_shortest(problem)
    }

    fn want_search(&mut self) {
        let Branch { problem, known, .. } = &self.root;
        let may_hunt = problem.goal() == Goal::Any || !self.is_easy();
        match &mut self.stage {
            Stage::Whole => self.wanted.push(Wanted { path: Vec::new(), part: Part::Whole, rank: 0 }),
            Stage::Split { schedule, .. } => {
                let target = HuntTarget::new(problem, known).filter(|_| may_hunt);
                if target != schedule.as_ref().map(|schedule| schedule.target) {
                    *schedule = target.map(|target| HuntSchedule::new(target, self.allowance.limits));
                }
                self.wanted.extend(schedule.iter().flat_map(wanted_hunts));
                if let Some(virtual_time) = schedule.as_ref().map_or(Some(0), HuntSchedule::exact) {
                    self.wanted.extend(wanted_moves(&self.root, Vec::new(), virtual_time));
                }
            }
            Stage::SplitLine { .. } => self.wanted.extend(wanted_moves(&self.root, Vec::new(), 0)),
        }
    }

    fn want_line(&mut self) {
        let path = self.stage.path().to_vec();
        let branch = self.root.at(&path);
        if self.stage.is_on_line() && branch.known.open_moves(&branch.problem).next().is_some() {
            self.wanted.extend(wanted_moves(branch, path, 0));
        } else if self.root.known.lacks_line(&self.root.problem) {
            self.wanted.push(Wanted { path, part: Part::Line, rank: 0 });
        }
    }

    pub fn solution(&self) -> Solution {
        self.root.known.solution(&self.root.problem)
    }

    /// The limit that left the goal unmet, if any.
    pub fn limit(&self) -> Option<Limit> {
        self.root.known.open_moves(&self.root.problem).next().and(self.allowance.spent(1.0))
    }
}

fn wanted_hunts(schedule: &HuntSchedule) -> impl Iterator<Item = Wanted> {
    schedule.hunts().map(|(method, virtual_time)| Wanted {
        path: Vec::new(),
        part: Part::Hunt(method),
        rank: virtual_time << VIRTUAL_TIME_SHIFT,
    })
}

/// The exact search's questions below the branch at `path`.
fn wanted_moves(branch: &Branch, mut path: Vec<usize>, virtual_time: u64) -> impl Iterator<Item = Wanted> {
    let mut leaves = Leaves::default();
    branch.leaves(&mut path, Rank::default(), &mut leaves);
    leaves.found.into_iter().map(move |leaf| Wanted {
        path: leaf.path,
        part: Part::RootMove(leaf.index),
        rank: virtual_time << VIRTUAL_TIME_SHIFT | leaf.rank,
    })
}

/// Splits a move, and goes on down the path of its search until there is more than one thing to do.
fn split(branch: &mut Branch, index: usize, split_points: &[SplitPoint]) -> Result<(), BadAnswer> {
    for (depth, point) in split_points.iter().enumerate() {
        if point.path.len() != depth + 1 || point.path[0] != index {
            return Err(BadAnswer::WrongMoveCount);
        }
        branch.split_at(point)?;
        let Some(child) = branch.at_mut(&point.path) else { break };
        let mut leaves = Leaves::default();
        child.leaves(&mut Vec::new(), Rank::default(), &mut leaves);
        if leaves.found.len() != 1 {
            break;
        }
    }
    Ok(())
}
