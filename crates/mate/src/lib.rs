//! Proves forced mates.

mod board;
mod budget;
mod perft;
mod search;
mod solve;
mod table;
#[cfg(test)]
mod testing;

pub use budget::{Budget, Control, Stopped};
pub use perft::perft;
pub use search::{MAX_DISTANCE, Searcher};
pub use solve::{
    Answer, BadAnswer, Bounds, Goal, Key, Knowledge, Limit, Limits, Mover, Part, Plan, Problem, Question,
    Slice, Solution, Split, SubtreeQuestion, TreePlan, Unbuilt, Wanted,
};
pub use table::Table;
