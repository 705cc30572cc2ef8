//! Proves forced mates.

mod board;
mod budget;
mod hunt;
mod perft;
mod review;
mod search;
mod solve;
mod table;
#[cfg(test)]
mod testing;

pub use budget::{Budget, Stopped};
pub use hunt::{TRAITS, traits_of_attacks};
pub use perft::perft;
pub use plymill_control::Control;
pub use review::{Audit, Detail, Dual, Failure, Review, ReviewQuestion};
pub use search::Searcher;
pub use solve::{
    Answer, BadAnswer, Bounds, Capacity, Goal, KeyMove, Knowledge, Limit, Limits, Part, Plan, Problem,
    Question, Slice, Solution, Split, SplitPoint, Standing, SubtreeQuestion, TreePlan, Unbuilt, Wanted,
};
pub use table::{Fact, Table};
