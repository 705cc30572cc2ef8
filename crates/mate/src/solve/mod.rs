//! Solves a whole problem: which searches it needs, how they split, and how their answers merge.

mod knowledge;
mod line;
mod plan;
mod problem;
mod question;
mod subtree;
#[cfg(test)]
mod tests;
mod tree_plan;
#[cfg(test)]
mod tree_tests;

pub use knowledge::{BadAnswer, Bounds, Key, Knowledge, Solution};
pub use plan::{Limit, Limits, Plan, Split, Wanted};
pub use problem::{Goal, Mover, Problem};
pub use question::{Answer, Part, Question, Slice};
pub use subtree::{SubtreeQuestion, Unbuilt};
pub use tree_plan::TreePlan;
