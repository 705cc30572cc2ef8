//! What a problem has cost, how many units share it, and how long their slices are.

use std::time::Duration;

use plymill_job_api::Capacity;
use plymill_mate::Slice;
use plymill_proto::v1::Split;

use crate::settings::Settings;

/// A thread that falls idle gets a share of a problem only when a slice ends.
const SHORT_SLICE: Duration = Duration::from_millis(100);
const LONG_SLICE: Duration = Duration::from_secs(1);
/// Sharing out the last of the time more finely would only make more questions.
const LEAST_SLICE: Duration = Duration::from_millis(5);
/// A medium slice is this part of the time that the problem has taken by the clock.
const SLICES_SO_FAR: u32 = 8;
/// How fast a problem spreads while threads are idle, which other problems may want too.
const GROWTH: usize = 4;
/// The planner's work for an answer grows with them.
const MOST_UNITS: usize = 1024;

/// Of a slice on a cluster of several threads.
pub(super) enum Length {
    Short,
    /// It grows with the time that the problem has taken.
    Medium,
    Long,
}

pub(super) struct Pace {
    settings: Settings,
    pub time: Duration,
    pub nodes: u64,
    /// How many units the problem is to have at once.
    pub units: usize,
    /// The cluster's, once an answer has told.
    threads: Option<usize>,
    /// Answers in a row that came no further. Each doubles the slice, since a search may take that long to begin.
    stalls: u32,
}

impl Pace {
    pub(super) fn new(settings: Settings) -> Self {
        let units = if settings.split == Split::Always { GROWTH } else { 1 };
        Self { settings, time: Duration::ZERO, nodes: 0, units, threads: None, stalls: 0 }
    }

    pub(super) fn spend(&mut self, time: Duration, nodes: u64, came_further: bool) {
        self.time = self.time.saturating_add(time);
        self.nodes = self.nodes.saturating_add(nodes);
        self.stalls = if came_further { 0 } else { self.stalls.saturating_add(1) };
    }

    pub(super) fn spread(&mut self, capacity: Capacity) {
        let threads = *self.threads.insert(capacity.threads.clamp(1, MOST_UNITS));
        self.units = match self.settings.split {
            Split::Auto if capacity.has_idle => threads.min(GROWTH * self.units),
            Split::Auto => threads.min(self.units),
            Split::Always => threads.max(GROWTH),
            Split::Never => 1,
        };
    }

    pub(super) fn is_out_of_time(&self) -> bool {
        self.settings.time.is_some_and(|limit| self.time >= limit)
    }

    /// For one of so many units.
    pub(super) fn slice(&self, sharers: usize, length: Length) -> Slice {
        let time = match (self.threads, length) {
            (Some(1), _) | (Some(_), Length::Long) => LONG_SLICE,
            (Some(_), Length::Medium) => self.time / (SLICES_SO_FAR * self.units as u32),
            (Some(_), Length::Short) | (None, _) => SHORT_SLICE,
        };
        let factor = 2_u32.saturating_pow(self.stalls);
        let time = time.max(SHORT_SLICE).saturating_mul(factor).min(LONG_SLICE);
        let share = self.settings.time.map_or(time, |limit| {
            let left = limit.saturating_sub(self.time);
            (left / sharers as u32).max(LEAST_SLICE).min(left)
        });
        let nodes = self.settings.slice_nodes.map(|nodes| nodes.saturating_mul(factor.into()));
        Slice { time: time.min(share), nodes }
    }
}
