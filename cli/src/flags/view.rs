//! The values of `--view`.

use clap::ValueEnum;
use plymill_pawnwars::View;

#[derive(Clone, Copy, ValueEnum)]
pub(crate) enum ViewName {
    /// The side to move plays up the board, as a network sees it
    Mover,
    /// White plays up the board
    Absolute,
}

impl From<ViewName> for View {
    fn from(name: ViewName) -> Self {
        match name {
            ViewName::Mover => Self::Mover,
            ViewName::Absolute => Self::Absolute,
        }
    }
}
