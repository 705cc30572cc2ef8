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

pub use budget::{Budget, Control, Stopped};
pub use hunt::{TRAITS, traits_of_attacks};
pub use perft::perft;
pub use review::{Audit, Detail, Dual, Failure, Review, ReviewQuestion};
pub use search::{MAX_DISTANCE, Searcher};
pub use solve::{
    Answer, BadAnswer, Bounds, Crew, Goal, Key, Knowledge, Limit, Limits, Mover, Part, Plan, Problem,
    Question, Sketch, Slice, Solution, Split, Standing, SubtreeQuestion, TreePlan, Unbuilt, Wanted,
};
pub use table::{Fact, Table};
