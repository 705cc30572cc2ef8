//! Which failed calls are worth repeating, and how long to wait first.

use std::error::Error;
use std::time::Duration;

use tonic::{Code, Status};

const FIRST_PAUSE: Duration = Duration::from_millis(50);
const LONGEST_PAUSE: Duration = Duration::from_secs(2);

/// Whether the call failed on the way, rather than being refused by the coordinator.
pub fn is_transient(status: &Status) -> bool {
    // tonic gives a broken connection various codes, but only such a status has a local cause.
    status.source().is_some()
        || matches!(
            status.code(),
            Code::Unavailable | Code::Cancelled | Code::DeadlineExceeded | Code::Unknown
        )
}

/// Pauses that double, with jitter so that many callers do not return at once.
#[derive(Debug)]
pub struct Backoff(Duration);

impl Default for Backoff {
    fn default() -> Self {
        Self(FIRST_PAUSE)
    }
}

impl Backoff {
    pub async fn pause(&mut self) {
        tokio::time::sleep(self.0.mul_f64(0.5 + fastrand::f64() / 2.0)).await;
        self.0 = (self.0 * 2).min(LONGEST_PAUSE);
    }
}
