//! The Gumbel root with sequential halving (Danihelka and others, "Policy improvement by planning with Gumbel").

use fastrand::Rng;
use plymill_net::MOST_MOVES;

use super::edges::{Edge, Edges};
use super::{Decision, PerMove, softmax};
use crate::{SearchSettings, random};

#[derive(Default)]
pub(super) struct Halving {
    /// With the incentives.
    logits: PerMove<f32>,
    noisy_logits: PerMove<f32>,
    top_logit: f32,
    evaluation: f32,
    /// The moves not known to lose. The first `width` are the candidates, so one that loses is replaced.
    order: PerMove<usize>,
    width: usize,
    /// The candidates before this one have had their quota.
    turn: usize,
    phases: usize,
    /// The visits that each candidate gets before the next halving.
    quota: u32,
}

impl Halving {
    #[inline(always)]
    pub(super) fn start(
        &mut self,
        edges: Edges,
        evaluation: f32,
        factors: &[f32],
        settings: &SearchSettings,
        rng: &mut Rng,
    ) {
        let bonus = |factor: f32| if factor == 1.0 { 0.0 } else { libm::logf(factor) };
        // Beside huge logits the noise would be lost in rounding.
        self.top_logit = edges.iter().map(|edge| edge.prior).fold(f32::MIN, f32::max);
        self.logits = edges
            .iter()
            .zip(factors)
            .map(|(edge, &factor)| edge.prior - self.top_logit + bonus(factor))
            .collect();
        self.noisy_logits = self.logits.iter().map(|logit| logit + random::gumbel(rng)).collect();
        self.evaluation = evaluation;
        self.turn = 0;
        self.order = (0..edges.count).collect();
        sort_best_first(&mut self.order, |at| self.noisy_logits[at]);
        self.width = edges.count.min(settings.candidates as usize);
        self.phases = self.width.next_power_of_two().ilog2().max(1) as usize;
        self.quota = self.visits_in_phase(settings);
    }

    fn visits_in_phase(&self, settings: &SearchSettings) -> u32 {
        (settings.simulations / (self.phases * self.width) as u32).max(1)
    }

    /// The root's edge for the next simulation.
    #[inline(always)]
    pub(super) fn next(&mut self, edges: Edges, settings: &SearchSettings) -> usize {
        self.drop_lost(edges);
        loop {
            while self.turn < self.width {
                if edges.at(self.order[self.turn]).visits < self.quota {
                    return self.order[self.turn];
                }
                self.turn += 1;
            }
            self.turn = 0;
            self.rank(edges, settings);
            self.width = self.width.div_ceil(2).max(2).min(self.width);
            // The last two take turns, so that the budget cannot end with one far ahead in visits.
            self.quota += if self.width > 2 { self.visits_in_phase(settings) } else { 1 };
        }
    }

    /// Only the candidate that had the last simulation can have been proved to lose.
    #[inline(always)]
    fn drop_lost(&mut self, edges: Edges) {
        if edges.at(self.order[self.turn]).is_lost() {
            self.order.remove(self.turn);
            self.width = self.width.min(self.order.len());
        }
    }

    /// Puts the best candidate first. One without a visit comes last.
    #[inline(always)]
    fn rank(&mut self, edges: Edges, settings: &SearchSettings) {
        let scale = value_scale(edges, settings);
        let score = |at: usize| match edges.at(at).visits {
            0 => f32::NEG_INFINITY,
            _ => self.noisy_logits[at] + scale * edges.at(at).mean,
        };
        sort_best_first(&mut self.order[..self.width], score);
    }

    /// The root is not solved, so some move is not known to lose.
    #[inline(always)]
    pub(super) fn decide(&mut self, edges: Edges, settings: &SearchSettings) -> Decision {
        self.drop_lost(edges);
        self.rank(edges, settings);
        let scale = value_scale(edges, settings);
        let unvisited = self.value_of_unvisited(edges);
        let value = |edge: Edge| if edge.visits == 0 { unvisited } else { edge.mean };
        let improved = |(edge, logit): (Edge, &f32)| {
            if edge.is_lost() { f32::MIN } else { logit + scale * value(edge) }
        };
        let mut policy: PerMove<f32> = edges.iter().zip(&self.logits).map(improved).collect();
        softmax(&mut policy);
        let value = edges.iter().zip(&policy).map(|(edge, weight)| weight * value(edge)).sum();
        Decision { chosen: self.order[0], policy, value }
    }

    /// The paper's mix of the root's evaluation with the visited moves' values, weighted by their priors.
    #[inline(always)]
    fn value_of_unvisited(&self, edges: Edges) -> f32 {
        let mut visits = 0.0;
        let mut priors = f32::MIN_POSITIVE;
        let mut values = 0.0;
        for edge in edges.iter().filter(|edge| edge.visits > 0) {
            let prior = super::exp(edge.prior - self.top_logit);
            visits += edge.visits as f32;
            priors += prior;
            values += prior * edge.mean;
        }
        (self.evaluation + visits * values / priors) / (1.0 + visits)
    }
}

/// Stable. It counts the better ones for each, since the branches of a usual sort are mispredicted.
#[inline(always)]
fn sort_best_first(order: &mut [usize], score: impl Fn(usize) -> f32) {
    let mut keys = [i32::MIN; MOST_MOVES];
    let mut given = [0; MOST_MOVES];
    for ((key, given), &at) in keys.iter_mut().zip(&mut given).zip(&*order) {
        // As in `total_cmp`.
        let bits = score(at).to_bits() as i32;
        (*key, *given) = (bits ^ (bits >> 31 & i32::MAX), at as u8);
    }
    for place in 0..order.len() {
        let is_ahead = |other: usize| keys[other] > keys[place].saturating_sub((other < place).into());
        order[(0..MOST_MOVES).map(|other| u32::from(is_ahead(other))).sum::<u32>() as usize] =
            given[place].into();
    }
}

/// σ(q) divided by q.
#[inline(always)]
fn value_scale(edges: Edges, settings: &SearchSettings) -> f32 {
    let most_visits = edges.iter().map(|edge| edge.visits).max().unwrap_or(0);
    settings.value_scale * (settings.visit_offset + most_visits as f32)
}
