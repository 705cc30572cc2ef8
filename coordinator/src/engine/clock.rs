//! The time that leases are judged by.

use std::time::{Duration, Instant};

use plymill_scheduler::Moment;

/// The engine looks at the clock far more often. After a longer gap it was the coordinator that
/// stood still, and its workers are not to lose their leases for that.
const LONGEST_STEP: Duration = Duration::from_millis(400);

pub(super) struct Clock {
    pub now: Moment,
    read: Instant,
}

impl Clock {
    pub(super) fn start() -> Self {
        Self { now: Moment::ZERO, read: Instant::now() }
    }

    pub(super) fn advance(&mut self) {
        let before = std::mem::replace(&mut self.read, Instant::now());
        self.now += (self.read - before).min(LONGEST_STEP);
    }
}
