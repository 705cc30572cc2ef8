//! The search for one move. It hands out leaves and takes their evaluations, so that its caller owns the batch.

mod edges;
mod gumbel;
mod puct;
mod softmax;
#[cfg(test)]
mod tests;
mod tree;

use arrayvec::ArrayVec;
use fastrand::Rng;
use plymill_net::{Evaluation, MOST_MOVES};

use crate::lazy::LazyEvaluator;
use crate::rules::Line;
use crate::{Position, Root, Settings};
use edges::Proof;
use gumbel::Halving;
use softmax::exp;
pub(crate) use softmax::softmax;
use tree::Tree;

/// Simulations between two pauses.
pub(crate) const BURST: u64 = 1024;

/// In the order of [`Position::moves`].
pub(crate) type PerMove<T> = ArrayVec<T, MOST_MOVES>;

pub(crate) struct Decision {
    /// Its place among the moves.
    pub chosen: usize,
    /// The training target, to any scale.
    pub policy: PerMove<f32>,
    /// For the mover.
    pub value: f32,
}

pub(crate) enum Progress {
    NeedsEvaluation(Position),
    /// It has gone on by itself for a while, and its caller may have other things to see to.
    Paused,
    Decided(Decision),
}

#[derive(Default)]
pub(crate) struct Search {
    tree: Tree,
    halving: Halving,
    /// The root's incentives.
    factors: PerMove<f32>,
    /// For this move, and for all so far.
    simulations: u32,
    pub all_simulations: u64,
}

impl Search {
    /// Searches until it needs an evaluation, pauses or has decided. After a decision it starts afresh from `line`,
    /// which must not be a finished game. With a `lazy` evaluator, it needs only the root's.
    #[inline(always)]
    pub(crate) fn advance(
        &mut self,
        line: &mut Line,
        settings: &Settings,
        rng: &mut Rng,
        mut lazy: Option<&mut LazyEvaluator>,
    ) -> Progress {
        if !self.tree.has_root() {
            return winning_at_once(line.position())
                .map_or(Progress::NeedsEvaluation(*line.position()), Progress::Decided);
        }
        let settings = &settings.search;
        while self.simulations < settings.simulations && !self.tree.is_solved() {
            self.simulations += 1;
            self.all_simulations += 1;
            let first = match settings.root {
                Root::Gumbel => self.halving.next(self.tree.root_edges(), settings),
                Root::Puct => self.tree.best_at_root(settings),
            };
            if let Some(leaf) = self.tree.descend(first, line, settings, lazy.as_deref_mut()) {
                return Progress::NeedsEvaluation(leaf);
            } else if self.all_simulations.is_multiple_of(BURST) {
                return Progress::Paused;
            }
        }
        let decision = match settings.root {
            _ if self.tree.is_solved() => self.by_proof(),
            Root::Gumbel => self.halving.decide(self.tree.root_edges(), settings),
            Root::Puct => puct::decide(&self.tree, &self.factors, settings, rng),
        };
        self.tree.clear();
        self.simulations = 0;
        Progress::Decided(decision)
    }

    /// Takes the evaluation that [`Self::advance`] asked for.
    #[inline(always)]
    pub(crate) fn apply(
        &mut self,
        evaluation: &Evaluation,
        root: &Position,
        settings: &Settings,
        rng: &mut Rng,
    ) {
        let is_root = !self.tree.has_root();
        self.tree.expand(evaluation);
        if is_root {
            let edges = self.tree.root_edges();
            let incentive = settings.incentives.of(root.turn());
            let factor =
                |index| incentive.map_or(1.0, |incentive| incentive.factor(root, root.move_of(index)));
            self.factors = edges.iter().map(|edge| factor(edge.index)).collect();
            match settings.search.root {
                Root::Gumbel => {
                    self.halving.start(edges, evaluation.value, &self.factors, &settings.search, rng)
                }
                Root::Puct => puct::add_noise(&mut self.tree, &settings.search, rng),
            }
        }
    }

    /// The move that wins, or else the moves that hold out longest. No incentive outweighs a proof.
    fn by_proof(&self) -> Decision {
        let merits = self.tree.root_edges().iter().map(|edge| match edge.proof {
            Proof::Wins(_) => f32::MAX,
            Proof::Loses(plies) => plies.into(),
            Proof::Open | Proof::Draws => 0.0,
        });
        let merits: PerMove<f32> = merits.collect();
        let chosen = position_of_most(merits.iter().copied());
        let policy = merits.iter().map(|&merit| f32::from(merit == merits[chosen])).collect();
        Decision { chosen, policy, value: self.tree.root_edges().at(chosen).mean }
    }
}

/// A promotion needs no search, and a few sampled candidates might miss it.
fn winning_at_once(position: &Position) -> Option<Decision> {
    position.can_promote().then(|| {
        let wins = |&candidate| position.play(candidate).ending().is_some_and(|ending| ending.is_decisive());
        let policy: PerMove<f32> =
            position.moves().iter().map(|candidate| f32::from(wins(candidate))).collect();
        Decision { chosen: position_of_most(policy.iter().copied()), policy, value: 1.0 }
    })
}

/// The first, of several.
fn position_of_most(numbers: impl Iterator<Item = f32>) -> usize {
    let most = numbers.enumerate().reduce(|most, next| if next.1 > most.1 { next } else { most });
    most.map_or(0, |(at, _)| at)
}
