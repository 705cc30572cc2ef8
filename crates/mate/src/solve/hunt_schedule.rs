//! When to hunt for a long mate beside the exact search, and how the two share the time.

use std::time::Duration;

use super::allowance::{Allowance, Limits};
use super::knowledge::Knowledge;
use super::problem::{Goal, Problem, SHORT_MATE};
use super::question::{Answer, Part};
use crate::hunt::METHODS;

/// The hunt that is worth making now.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct HuntTarget {
    /// For a mate within so many moves.
    pub within: u8,
    /// What the exact search gets meanwhile.
    pub exact_share: f64,
}

impl HuntTarget {
    pub(super) fn new(problem: &Problem, known: &Knowledge) -> Option<Self> {
        let disproved = known.disproved(problem);
        let best = known.best(problem);
        let within = best.map_or(problem.horizon(), |(_, distance)| distance - 1);
        let exact_share = match (problem.goal(), best) {
            _ if problem.quiet_moves().is_some() || disproved < SHORT_MATE || within <= disproved => {
                return None;
            }
            (Goal::Any, None) => 0.06,
            (Goal::Any, Some(_)) => return None,
            // The exact search has to settle that distance anyway, and is at it.
            _ if within == disproved + 1 => return None,
            (_, None) if problem.within().is_none() => 0.25,
            (_, None) => 0.5,
            (_, Some(_)) => 0.7,
        };
        Some(Self { within, exact_share })
    }
}

/// Shares the time between the hunts and the exact search of a problem that is split.
#[derive(Clone, Debug)]
pub(super) struct HuntSchedule {
    pub target: HuntTarget,
    exact: Allowance,
    /// The time of each method, until it has run out of moves to try.
    hunts: [Option<Duration>; METHODS.len()],
}

impl HuntSchedule {
    pub(super) fn new(target: HuntTarget, limits: Limits) -> Self {
        Self { target, exact: Allowance { limits, ..Allowance::default() }, hunts: [Some(Duration::ZERO); _] }
    }

    pub(super) fn note(&mut self, part: Part, answer: &Answer) {
        match part {
            Part::Hunt(method) => {
                self.hunts[method] = self.hunts[method]
                    .filter(|_| answer.unfinished)
                    .map(|time| time.saturating_add(answer.time));
            }
            _ => self.exact.spend(answer.time, answer.nodes),
        }
    }

    /// Each method that can go on, and its virtual time.
    pub(super) fn hunts(&self) -> impl Iterator<Item = (usize, u64)> {
        let ranked = |(method, time): (usize, &Option<Duration>)| {
            Some((
                method,
                virtual_time(
                    (*time)?,
                    (1.0 - self.target.exact_share) * METHODS[method].share(self.target.within),
                ),
            ))
        };
        self.hunts.iter().enumerate().filter_map(ranked)
    }

    /// Its virtual time, or `None` once it has had its share of a limit:
    /// many threads would otherwise spend the hunts' share on it.
    pub(super) fn exact(&self) -> Option<u64> {
        let is_over = self.hunts().next().is_some() && self.exact.spent(self.target.exact_share).is_some();
        (!is_over).then(|| virtual_time(self.exact.time, self.target.exact_share))
    }
}

/// As in fair queueing: the time used, divided by the share. In tenths of a second.
fn virtual_time(time: Duration, share: f64) -> u64 {
    ((10.0 * time.as_secs_f64() / share) as u64).min((1 << 24) - 1)
}
