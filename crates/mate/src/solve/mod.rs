//! Solves a whole problem: which searches it needs, how they split, and how their answers merge.

mod allowance;
mod answering;
mod branch;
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

pub use allowance::{Limit, Limits, Slice};
pub use knowledge::{BadAnswer, Bounds, KeyMove, Knowledge, Solution};
pub use plan::{Capacity, Plan, Split, Standing, Wanted};
pub use problem::{Goal, Problem};
pub use question::{Answer, Part, Question};
pub use split_point::SplitPoint;
pub use subtree::{SubtreeQuestion, Unbuilt};
pub use tree_plan::TreePlan;
