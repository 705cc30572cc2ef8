//! Names for jobs, workers, leases and units.

use std::ops::RangeInclusive;

use plymill_proto::v1;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct JobId(pub u64);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct WorkerId(pub u64);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct LeaseId(pub u64);

/// A unit within its job: one question about one item, such as a puzzle.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct UnitId {
    pub item: u64,
    pub part: u64,
}

impl UnitId {
    pub(crate) fn all_of(item: u64) -> RangeInclusive<Self> {
        Self { item, part: 0 }..=Self { item, part: u64::MAX }
    }

    pub(crate) fn message(self, job: JobId) -> v1::UnitId {
        v1::UnitId { job: job.0, item: self.item, part: self.part }
    }
}
