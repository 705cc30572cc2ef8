//! AlphaZero's root: Dirichlet noise on the priors, and a move drawn by its visits.

use fastrand::Rng;

use super::edges::Edge;
use super::tree::Tree;
use super::{Decision, PerMove, position_of_most, softmax};
use crate::{SearchSettings, random};

/// Turns the root's logits into priors with noise. The edges are the legal moves, so no other gets any.
pub(super) fn add_noise(tree: &mut Tree, settings: &SearchSettings, rng: &mut Rng) {
    let mut priors: PerMove<f32> = tree.root_edges().iter().map(|edge| edge.prior).collect();
    softmax(&mut priors);
    let noise: PerMove<f64> =
        priors.iter().map(|_| random::gamma(rng, settings.dirichlet_alpha.into())).collect();
    let total: f64 = noise.iter().sum();
    for (prior, noise) in priors.iter_mut().zip(noise) {
        *prior += settings.dirichlet_share * ((noise / total) as f32 - *prior);
    }
    tree.set_root_priors(&priors);
}

/// The root is not solved, so some move is not known to lose.
pub(super) fn decide(tree: &Tree, factors: &[f32], settings: &SearchSettings, rng: &mut Rng) -> Decision {
    let edges = tree.root_edges();
    let has_visits = edges.iter().any(|edge| edge.visits > 0 && !edge.is_lost());
    let weight = |(edge, factor): (Edge, &f32)| match edge {
        _ if edge.is_lost() => 0.0,
        _ if has_visits => edge.visits as f32 * factor,
        _ => edge.prior.max(1e-9) * factor,
    };
    let policy: PerMove<f32> = edges.iter().zip(factors).map(weight).collect();
    let favourite = position_of_most(policy.iter().copied());
    let chosen = if settings.temperature == 0.0 {
        favourite
    } else {
        // The largest of the logarithms plus Gumbel noise is a draw in proportion to the weights.
        let tempered = |weight: &f32| libm::logf(weight / policy[favourite]) / settings.temperature;
        position_of_most(policy.iter().map(|weight| tempered(weight) + random::gumbel(rng)))
    };
    Decision { chosen, policy, value: tree.root_mean() }
}
