//! AND/OR trees: their file formats, how subtrees merge, and how a tree is written for people.

mod file;
mod finder;
mod merge;
mod notation;
mod outline;
mod phases;
mod play;
mod tree;

pub use file::{Document, ReadError};
pub use finder::{FinderView, FinderWriteError};
pub use merge::Merger;
pub use notation::{Notation, TooLong};
pub use outline::{Branch, Ending, Outline, Spot};
pub use phases::{Attack, Defence, ForcedPhases, Phases};
pub use play::Play;
pub use tree::{Edge, Extent, Kind, Node, Size, Tree};
