//! A simulated worker, which may lie, fail, hang or die.

use plymill_job_api::WorkerId;

use super::toy::{self, TRUE, UNANSWERED};
use super::{Call, Results, is_poison, is_rechecked};
use crate::{Grant, LeaseId, NoReport, Stage};

enum State {
    Queued,
    Running(u64),
    Hung,
    Done(Results),
}

pub(super) struct Worker {
    pub threads: usize,
    /// The false answer that it gives wherever rechecking is to catch it.
    pub lie: Option<u8>,
    /// Whether poison hangs its thread, rather than killing it.
    pub hangs: bool,
    leases: Vec<(Grant, State)>,
}

pub(super) struct Died;

impl Worker {
    pub(super) fn new(threads: usize, lie: Option<u8>, hangs: bool) -> Self {
        Self { threads, lie, hangs, leases: Vec::new() }
    }

    pub(super) fn receive(&mut self, grant: Grant) {
        if self.leases.iter().all(|(held, _)| held.lease != grant.lease) {
            self.leases.push((grant, State::Queued));
        }
    }

    /// For a lease that is revoked or acknowledged. Returns whether a thread is stuck in it.
    pub(super) fn forget(&mut self, lease: LeaseId) -> bool {
        self.leases.retain(|(grant, state)| grant.lease != lease || matches!(state, State::Hung));
        self.leases.iter().any(|(grant, _)| grant.lease == lease)
    }

    pub(super) fn heartbeat(&self) -> Call {
        let stage = |state: &State| match state {
            State::Queued => Stage::Queued,
            State::Running(progress) => Stage::Running(*progress),
            State::Hung => Stage::Running(0),
            State::Done(_) => Stage::InTransit,
        };
        Call::Heartbeat(self.leases.iter().map(|(grant, state)| (grant.lease, stage(state))).collect())
    }

    pub(super) fn completions(&self) -> impl Iterator<Item = Call> {
        self.leases.iter().filter_map(|(grant, state)| match state {
            State::Done(results) => Some(Call::Complete(grant.lease, results.clone())),
            _ => None,
        })
    }

    /// Gives each thread a moment. In a storm, units also fail and are handed back.
    pub(super) fn work(&mut self, rng: &mut fastrand::Rng, storm: bool) -> Result<(), Died> {
        let unfinished = self.leases.iter_mut().filter(|(_, state)| !matches!(state, State::Done(_)));
        for (grant, state) in unfinished.take(self.threads) {
            *state = match *state {
                State::Hung => State::Hung,
                _ if grant.units.iter().any(|unit| is_poison(grant.job, unit.item)) => {
                    self.hangs.then_some(State::Hung).ok_or(Died)?
                }
                State::Queued if rng.bool() => State::Running(1),
                State::Running(progress) if rng.u8(..4) != 0 => State::Running(progress + 1),
                _ => {
                    let value = self.lie.filter(|_| is_rechecked(grant.job)).unwrap_or(TRUE);
                    let answered = if storm { rng.usize(..=grant.units.len() + 1) } else { usize::MAX };
                    let mut result = || match rng.u8(..20) {
                        0 if storm => Err(NoReport::Declared(String::new())),
                        1..6 => Ok(toy::answer(UNANSWERED)),
                        _ => Ok(toy::answer(value)),
                    };
                    State::Done(grant.units.iter().take(answered).map(|unit| (*unit, result())).collect())
                }
            };
        }
        Ok(())
    }
}

/// A worker's id tells whether it lies.
pub(super) fn is_liar(id: WorkerId) -> bool {
    id.0.is_multiple_of(6)
}
