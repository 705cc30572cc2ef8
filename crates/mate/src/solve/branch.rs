//! A search that is shared out: the positions at which it has been split, each with what is known of its moves.
//!
//! Below the root, a branch stands for one open move of its parent, at the next distance that is not disproved.
//! Its facts merge upward, and it is dropped once that distance is settled.

use std::collections::BTreeMap;
use std::sync::Arc;

use plymill_chess::{Mover, after};
use rustc_hash::FxHashSet;

use super::knowledge::{BadAnswer, Bounds, Knowledge};
use super::problem::{Goal, Problem};
use super::split_point::SplitPoint;
use crate::board::Board;

/// Branches of a proved move are kept to this depth, since the main line needs their distances.
const KEPT_DEPTH: usize = 2;

/// A move that is worth a search now.
pub(super) struct Leaf {
    pub path: Vec<usize>,
    pub index: usize,
    /// Lower goes first.
    pub rank: u64,
}

#[derive(Default)]
pub(super) struct Leaves {
    pub found: Vec<Leaf>,
    reached: FxHashSet<(u64, u8)>,
}

/// What a branch is searched for.
#[derive(Clone, Debug, PartialEq)]
enum Purpose {
    /// Its problem's goal: it is the root.
    Goal,
    /// To find the next move of the main line. Its mate is known to take the whole distance.
    Line,
    /// To settle one distance for its parent. The move that is likeliest to decide that comes first.
    OneDistance { order: Vec<usize> },
}

#[derive(Clone, Debug)]
pub(super) struct Branch {
    pub problem: Problem,
    pub known: Knowledge,
    purpose: Purpose,
    /// For each move, the slices that it has used up.
    slices: Vec<u16>,
    /// For each move, the hash of the position after it. Only `OneDistance` needs them.
    hashes: Arc<[u64]>,
    /// Shared, so that a copy to fall back on costs only the branches that then change.
    below: BTreeMap<usize, Arc<Branch>>,
}

impl Branch {
    pub(super) fn new(problem: Problem) -> Self {
        let known = Knowledge::new(&problem);
        let slices = vec![0; known.moves.len()];
        Self {
            problem,
            known,
            purpose: Purpose::Goal,
            slices,
            hashes: Arc::default(),
            below: BTreeMap::new(),
        }
    }

    pub(super) fn at(&self, path: &[usize]) -> &Self {
        path.iter().fold(self, |branch, index| &branch.below[index])
    }

    pub(super) fn at_mut(&mut self, path: &[usize]) -> Option<&mut Self> {
        path.iter().try_fold(self, |branch, index| branch.below.get_mut(index).map(Arc::make_mut))
    }

    /// Notes that a search below these moves has used up a slice.
    pub(super) fn note_slice(&mut self, path: &[usize]) {
        if let [index, rest @ ..] = path {
            self.slices[*index] = self.slices[*index].saturating_add(1);
            self.at_mut(&[*index]).into_iter().for_each(|branch| branch.note_slice(rest));
        }
    }

    /// Splits the position that the point is of, or adds to what is known there, unless its parent is not split.
    pub(super) fn split_at(&mut self, point: &SplitPoint) -> Result<(), BadAnswer> {
        let (&index, path) = point.path.split_last().ok_or(BadAnswer::WrongMoveCount)?;
        let Some(parent) = self.at_mut(path) else { return Ok(()) };
        let bounds = *parent.known.moves.get(index).ok_or(BadAnswer::WrongMoveCount)?;
        let Some(mut branch) = parent.child(index, bounds) else { return Ok(()) };
        if let Some(known) = parent.current(index) {
            branch = known.clone();
        }
        let mut sorted = point.order.clone();
        sorted.sort_unstable();
        if !sorted.is_empty() && !sorted.into_iter().eq(0..branch.known.moves.len()) {
            return Err(BadAnswer::WrongMoveCount);
        }
        let moves = point.moves.iter().map(|bounds| bounds.within(branch.problem.horizon())).collect();
        branch.known.merge(&branch.problem, &Knowledge { moves, line: Vec::new() })?;
        let order =
            if point.order.is_empty() { (0..point.moves.len()).collect() } else { point.order.clone() };
        branch.purpose = Purpose::OneDistance { order };
        if branch.hashes.is_empty() {
            let hash = |&played| Board::new(&after(branch.problem.position(), played)).hash();
            branch.hashes = branch.problem.root_moves().iter().map(hash).collect();
        }
        parent.below.insert(index, branch.into());
        Ok(())
    }

    /// The branch of a move, with all that follows from that move's bounds. `None` if there is nothing to split.
    fn child(&self, index: usize, bounds: Bounds) -> Option<Self> {
        let distance = bounds.disproved.checked_add(1).filter(|&next| next <= self.problem.horizon())?;
        let mut branch = Self::new(self.problem.after_move(index, distance)?);
        let moves = branch.problem.horizon();
        match branch.problem.mover() {
            Mover::Attacks => branch.known.moves.fill(Bounds { disproved: moves - 1, proved: None }),
            Mover::GetsMated if bounds.is_exact() => {
                branch.known.moves.fill(Bounds { disproved: 0, proved: Some(moves) })
            }
            Mover::GetsMated => {}
        }
        (!branch.known.moves.is_empty()).then_some(branch)
    }

    /// Makes a branch that looks for the next move of the main line, if the mate is long enough to be worth one.
    pub(super) fn follow_line(&mut self) -> Result<Option<usize>, BadAnswer> {
        let Some((index, 4..)) = self.known.best(&self.problem) else { return Ok(None) };
        let Some(mut next) = self.child(index, self.known.moves[index]) else { return Ok(None) };
        if let Some(kept) = self.below.remove(&index) {
            next.known.merge(&next.problem, &kept.known)?;
            next.below = kept.below.clone();
        }
        next.problem = next.problem.with_goal(Goal::Shortest);
        next.purpose = Purpose::Line;
        self.below.insert(index, next.into());
        Ok(Some(index))
    }

    /// Merges each branch's facts into its parent's.
    pub(super) fn merge_upward(&mut self) -> Result<(), BadAnswer> {
        self.below.values_mut().try_for_each(|branch| Arc::make_mut(branch).merge_upward())?;
        self.merge_children()
    }

    /// The same, if only the branches on this path have changed.
    pub(super) fn merge_along(&mut self, path: &[usize]) -> Result<(), BadAnswer> {
        if let [index, rest @ ..] = path
            && let Some(branch) = self.at_mut(&[*index])
        {
            branch.merge_along(rest)?;
        }
        self.merge_children()
    }

    fn merge_children(&mut self) -> Result<(), BadAnswer> {
        if self.below.is_empty() {
            return Ok(());
        }
        let mut facts = Knowledge::new(&self.problem);
        let spent = self.spent();
        for (&index, branch) in &self.below {
            facts.moves[index] = Bounds {
                disproved: branch.known.disproved(&branch.problem) + spent,
                proved: branch.known.best(&branch.problem).map(|(_, distance)| distance + spent),
            };
        }
        self.known.merge(&self.problem, &facts)
    }

    /// Drops the branches that no longer matter.
    pub(super) fn prune(&mut self, depth: usize) {
        if self.below.is_empty() {
            return;
        }
        let open = self.open_moves();
        let matters = |&index: &usize| {
            let is_kept = |branch: &Self| depth < KEPT_DEPTH || branch.purpose == Purpose::Line;
            self.current(index).is_some_and(|branch| {
                open.contains(&index) || (self.known.moves[index].is_exact() && is_kept(branch))
            })
        };
        let kept: Vec<usize> = self.below.keys().copied().filter(matters).collect();
        self.below.retain(|index, _| kept.contains(index));
        self.below.values_mut().for_each(|branch| Arc::make_mut(branch).prune(depth + 1));
    }

    /// A move's branch, unless its distance has been disproved.
    fn current(&self, index: usize) -> Option<&Self> {
        let branch = self.below.get(&index)?;
        (self.known.moves[index].disproved + 1 == branch.problem.horizon() + self.spent()).then_some(branch)
    }

    /// The attacker's moves that a move here uses up.
    fn spent(&self) -> u8 {
        u8::from(self.problem.mover() == Mover::Attacks)
    }

    fn seeks_longest_defence(&self) -> bool {
        self.purpose == Purpose::Line && self.problem.mover() == Mover::GetsMated
    }

    /// What a question about a move is to search, and what it is told.
    pub(super) fn search_of(&self, index: usize) -> (Problem, Knowledge) {
        if !self.seeks_longest_defence() {
            return (self.problem.clone(), self.known.clone());
        }
        // The branch's own goal would take up one defence at a time, and ask anew for each distance.
        let shorter = self.problem.clone().with_distance(self.problem.horizon() - 1).with_goal(Goal::Keys);
        let mut known = Knowledge::new(&shorter);
        known.moves[index] = self.known.moves[index].within(shorter.horizon());
        (shorter, known)
    }

    fn open_moves(&self) -> Vec<usize> {
        let moves = &self.known.moves;
        let distance = self.problem.horizon();
        if self.seeks_longest_defence() {
            let may_be_longest = (0..moves.len()).filter(|&index| moves[index].proved == Some(distance));
            return may_be_longest.take_while(|&index| !moves[index].is_exact()).collect();
        }
        let Purpose::OneDistance { order } = &self.purpose else {
            return self.known.open_moves(&self.problem).collect();
        };
        if self.known.best(&self.problem).is_some() || self.known.disproved(&self.problem) >= distance {
            return Vec::new();
        }
        let is_open = |&index: &usize| moves[index].proved.is_none() && moves[index].disproved < distance;
        order.iter().copied().filter(is_open).collect()
    }

    /// Every unsplit move that is worth a search, from `path` down.
    pub(super) fn leaves(&self, path: &mut Vec<usize>, above: Rank, out: &mut Leaves) {
        let mated = self.known.moves.iter().filter(|bounds| bounds.proved.is_some()).count();
        // The first defence nearly always refutes. Each one that does not makes it likelier that all are needed.
        let is_inner = matches!(self.purpose, Purpose::OneDistance { .. });
        let width = if is_inner && self.problem.mover() == Mover::GetsMated { 1 + mated } else { usize::MAX };
        for (place, index) in self.open_moves().into_iter().take(width).enumerate() {
            // Of two ways to one position, the second waits for the first, whose results its worker will be sent.
            if is_inner && !out.reached.insert((self.hashes[index], self.problem.horizon())) {
                continue;
            }
            let rank = if is_inner {
                let guess =
                    if above.is_doubtful && self.problem.mover() == Mover::Attacks { place } else { 0 };
                Rank {
                    guess: above.guess.saturating_add(guess as u16),
                    is_doubtful: above.is_doubtful || mated > 0,
                    ..above
                }
            } else {
                Rank {
                    slices: self.slices[index],
                    distance: self.known.moves[index].disproved,
                    guess: if path.is_empty() { 0 } else { place as u16 },
                    is_doubtful: false,
                }
            };
            match self.below.get(&index) {
                Some(branch) => {
                    path.push(index);
                    branch.leaves(path, rank, out);
                    path.pop();
                }
                None => out.found.push(Leaf { path: path.clone(), index, rank: rank.number() }),
            }
        }
    }

    /// Every branch below this one that is on the path or below its end, parents first.
    pub(super) fn split_points(&self, along: &[usize]) -> Vec<SplitPoint> {
        let of_move = |(index, branch): (usize, &Self)| {
            let order = match &branch.purpose {
                Purpose::Goal | Purpose::Line => Vec::new(),
                Purpose::OneDistance { order } => order.clone(),
            };
            let own = SplitPoint { path: Vec::new(), moves: branch.known.moves.clone(), order };
            let below = branch.split_points(along.get(1..).unwrap_or_default());
            std::iter::once(own).chain(below).map(move |mut point| {
                point.path.insert(0, index);
                point
            })
        };
        let moves = self.below.keys().filter(|&index| along.first().is_none_or(|first| first == index));
        moves.filter_map(|&index| Some((index, self.current(index)?))).flat_map(of_move).collect()
    }

    pub(super) fn is_split_at(&self, index: usize) -> bool {
        self.below.contains_key(&index)
    }

    /// Of the moves at `distance`, the share that is settled. It counts each move alike, whatever it costs.
    pub(super) fn share_settled(&self, distance: u8) -> f64 {
        let open = self.open_moves();
        let share = |index: usize| match self.below.get(&index) {
            _ if !open.contains(&index) || self.known.moves[index].disproved >= distance => 1.0,
            Some(branch) if self.known.moves[index].disproved + 1 == distance => {
                branch.share_settled(branch.problem.horizon())
            }
            _ => 0.0,
        };
        let shares = (0..self.known.moves.len()).map(share);
        // While no defence has failed, one that holds is expected to settle the position.
        if self.problem.mover() == Mover::GetsMated
            && self.known.moves.iter().all(|bounds| bounds.proved.is_none())
        {
            return open.iter().map(|&index| share(index)).fold(0.0, f64::max);
        }
        shares.sum::<f64>() / self.known.moves.len() as f64
    }
}

/// What may prove needless goes last. Otherwise root moves take turns, shallowest first, so that one hard move
/// cannot spend the whole budget.
#[derive(Clone, Copy, Default)]
pub(super) struct Rank {
    slices: u16,
    distance: u8,
    /// How far down their orders the moves are that may prove needless.
    guess: u16,
    /// A defence above has failed, so an attack here is likely to mate, and to make the others needless.
    is_doubtful: bool,
}

impl Rank {
    fn number(self) -> u64 {
        u64::from(self.guess) << 24 | u64::from(self.slices) << 8 | u64::from(self.distance)
    }
}
