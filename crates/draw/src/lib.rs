//! Draws boards, trees and charts, as SVG or PNG.

mod animation;
mod board;
mod chart;
mod diagram;
mod font;
mod frame;
mod graph;
mod png;
mod rgb;
mod scene;
mod svg;

pub use animation::write_gif;
pub use chart::{Chart, Point, Series};
pub use diagram::{diagram, diagram_figures};
pub use font::{Font, NotAFont};
pub use frame::Frame;
pub use graph::{Graph, LONGEST_SIDE, NoRoom, Palette, Skip, Style};
pub use rgb::{NotAColor, Rgb};
pub use scene::Scene;
