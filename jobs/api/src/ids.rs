//! Names for jobs, workers and units.

use std::fmt;
use std::ops::RangeInclusive;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct JobId(pub u64);

impl fmt::Display for JobId {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(out)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct WorkerId(pub u64);

/// Tells a unit from the others of its item. It means nothing outside the planner, and is never stored.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct PartId(pub u64);

/// A unit within its job: one question about one item, such as a puzzle. Items count from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct UnitId {
    pub item: u64,
    pub part: PartId,
}

impl UnitId {
    pub fn all_of(item: u64) -> RangeInclusive<Self> {
        Self { item, part: PartId(u64::MIN) }..=Self { item, part: PartId(u64::MAX) }
    }
}
