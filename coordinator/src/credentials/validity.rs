//! How long a certificate lasts, and when that is worth a warning.

use std::convert::Infallible;
use std::fmt::{self, Display};
use std::time::SystemTime;

use time::{Date, Duration, OffsetDateTime};

const NOTICE: Duration = Duration::days(30);
const LONGEST_FOR_APPLE: Duration = Duration::days(825);
/// Another machine's clock may be behind.
const CLOCK_SKEW: Duration = Duration::DAY;
/// The clock is read often, since it may jump and a machine may sleep.
const WATCH_GAP: std::time::Duration = std::time::Duration::from_secs(1);

#[derive(Clone, Copy)]
pub struct Validity {
    pub(super) start: OffsetDateTime,
    pub(super) end: OffsetDateTime,
}

/// Its words change once a day at most.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Concern {
    Expired { days_ago: i64 },
    Expiring { days_left: i64 },
    TooLong { days: i64 },
}

fn now() -> OffsetDateTime {
    OffsetDateTime::UNIX_EPOCH + SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default()
}

impl Validity {
    pub(super) fn from_now(length: Duration) -> Self {
        Self { start: now() - CLOCK_SKEW, end: now() + length }
    }

    /// In UTC.
    pub fn last_day(self) -> Date {
        self.end.date()
    }

    /// What an operator should be told now, if anything.
    pub fn warning(self) -> Option<String> {
        let concern = self.concern(now())?;
        Some(format!(
            "the certificate, which ends on {}, {concern}; renew it with `plymill credentials renew`, \
             and restart the coordinator",
            self.last_day()
        ))
    }

    /// Logs each new warning.
    pub(crate) async fn watch(self) -> Infallible {
        let mut last = None;
        loop {
            let warning = self.warning();
            if let Some(warning) = warning.as_ref().filter(|_| warning != last) {
                tracing::warn!("{warning}");
            }
            last = warning;
            tokio::time::sleep(WATCH_GAP).await;
        }
    }

    fn concern(self, now: OffsetDateTime) -> Option<Concern> {
        let (left, length) = (self.end - now, self.end - self.start);
        if left.is_negative() {
            Some(Concern::Expired { days_ago: -left.whole_days() })
        } else if left < NOTICE {
            Some(Concern::Expiring { days_left: left.whole_days() })
        } else {
            (length > LONGEST_FOR_APPLE).then(|| Concern::TooLong { days: length.whole_days() })
        }
    }
}

impl Display for Concern {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Expired { days_ago: 0 } => write!(out, "has expired, so callers refuse it"),
            Self::Expired { days_ago: 1 } => write!(out, "expired a day ago, so callers refuse it"),
            Self::Expired { days_ago } => write!(out, "expired {days_ago} days ago, so callers refuse it"),
            Self::Expiring { days_left: 0 } => write!(out, "expires within a day"),
            Self::Expiring { days_left } => write!(out, "expires within {} days", days_left + 1),
            Self::TooLong { days } => write!(
                out,
                "lasts {days} days, and Apple's systems refuse more than {}",
                LONGEST_FOR_APPLE.whole_days()
            ),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_thirty_days_and_all_after_them_each_have_a_warning_of_their_own() {
        let validity = Validity::from_now(Duration::days(730));
        let concerns = [-721, -719, -697, -695, -1, 1, 25]
            .map(|hours| validity.concern(validity.end + Duration::hours(hours)));
        let [expiring, expired] = [
            |days_left| Some(Concern::Expiring { days_left }),
            |days_ago| Some(Concern::Expired { days_ago }),
        ];
        assert_eq!(
            concerns,
            [None, expiring(29), expiring(29), expiring(28), expiring(0), expired(0), expired(1)]
        );
    }
}
