//! A simulated worker, which may lie, fail, hang or die.

use plymill_job_api::{JobId, Question, UnitId};
use plymill_scheduler::{LeaseId, NoReport, Stage};

use crate::cast::{Cast, Hands};
use crate::world::{Call, Results};

/// A lease as it reaches its worker.
#[derive(Clone)]
pub(crate) struct Assignment {
    pub lease: LeaseId,
    pub job: JobId,
    pub units: Vec<(UnitId, Question)>,
}

enum State {
    Queued,
    Running(u64),
    Hung,
    Done(Results),
}

pub(crate) struct Worker {
    pub threads: usize,
    hands: Hands,
    /// Whether poison hangs its thread, rather than killing it.
    pub hangs: bool,
    leases: Vec<(Assignment, State)>,
}

pub(crate) struct Died;

impl Worker {
    pub(crate) fn new(threads: usize, hands: Hands, hangs: bool) -> Self {
        Self { threads, hands, hangs, leases: Vec::new() }
    }

    pub(crate) fn receive(&mut self, grant: Assignment) {
        if self.leases.iter().all(|(held, _)| held.lease != grant.lease) {
            self.leases.push((grant, State::Queued));
        }
    }

    /// For a lease that is revoked or acknowledged. Returns whether a thread is stuck in it.
    pub(crate) fn forget(&mut self, lease: LeaseId) -> bool {
        self.leases.retain(|(grant, state)| grant.lease != lease || matches!(state, State::Hung));
        self.leases.iter().any(|(grant, _)| grant.lease == lease)
    }

    pub(crate) fn heartbeat(&self) -> Call {
        let stage = |state: &State| match state {
            State::Queued => Stage::Queued,
            State::Running(progress) => Stage::Running(*progress),
            State::Hung => Stage::Running(0),
            State::Done(_) => Stage::InTransit,
        };
        Call::Heartbeat(self.leases.iter().map(|(grant, state)| (grant.lease, stage(state))).collect())
    }

    pub(crate) fn completions(&self) -> impl Iterator<Item = Call> {
        self.leases.iter().filter_map(|(grant, state)| match state {
            State::Done(results) => Some(Call::Complete(grant.lease, results.clone())),
            _ => None,
        })
    }

    /// Gives each thread a moment. In a storm, units also fail and are handed back.
    pub(crate) fn work<C: Cast>(
        &mut self,
        cast: &C,
        rng: &mut fastrand::Rng,
        storm: bool,
    ) -> Result<(), Died> {
        let unfinished = self.leases.iter_mut().filter(|(_, state)| !matches!(state, State::Done(_)));
        for (grant, state) in unfinished.take(self.threads) {
            *state = match *state {
                State::Hung => State::Hung,
                _ if grant.units.iter().any(|(unit, _)| cast.is_poison(grant.job, unit.item)) => {
                    self.hangs.then_some(State::Hung).ok_or(Died)?
                }
                State::Queued if rng.bool() => State::Running(1),
                State::Running(progress) if rng.u8(..4) != 0 => State::Running(progress + 1),
                _ => {
                    let answered = if storm { rng.usize(..=grant.units.len() + 1) } else { usize::MAX };
                    let mut result = |question: &Question| match rng.u32(..C::UNITS_PER_FAILURE) {
                        0 if storm => Err(NoReport::Declared("it is stormy".into())),
                        _ => (self.hands)(grant.job, question.clone(), rng),
                    };
                    State::Done(
                        grant
                            .units
                            .iter()
                            .take(answered)
                            .map(|(unit, question)| (*unit, result(question)))
                            .collect(),
                    )
                }
            };
        }
        Ok(())
    }
}
