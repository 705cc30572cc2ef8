//! What has been proved about each root move, what is still open, and what follows for the problem.

use std::cmp::Reverse;

use plymill_chess::Mover;
use shakmaty::{Move, Position};

use super::problem::{Goal, Problem, SHORT_MATE};

/// What is known of the mate's distance after one root move, counted from the root.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Bounds {
    /// There is no mate within this many moves.
    pub disproved: u8,
    /// There is a mate within this many moves.
    pub proved: Option<u8>,
}

impl Bounds {
    pub(super) fn is_exact(self) -> bool {
        self.proved.is_some_and(|proved| proved - 1 == self.disproved)
    }

    fn merged(self, other: Self) -> Self {
        let proved = self.proved.into_iter().chain(other.proved).min();
        Self { disproved: self.disproved.max(other.disproved), proved }
    }

    /// What both vouch for.
    pub(super) fn weaker(self, other: Self) -> Self {
        let proved = self.proved.zip(other.proved).map(|(ours, theirs)| ours.max(theirs));
        Self { disproved: self.disproved.min(other.disproved), proved }
    }

    /// Without what goes past a distance.
    pub(super) fn within(self, horizon: u8) -> Self {
        Self { disproved: self.disproved.min(horizon), proved: self.proved.filter(|&moves| moves <= horizon) }
    }

    fn is_possible(self, horizon: u8) -> bool {
        self.disproved <= horizon
            && self.proved.is_none_or(|moves| self.disproved < moves && moves <= horizon)
    }
}

/// Facts about a problem. They hold whoever found them, so they merge in any order.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Knowledge {
    /// One entry for each root move, in UCI text order.
    pub moves: Vec<Bounds>,
    /// The main line. Empty until it is found, and again once a better mate outdates it.
    pub line: Vec<Move>,
}

/// Why claimed facts cannot be true.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum BadAnswer {
    #[error("the bounds do not match the root moves")]
    WrongMoveCount,
    #[error("the bounds contradict each other")]
    Contradiction,
    #[error("the line is not the mate that was proved")]
    WrongLine,
    #[error("the subtree is not the one that was asked for")]
    WrongSubtree,
}

/// A first move that forces mate.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct KeyMove {
    pub played: Move,
    pub mate_in: u8,
}

/// What the facts say about the problem. It is complete unless a limit cut the search short.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Solution {
    pub mate_in: Option<u8>,
    pub no_mate_within: u8,
    pub shortest: bool,
    pub all_keys: bool,
    /// The fastest first.
    pub keys: Vec<KeyMove>,
    pub line: Vec<Move>,
}

impl Knowledge {
    /// Nothing known yet.
    pub fn new(problem: &Problem) -> Self {
        Self { moves: vec![Bounds::default(); problem.root_moves().len()], line: Vec::new() }
    }

    /// What a solution's `no_mate_within` and keys say of each root move. They say nothing of a single defence.
    pub fn of_solution(problem: &Problem, no_mate_within: u8, keys: &[(Move, u8)]) -> Self {
        let bounds = |played: &Move| Bounds {
            disproved: if problem.mover() == Mover::Attacks { no_mate_within } else { 0 },
            proved: keys.iter().find(|(key, _)| key == played).map(|&(_, distance)| distance),
        };
        Self { moves: problem.root_moves().iter().map(bounds).collect(), line: Vec::new() }
    }

    /// Adds `other` to these facts, or changes nothing if it cannot be true.
    pub fn merge(&mut self, problem: &Problem, other: &Self) -> Result<(), BadAnswer> {
        if other.moves.len() != self.moves.len() {
            return Err(BadAnswer::WrongMoveCount);
        }
        let moves = self.moves.iter().zip(&other.moves).map(|(ours, theirs)| ours.merged(*theirs));
        let mut merged = Self { moves: moves.collect(), line: Vec::new() };
        if !merged.moves.iter().all(|bounds| bounds.is_possible(problem.horizon())) {
            return Err(BadAnswer::Contradiction);
        }
        if !other.line.is_empty() && !other.fits(problem, &other.line) {
            return Err(BadAnswer::WrongLine);
        }
        let is_current = |known: &&Self| {
            !known.line.is_empty()
                && known.best(problem) == merged.best(problem)
                && known.is_shortest(problem) == merged.is_shortest(problem)
        };
        merged.line =
            [other, self].into_iter().find(is_current).map_or_else(Vec::new, |known| known.line.clone());
        *self = merged;
        Ok(())
    }

    /// Adds what this process's own search has shown of one move.
    pub(super) fn learn(&mut self, problem: &Problem, index: usize, bounds: Bounds) {
        let standing = |known: &Self| {
            (!known.line.is_empty()).then(|| (known.best(problem), known.is_shortest(problem)))
        };
        let before = standing(self);
        self.moves[index] = self.moves[index].merged(bounds);
        if standing(self) != before {
            self.line.clear();
        }
    }

    /// What both vouch for, or `None` if they cannot both be true.
    pub(crate) fn common(&self, other: &Self, problem: &Problem) -> Option<Self> {
        let mut union = Self::new(problem);
        for known in [self, other] {
            union.merge(problem, &Self { moves: known.moves.clone(), line: Vec::new() }).ok()?;
        }
        let moves = self.moves.iter().zip(&other.moves).map(|(ours, theirs)| ours.weaker(*theirs)).collect();
        let mut common = Self { moves, line: Vec::new() };
        if !self.line.is_empty() && !other.line.is_empty() {
            // Only a line of best play is unique.
            if self.line != other.line
                && common.is_shortest(problem)
                && self.best(problem) == other.best(problem)
            {
                return None;
            }
            // Two hunts may find different mates, and then nothing would ever be agreed.
            if common.best(problem).is_none() {
                common
                    .moves
                    .iter_mut()
                    .zip(&self.moves)
                    .for_each(|(common, ours)| common.proved = ours.proved);
            }
            let is_current = |known: &&Self| {
                known.best(problem) == common.best(problem)
                    && known.is_shortest(problem) == common.is_shortest(problem)
            };
            common.line =
                [self, other].into_iter().find(is_current).map_or_else(Vec::new, |known| known.line.clone());
        }
        Some(common)
    }

    /// The root moves that the goal needs searched deeper.
    pub(crate) fn open_moves<'a>(&'a self, problem: &'a Problem) -> impl Iterator<Item = usize> + 'a {
        let is_open = self.openness(problem);
        (0..self.moves.len()).filter(move |&index| is_open(index))
    }

    /// Tells whether a root move is open.
    fn openness<'a>(&'a self, problem: &'a Problem) -> impl Fn(usize) -> bool + 'a {
        let best = self.best(problem);
        let escapes = problem.mover() == Mover::GetsMated && self.disproved(problem) >= problem.horizon();
        let needed_to = move |index: usize| match (problem.mover(), problem.goal(), best) {
            _ if escapes => 0,
            (.., None) => problem.horizon(),
            (_, Goal::Any, Some((_, distance))) if distance > SHORT_MATE => SHORT_MATE,
            // Every defence is mated, so only the first that may hold out longest is in question.
            (Mover::GetsMated, _, Some((longest, distance))) => distance * u8::from(index == longest),
            (_, Goal::Keys, Some((_, distance))) => problem.within().unwrap_or(distance),
            // An earlier move that is as fast would win the tie; a later one must be faster.
            (_, Goal::Shortest | Goal::Any, Some((key, distance))) => distance - u8::from(index > key),
        };
        move |index| !self.moves[index].is_exact() && self.moves[index].disproved < needed_to(index)
    }

    /// Attacks deepen together, so that a short mate shows early. One defence that holds settles
    /// everything, so the defence that has held longest goes on first.
    pub(super) fn next_open_move(&self, problem: &Problem) -> Option<usize> {
        let is_open = self.openness(problem);
        let depths = self.moves.iter().map(|bounds| bounds.disproved).enumerate();
        let open = depths.clone().filter(|&(index, _)| is_open(index));
        let next = match problem.mover() {
            // An attack that is not searched at all ends the look, and most are so in a mate in 1.
            Mover::Attacks => (depths.clone().find(|&(index, depth)| depth == 0 && is_open(index)))
                .or_else(|| open.min_by_key(|&(_, depth)| depth)),
            Mover::GetsMated => open.min_by_key(|&(_, depth)| Reverse(depth)),
        };
        next.map(|(index, _)| index)
    }

    /// The main line's first move and the mate's distance, once a mate is proved.
    pub(crate) fn best(&self, problem: &Problem) -> Option<(usize, u8)> {
        // A move that is not proved counts as longer than any, which lets the compiler do many at once.
        const UNPROVED: u16 = 256;
        let distances = self.moves.iter().map(|bounds| bounds.proved.map_or(UNPROVED, u16::from));
        let distance = match problem.mover() {
            Mover::Attacks => distances.fold(UNPROVED, u16::min),
            Mover::GetsMated => distances.fold(0, u16::max),
        };
        let distance = u8::try_from(distance).ok()?;
        Some((self.moves.iter().position(|bounds| bounds.proved == Some(distance))?, distance))
    }

    pub(crate) fn lacks_line(&self, problem: &Problem) -> bool {
        self.line.is_empty() && self.best(problem).is_some()
    }

    pub(crate) fn is_shortest(&self, problem: &Problem) -> bool {
        self.best(problem).is_some_and(|(_, distance)| distance - 1 == self.disproved(problem))
            && !self.is_any_mate(problem)
    }

    /// How far the exact search has come by the time that a hunt succeeds is a matter of chance, so it is not told.
    fn is_any_mate(&self, problem: &Problem) -> bool {
        problem.goal() == Goal::Any && self.best(problem).is_some_and(|(_, distance)| distance > SHORT_MATE)
    }

    pub fn solution(&self, problem: &Problem) -> Solution {
        let mate_in = self.best(problem).map(|(_, distance)| distance);
        let settled = self.open_moves(problem).next().is_none();
        Solution {
            mate_in,
            no_mate_within: self.disproved(problem).min(if self.is_any_mate(problem) {
                SHORT_MATE
            } else {
                u8::MAX
            }),
            shortest: self.is_shortest(problem),
            all_keys: mate_in.is_some() && settled && problem.goal() == Goal::Keys,
            keys: mate_in.map_or_else(Vec::new, |distance| self.keys(problem, distance)),
            line: self.line.clone(),
        }
    }

    fn keys(&self, problem: &Problem, distance: u8) -> Vec<KeyMove> {
        let within = problem.within().unwrap_or(distance);
        let mut keys: Vec<KeyMove> = (problem.root_moves().iter().zip(&self.moves))
            .filter_map(|(&played, bounds)| Some(KeyMove { played, mate_in: bounds.proved? }))
            .filter(|key| key.mate_in <= within)
            .collect();
        keys.sort_by_key(|key| key.mate_in);
        keys.truncate(match (problem.mover(), problem.goal()) {
            (Mover::GetsMated, _) => 0,
            (Mover::Attacks, Goal::Keys) => keys.len(),
            (Mover::Attacks, Goal::Shortest | Goal::Any) => 1,
        });
        keys
    }

    /// The greatest distance disproved for the problem as a whole.
    pub(super) fn disproved(&self, problem: &Problem) -> u8 {
        let distances = self.moves.iter().map(|bounds| bounds.disproved);
        match problem.mover() {
            Mover::Attacks => distances.min(),
            Mover::GetsMated => distances.max(),
        }
        .unwrap_or(problem.horizon())
    }

    fn fits(&self, problem: &Problem, line: &[Move]) -> bool {
        let Some((first, distance)) = self.best(problem) else { return false };
        let plies = 2 * usize::from(distance) - usize::from(problem.mover() == Mover::Attacks);
        let end =
            line.iter().try_fold(problem.position().clone(), |position, &next| position.play(next).ok());
        line.first() == problem.root_moves().get(first)
            && line.len() == plies
            && end.is_some_and(|end| end.is_checkmate())
    }
}
