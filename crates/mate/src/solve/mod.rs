//! Solves a whole problem: which searches it needs, how they split, and how their answers merge.

mod allowance;
mod answering;
mod branch;
mod builder;
mod hunt_schedule;
mod knowledge;
mod line;
mod plan;
mod problem;
mod question;
mod split_point;
mod stage;
mod subtree;
#[cfg(test)]
mod tests;
mod tree_plan;
#[cfg(test)]
mod tree_tests;

pub use allowance::{Limit, Limits, Slice, slice_after};
pub use knowledge::{BadAnswer, Bounds, KeyMove, Knowledge, Solution};
pub use plan::{Capacity, Change, Plan, Split, Standing, Wanted};
pub use problem::{Goal, Problem};
pub use question::{Answer, Part, Question};
pub use split_point::SplitPoint;
pub(crate) use subtree::Drafts;
pub use subtree::{Bookmark, NotWon, Subtree, SubtreeAnswer, SubtreeOutcome, SubtreeQuestion};
pub use tree_plan::{Built, TreePlan};
