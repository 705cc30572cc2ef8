//! Pawn Wars: the rules, the planes, exact endings, the searches for self-play and match play, and game records.
//!
//! ```
//! use plymill_pawnwars::{Game, Position, SelfPlay, Settings};
//!
//! let mut records = Vec::new();
//! let games = [(1, Position::default())].into_iter();
//! SelfPlay::default().play(&Settings::default(), None, games, |_| true, |_, record| records.push(record))?;
//! assert!(Game::decode(&records[0])?.ply_count() >= 9);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod adjudicator;
mod blunders;
mod drills;
mod evaluator;
mod incentive;
mod lazy;
mod plain;
mod player;
mod random;
mod record;
mod rules;
mod score;
mod search;
mod selfplay;
mod settings;
mod sprt;
mod starts;
mod tablebase;

pub use adjudicator::Adjudicator;
pub use blunders::{Blunders, EndingSample};
pub use drills::drills;
pub use incentive::{Incentives, KingIncentive};
pub use player::{Player, Proven, Thought};
pub use record::{Game, Ply, RecordError, Recorder};
pub use rules::{Ending, FenError, Line, Move, Position, View};
pub use score::{Score, colour_of_a};
pub use selfplay::SelfPlay;
pub use settings::{ImpossibleSetting, Root, SearchSettings, Settings};
pub use sprt::{Hypothesis, Sprt};
pub use starts::Starts;
pub use tablebase::{EXACT_PAWNS, Outcome, Solution, Tablebase, Unsolved};
