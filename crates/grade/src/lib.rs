//! Names the themes of a mate and estimates its difficulty.
//!
//! ```
//! use plymill_chess::{legal_move, parse_position};
//! use plymill_grade::{Theme, grade};
//!
//! let (position, _) = parse_position("6k1/5ppp/8/8/8/8/8/R3K3 w - -").unwrap();
//! let grade = grade(&position, &[legal_move(&position, "a1a8").unwrap()]).unwrap();
//! assert_eq!(grade.themes, [Theme::BackRankMate, Theme::MateIn1]);
//! assert!(grade.difficulty < 1000);
//! ```

mod features;
mod line;
mod men;
mod model;
mod patterns;
mod tactics;
mod theme;
mod weights;

use shakmaty::{Chess, Move};

#[doc(hidden)]
pub use features::Features;
use line::Line;
pub use theme::Theme;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Grade {
    /// In the order of their names.
    pub themes: Vec<Theme>,
    /// An estimated Lichess rating, from 400 to 3200.
    pub difficulty: u16,
}

/// Grades the mate that `line` gives. If the line has an even length, the side to move is the one that is mated.
///
/// There is no grade unless the line is legal and its last move mates, nor if a side has more than 16 men.
pub fn grade(position: &Chess, line: &[Move]) -> Option<Grade> {
    let line = Line::play(position, line)?;
    let tested = patterns::patterns(line.last()).into_iter().chain(tactics::tactics(&line));
    let mut themes = Vec::from_iter(tested.filter_map(|(theme, shown)| shown.then_some(theme)));
    themes.sort_unstable();
    Some(Grade { themes, difficulty: model::difficulty(&Features::of(&line)) })
}

/// What the model sees of a mate, for the script that fits it.
#[doc(hidden)]
pub fn features(position: &Chess, line: &[Move]) -> Option<Features> {
    Line::play(position, line).as_ref().map(Features::of)
}
