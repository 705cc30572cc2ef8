//! What the records of one job must hold. That they are all there and whole is the store's own check.

use crate::BadRecord;

pub trait Checker {
    /// How many inputs the job has.
    fn inputs(&self) -> u64;

    fn input(&self, input: &[u8]) -> Result<(), BadRecord>;

    /// Also counts the result.
    fn result(&mut self, finished: FinishedItem) -> Result<(), BadRecord>;

    /// Whether the job's summary is the sum of the results that were counted.
    fn summary_agrees(&self) -> bool;

    /// As [`Planner::is_settled`](crate::Planner::is_settled), for the results that were counted.
    fn is_settled(&self) -> bool {
        false
    }
}

#[derive(Clone, Copy)]
pub struct FinishedItem<'a> {
    pub item: u64,
    /// If it is missing, either the kind keeps no inputs or that has been reported.
    pub input: Option<&'a [u8]>,
    pub result: &'a [u8],
    pub blob: Option<&'a [u8]>,
}
