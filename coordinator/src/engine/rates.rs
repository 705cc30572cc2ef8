//! How fast a worker has been of late.

use plymill_scheduler::Moment;

/// What happened this many seconds ago has faded to about a third of its weight.
const MEMORY_SECONDS: f64 = 5.0;

#[derive(Default)]
pub(super) struct Rate {
    count: u64,
    at: Moment,
    weighted_count: f64,
    weighted_seconds: f64,
}

impl Rate {
    pub(super) fn starting(at: Moment) -> Self {
        Self { at, ..Self::default() }
    }

    /// Takes the count since the start.
    pub(super) fn note(&mut self, count: u64, now: Moment) {
        let seconds = (now - self.at).as_secs_f64();
        let kept = (-seconds / MEMORY_SECONDS).exp();
        self.weighted_count = kept * self.weighted_count + count.saturating_sub(self.count) as f64;
        self.weighted_seconds = kept * self.weighted_seconds + seconds;
        self.count = count;
        self.at = now;
    }

    pub(super) fn per_second(&self) -> f64 {
        if self.weighted_seconds > 0.0 { self.weighted_count / self.weighted_seconds } else { 0.0 }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_steady_rate_is_exact_and_fades_when_the_work_stops() {
        let mut rate = Rate::default();
        for second in 1..=3 {
            rate.note(50 * second, Moment::from_secs(second));
        }
        assert!((rate.per_second() - 50.0).abs() < 1e-9);
        for second in 4..=33 {
            rate.note(150, Moment::from_secs(second));
        }
        assert!(rate.per_second() < 0.5);
    }
}
