//! Solves a whole problem: which searches it needs, how they split, and how their answers merge.

mod allowance;
mod answering;
mod branch;
mod chase;
mod knowledge;
mod line;
mod plan;
mod problem;
mod question;
mod sketch;
mod subtree;
#[cfg(test)]
mod tests;
mod tree_plan;
#[cfg(test)]
mod tree_tests;

pub use allowance::{Limit, Limits, Slice};
pub use branch::Sketch;
pub use knowledge::{BadAnswer, Bounds, Key, Knowledge, Solution};
pub use plan::{Crew, Plan, Split, Standing, Wanted};
pub use problem::{Goal, Mover, Problem};
pub use question::{Answer, Part, Question};
pub use subtree::{SubtreeQuestion, Unbuilt};
pub use tree_plan::TreePlan;
