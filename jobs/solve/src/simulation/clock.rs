//! What the work of a simulated worker or coordinator costs.

use std::time::Duration;

/// About what a node takes on one core.
pub(super) const NODE: Duration = Duration::from_nanos(200);
/// About what the coordinator takes for one message.
pub(super) const MESSAGE: Duration = Duration::from_micros(30);

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Clock {
    /// Nodes and messages have fixed prices, so a run can be repeated exactly.
    Counted,
    /// All work costs the processor time that it really takes.
    Measured,
}

impl Clock {
    /// Does some work, and gives its cost. `price` is that on the counted clock.
    pub(super) fn charge<T>(
        self,
        work: impl FnOnce() -> T,
        price: impl FnOnce(&T) -> Duration,
    ) -> (T, Duration) {
        let start = thread_time();
        let done = work();
        let cost = match self {
            Self::Counted => price(&done),
            Self::Measured => thread_time() - start,
        };
        (done, cost)
    }
}

/// It stands still while other programs have the processor.
#[cfg(unix)]
fn thread_time() -> Duration {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: the call writes only to `time`.
    assert_eq!(unsafe { libc::clock_gettime(libc::CLOCK_THREAD_CPUTIME_ID, &mut time) }, 0);
    Duration::new(time.tv_sec as u64, time.tv_nsec as u32)
}

#[cfg(not(unix))]
fn thread_time() -> Duration {
    static START: std::sync::LazyLock<std::time::Instant> = std::sync::LazyLock::new(std::time::Instant::now);
    START.elapsed()
}
