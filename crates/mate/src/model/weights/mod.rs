//! The fitted networks. The example `fit_weights` writes the files that are included here.

use super::Network;

/// The logarithm of the odds that an attack is the one that mates, but for a constant.
pub(crate) static ATTACK_ODDS: Network = Network(&include!("attack_odds.in"));
/// The logarithm of how readily a hunt finds a mate after an attack.
pub(crate) static ATTACK_YIELD: Network = Network(&include!("attack_yield.in"));
/// The logarithm of how readily a hunt finds a mate after a defence.
pub(crate) static DEFENCE_YIELD: Network = Network(&include!("defence_yield.in"));
/// Highest for the defence that should refute at the least cost to the exact search.
pub(crate) static DEFENCE_RANK: Network = Network(&include!("defence_rank.in"));
