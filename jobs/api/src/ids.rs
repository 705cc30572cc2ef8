//! Names for jobs, workers and units.

use std::fmt;
use std::ops::RangeInclusive;
use std::str::FromStr;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct JobId(pub u64);

impl fmt::Display for JobId {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(out)
    }
}

/// Tells a job from any other with its id. A store that is restored or made anew gives ids out again.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct JobStamp {
    pub id: JobId,
    pub created_unix_ms: u64,
}

#[derive(Debug, thiserror::Error)]
#[error("a job's stamp is its id, \"@\" and the time of its creation in milliseconds")]
pub struct BadStamp;

impl fmt::Display for JobStamp {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}@{}", self.id, self.created_unix_ms)
    }
}

impl FromStr for JobStamp {
    type Err = BadStamp;

    fn from_str(text: &str) -> Result<Self, BadStamp> {
        let (id, created) = text.split_once('@').ok_or(BadStamp)?;
        let number = |digits: &str| digits.parse().map_err(|_| BadStamp);
        Ok(Self { id: JobId(number(id)?), created_unix_ms: number(created)? })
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
