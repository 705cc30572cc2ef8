//! Names the themes of a mate and estimates its difficulty.

mod theme;

pub use theme::Theme;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Grade {
    /// In the order of their names.
    pub themes: Vec<Theme>,
    /// An estimated Lichess rating.
    pub difficulty: u16,
}
