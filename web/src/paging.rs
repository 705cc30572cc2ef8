//! Gathers a page of a job's results, forwards or backwards from a place.

use std::ops::RangeInclusive;
use std::time::{Duration, Instant};

use serde::Deserialize;
use serde_json::{Value, json};

use crate::Answer;

pub(crate) const PER_PAGE: usize = 50;
/// A filter may match few of many rows. After this long, the caller is told where to go on from.
const LONGEST_SCAN: Duration = Duration::from_millis(200);

/// The rows next after one place, or next before one.
#[derive(Clone, Copy, Deserialize)]
pub(crate) struct Place {
    #[serde(default)]
    pub after: u64,
    pub before: Option<u64>,
}

/// Cuts a range of places at each multiple of `length`.
pub(crate) fn stretches(
    places: RangeInclusive<u64>,
    length: u64,
) -> impl DoubleEndedIterator<Item = RangeInclusive<u64>> {
    let (first, last) = places.into_inner();
    let starts = (first / length..=last / length).map(move |number| number * length);
    let parts = starts.map(move |start| first.max(start)..=last.min(start.saturating_add(length - 1)));
    parts.filter(|part| !part.is_empty())
}

impl Place {
    /// Up to the `last` place that the job has.
    pub(crate) fn ahead(self, last: u64) -> RangeInclusive<u64> {
        self.after.saturating_add(1)..=last.min(self.before.unwrap_or(u64::MAX).saturating_sub(1))
    }

    /// The `rows`, nearest first, and the place to go on from in the same direction as `next`, which is null at the end.
    /// The store is read only forwards, so it is read in stretches, each of whose rows comes with its place.
    pub(crate) fn page(
        self,
        last: u64,
        stretch_length: u64,
        mut read: impl FnMut(RangeInclusive<u64>) -> Answer<Vec<(u64, Value)>>,
    ) -> Answer<Value> {
        let (began, is_backwards) = (Instant::now(), self.before.is_some());
        let mut stretches = stretches(self.ahead(last), stretch_length);
        let (mut rows, mut next) = (Vec::new(), None);
        while let Some(stretch) = if is_backwards { stretches.next_back() } else { stretches.next() } {
            if began.elapsed() >= LONGEST_SCAN {
                next = Some(if is_backwards { stretch.end() + 1 } else { stretch.start() - 1 });
                break;
            }
            let mut found = read(stretch)?;
            if is_backwards {
                found.reverse();
            }
            rows.extend(found);
            if rows.len() > PER_PAGE {
                rows.truncate(PER_PAGE);
                next = rows.last().map(|(place, _)| *place);
                break;
            }
        }
        Ok(json!({ "rows": Value::from_iter(rows.into_iter().map(|(_, row)| row)), "next": next }))
    }
}
