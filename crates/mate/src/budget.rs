//! Limits a search by nodes, by time and by another thread's request.

use std::time::{Duration, Instant};

use plymill_control::Control;

use crate::Limits;

/// Nodes between looks at the clock and the control: well under a millisecond.
const CHECK_INTERVAL: u64 = 1024;

/// The search ran out of budget or was cancelled before it had an answer.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[error("the search was stopped")]
pub struct Stopped;

/// How much searching is allowed, over any number of calls.
#[derive(Debug)]
pub struct Budget<'a> {
    control: &'a Control,
    limit: u64,
    deadline: Option<Instant>,
    /// The time that is allowed once the clock is started.
    unstarted: Option<Duration>,
    spent: u64,
    reported: u64,
    next_check: u64,
}

impl<'a> Budget<'a> {
    pub fn new(control: &'a Control, nodes: Option<u64>, deadline: Option<Instant>) -> Self {
        let limit = nodes.unwrap_or(u64::MAX);
        Budget { control, limit, deadline, unstarted: None, spent: 0, reported: 0, next_check: 0 }
    }

    /// Its time counts from [`start_clock`](Self::start_clock).
    pub(crate) fn unstarted(control: &'a Control, limits: Limits) -> Self {
        Budget { unstarted: limits.time, ..Self::new(control, limits.nodes, None) }
    }

    /// Only the first call counts.
    pub(crate) fn start_clock(&mut self) {
        if let Some(time) = self.unstarted.take() {
            self.deadline = Instant::now().checked_add(time);
        }
    }

    /// Whether it is for lack of nodes that searches stop.
    pub(crate) fn is_out_of_nodes(&self) -> bool {
        self.spent == self.limit
    }

    /// The nodes spent.
    pub fn nodes(&self) -> u64 {
        self.spent
    }

    /// Pays for one node.
    #[inline(always)]
    pub(crate) fn spend(&mut self) -> Result<(), Stopped> {
        if self.spent == self.next_check {
            self.check()?;
        }
        self.spent += 1;
        Ok(())
    }

    /// Pays for work that takes as long as so many nodes.
    #[inline(always)]
    pub(crate) fn spend_many(&mut self, nodes: u64) -> Result<(), Stopped> {
        if self.spent + nodes <= self.next_check {
            self.spent += nodes;
            return Ok(());
        }
        (0..nodes).try_for_each(|_| self.spend())
    }

    /// Runs a search on at most so many of the nodes. It gives `None` if those ran out, and the rest have not.
    pub(crate) fn portion<T>(
        &mut self,
        nodes: u64,
        search: impl FnOnce(&mut Self) -> Result<T, Stopped>,
    ) -> Result<Option<T>, Stopped> {
        let whole = self.limit;
        self.limit = whole.min(self.spent.saturating_add(nodes));
        self.next_check = self.next_check.min(self.limit);
        let outcome = search(self);
        self.limit = whole;
        match outcome {
            Ok(found) => Ok(Some(found)),
            Err(Stopped) => self.check().map(|()| None),
        }
    }

    /// Runs work that is of no use unless it ends, whatever the clock says. What follows from it then gets at least
    /// as much time again.
    pub(crate) fn prepare_and_use<P, T>(
        &mut self,
        prepare: impl FnOnce(&mut Self) -> P,
        then: impl FnOnce(P, &mut Self) -> T,
    ) -> T {
        let (began, deadline) = (Instant::now(), self.deadline.take());
        let prepared = prepare(self);
        self.deadline = deadline.map(|deadline| deadline.max(began + 2 * began.elapsed()));
        let outcome = then(prepared, self);
        self.deadline = deadline;
        outcome
    }

    /// Brings the control's count up to date.
    pub(crate) fn report(&mut self) {
        self.control.add_nodes(self.spent - self.reported);
        self.reported = self.spent;
    }

    /// Whether anything is left, by the clock too.
    #[cold]
    pub(crate) fn check(&mut self) -> Result<(), Stopped> {
        self.report();
        let late = self.deadline.is_some_and(|deadline| Instant::now() >= deadline);
        if late || self.spent == self.limit || self.control.is_cancelled() {
            return Err(Stopped);
        }
        self.next_check = self.limit.min(self.spent + CHECK_INTERVAL);
        Ok(())
    }
}
