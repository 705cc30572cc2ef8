//! The ways to hunt. They solve different problems, so sharing the time among them beats any one.

use plymill_chess::MAX_DISTANCE;

/// The attacks that a method tries.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Attacks {
    All,
    /// Those that leave the king at most so many flights.
    Confining(usize),
    /// Checks, threats of mate in one or two, and moves that leave hardly a reply.
    Forcing,
    Checks,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Method {
    /// With its share of the time that these get together.
    ProofNumbers(Attacks, f64),
    SmallWorld,
}

/// Questions name a method by its place here. The narrowest go first, since they are soon done.
pub(crate) const METHODS: [Method; 6] = [
    Method::ProofNumbers(Attacks::Checks, 0.02),
    Method::ProofNumbers(Attacks::Forcing, 0.03),
    Method::ProofNumbers(Attacks::Confining(0), 0.02),
    Method::ProofNumbers(Attacks::Confining(1), 0.03),
    Method::ProofNumbers(Attacks::All, 0.9),
    Method::SmallWorld,
];

impl Method {
    /// Of the time of the hunts for a mate within so many moves.
    pub(crate) fn share(self, within: u8) -> f64 {
        let of_small_worlds = match within {
            ..12 => 0.1,
            12..20 => 0.25,
            // Nothing is claimed, and most mates are short.
            MAX_DISTANCE => 0.3,
            _ => 0.6,
        };
        match self {
            Self::ProofNumbers(_, share) => share * (1.0 - of_small_worlds),
            Self::SmallWorld => of_small_worlds,
        }
    }
}
