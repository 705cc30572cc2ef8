//! The search for one side's mate, a slice at a time. Only a mate that the fifty-move rule allows counts.

use std::time::{Duration, Instant};

use plymill_chess::{Mover, after};
use plymill_mate::{
    BadAnswer, Budget, Capacity, Control, FiftyMoveSearch, Goal, Limits, Plan, Problem, Searcher, Split,
    is_before_draw,
};
use shakmaty::{Chess, Move};

const BETWEEN_LOOKS: Duration = Duration::from_millis(25);
/// A slice has at least this many nodes, if the limit leaves them.
const FIRST_SLICE: u64 = 40_000;

pub(super) struct Inquiry {
    /// Under `searchmoves`, the move that leads to the plan's position.
    first: Option<Move>,
    plan: Plan,
    clock: FiftyMoveSearch,
    /// There is no mate within so many moves that the fifty-move rule allows.
    drawn_within: u8,
    clock_nodes: u64,
    is_stopped: bool,
    /// Of the best mate so far, after `first`.
    line: Option<Vec<Move>>,
}

impl Inquiry {
    /// `mover` and `within` are about `position`, before any `first` move.
    pub(super) fn new(
        position: &Chess,
        first: Option<Move>,
        mover: Mover,
        within: Option<u8>,
        goal: Goal,
    ) -> Self {
        let problem = match first {
            None => Problem::new(position.clone(), mover, within, goal),
            Some(first) => {
                let within = within.map(|moves| moves - u8::from(mover == Mover::Attacks));
                Problem::new(after(position, first), mover.other(), within, goal)
            }
        };
        let plan = Plan::new(problem, Limits::default(), Split::Never);
        Self {
            first,
            plan,
            clock: FiftyMoveSearch::default(),
            drawn_within: 0,
            clock_nodes: 0,
            is_stopped: false,
            line: None,
        }
    }

    pub(super) fn nodes(&self) -> u64 {
        self.plan.cost().1 + self.clock_nodes
    }

    pub(super) fn line(&self) -> Option<Vec<Move>> {
        Some(self.first.iter().chain(self.line.as_ref()?).copied().collect())
    }

    /// Whether a mate is proved, if the fifty-move rule is left aside.
    pub(super) fn has_mate(&self) -> bool {
        self.plan.solution().mate_in.is_some()
    }

    /// The key of a mate whose line has yet to be found, and the mate's distance.
    pub(super) fn key_without_line(&self) -> Option<(Move, u8)> {
        let (solution, problem) = (self.plan.solution(), self.plan.problem());
        let key = solution.keys.first().filter(|_| self.first.is_none() && self.line.is_none())?;
        is_before_draw(problem.position(), problem.mover(), key.mate_in).then_some((key.played, key.mate_in))
    }

    pub(super) fn no_mate_within(&self) -> u8 {
        let has_attacked = self.first.is_some() && self.plan.problem().mover() == Mover::GetsMated;
        self.plan.solution().no_mate_within.max(self.drawn_within).saturating_add(has_attacked.into())
    }

    pub(super) fn is_open(&self) -> bool {
        !self.plan.wanted().is_empty() || self.clock_distance().is_some()
    }

    /// Once the limits are spent, only the line of a proved mate is still worked out.
    pub(super) fn stop(&mut self) {
        self.plan.allow(Limits { time: None, nodes: Some(0) });
        self.is_stopped = true;
    }

    /// Other inquiries share what is `left`, so a slice takes only part of it.
    pub(super) fn go_on(&mut self, searcher: &mut Searcher, left: Limits) -> Result<(), BadAnswer> {
        let time = left.time.unwrap_or(BETWEEN_LOOKS).min(BETWEEN_LOOKS);
        let share =
            left.nodes.filter(|&nodes| nodes > 0).map_or(u64::MAX, |nodes| (nodes / 2).max(nodes.min(1000)));
        let nodes = FIRST_SLICE.max(self.nodes() / 2).min(share);
        let control = Control::default();
        let wanted = self.plan.wanted().first().cloned();
        let is_clocks_turn = wanted.is_none() || self.clock_nodes * 2 < self.plan.cost().1;
        if let Some(within) = self.clock_distance().filter(|_| is_clocks_turn) {
            let mut budget = Budget::new(&control, Some(nodes), Some(Instant::now() + time));
            let problem = self.plan.problem();
            match self.clock.line(searcher, problem.position(), problem.mover(), within, &mut budget) {
                Ok(None) => self.drawn_within = within,
                Ok(line) => self.line = line,
                Err(_) => {}
            }
            self.clock_nodes += budget.nodes().max(1);
        } else if let Some(wanted) = wanted {
            let mut question = self.plan.question(&wanted);
            question.slice.time = time;
            question.slice.nodes = Some(nodes);
            self.plan.accept(&wanted, &searcher.answer(&question, &control), Capacity::default())?;
            let (solution, problem) = (self.plan.solution(), self.plan.problem());
            let is_in_time = |moves| is_before_draw(problem.position(), problem.mover(), moves);
            if !solution.line.is_empty() && solution.mate_in.is_some_and(is_in_time) {
                self.line = Some(solution.line);
            }
        }
        Ok(())
    }

    /// The distance at which to look next for a mate that resets the clock in time, if the plan's may be too slow.
    fn clock_distance(&self) -> Option<u8> {
        let problem = self.plan.problem();
        let moves = self
            .plan
            .solution()
            .mate_in
            .filter(|&moves| !is_before_draw(problem.position(), problem.mover(), moves))?;
        let within = moves.max(self.drawn_within.checked_add(1)?);
        let best = self.line.as_ref().map_or(usize::MAX, |line| line.len().div_ceil(2));
        let may_improve = usize::from(within) < best && (self.line.is_none() || problem.goal() != Goal::Any);
        (may_improve && !self.is_stopped && within <= problem.horizon()).then_some(within)
    }
}
