//! The ways to hunt. They solve different problems, so sharing the time among them beats any one.

/// The attacks that a method tries.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Attacks {
    All,
    /// Those that leave the king at most so many flights.
    Confining(usize),
    /// Checks, threats of mate in one or two, and moves that leave hardly a reply.
    Forcing,
    Checks,
}

pub(crate) struct Method {
    pub(super) attacks: Attacks,
    /// Of the hunts' time.
    pub(crate) share: f64,
}

/// The narrowest go first, since they are soon done.
pub(crate) const METHODS: [Method; 5] = [
    Method { attacks: Attacks::Checks, share: 0.04 },
    Method { attacks: Attacks::Forcing, share: 0.07 },
    Method { attacks: Attacks::Confining(0), share: 0.12 },
    Method { attacks: Attacks::Confining(1), share: 0.27 },
    Method { attacks: Attacks::All, share: 0.5 },
];
