//! Proves forced mates.

mod board;
mod budget;
mod endings;
mod fifty_moves;
mod forced;
mod help;
mod hunt;
mod mine;
pub mod model;
mod notes;
mod perft;
mod phases;
mod review;
mod search;
mod solve;
mod table;
#[cfg(test)]
mod testing;

pub use budget::{Budget, Stopped};
pub use fifty_moves::{FiftyMoveSearch, is_before_draw};
pub use help::{BadFork, Fork, Listing};
pub use mine::{Chance, Combination, Miner, Mining};
pub use model::{TRAITS, traits_of_attacks};
pub use notes::Notes;
pub use perft::perft;
pub use phases::{PhasesAnswer, PhasesQuestion};
pub use plymill_control::Control;
pub use review::{Audit, Detail, Dual, Failure, Review, ReviewQuestion};
pub use search::Searcher;
pub use solve::{
    Answer, BadAnswer, Bookmark, Bounds, Built, Capacity, Change, Goal, KeyMove, Knowledge, Limit, Limits,
    NotWon, Part, Plan, Problem, Question, Slice, Solution, Split, SplitPoint, Standing, Subtree,
    SubtreeAnswer, SubtreeOutcome, SubtreeQuestion, TreePlan, Wanted, slice_after,
};
pub use table::{Fact, Table};
