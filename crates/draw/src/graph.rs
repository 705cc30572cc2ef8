//! A tree's picture: how much of the tree fits, at what size, and where the parts go.

mod fold;
mod layout;
mod paint;
mod panel;
mod style;
#[cfg(test)]
mod tests;

use plymill_tree::Outline;

pub use self::fold::Skip;
use self::fold::{Folded, Unfolded};
use self::layout::Layout;
use self::panel::Panel;
use self::style::Metrics;
pub use self::style::{Palette, Style};
use crate::scene::Scene;

/// In pixels.
pub const LONGEST_SIDE: u32 = 8192;

// Heights of a label, in pixels. Every other size follows from it.
const NATURAL_LABEL: u32 = 24;
const LEGIBLE_LABEL: u32 = 18;
const SMALLEST_LABEL: u32 = 4;

/// Where the height is free, a tree of up to this many rows is drawn whole.
const MOST_ROWS: usize = 120;
/// A larger one is folded to this many, since it cannot be complete anyway.
const FOLDED_ROWS: usize = 48;
/// Where the width is free.
const MOST_PLIES: usize = 40;

#[derive(Debug, thiserror::Error)]
#[error("the picture has no room for the tree; make it larger, or its margin, lines and dots smaller")]
pub struct NoRoom;

/// A tree that has been fitted to a picture.
pub struct Graph<'a> {
    style: &'a Style,
    layout: Layout,
    panel: Option<Panel<'a>>,
    width: u32,
    height: u32,
    title: String,
}

impl<'a> Graph<'a> {
    pub fn new(outline: &'a Outline, style: &'a Style) -> Result<Self, NoRoom> {
        let shortest_side = style.width.into_iter().chain(style.height).min().unwrap_or(LONGEST_SIDE);
        let margin = style.margin.unwrap_or((shortest_side / 20).min(32)) as f32;
        let inside = |side: Option<u32>| side.unwrap_or(LONGEST_SIDE).min(LONGEST_SIDE) as f32 - 2.0 * margin;
        let unfolded = Unfolded::new(outline, style.skip);
        let fitter =
            Fitter { outline, unfolded, style, width: inside(style.width), height: inside(style.height) };
        let (layout, panel) = fitter.fit().ok_or(NoRoom)?;
        Ok(fitter.arrange(layout, panel, margin))
    }

    /// The length of the longest path that is drawn.
    pub fn plies(&self) -> usize {
        self.layout.plies()
    }

    /// The picture with the moves of the first `plies` plies, each where the whole picture has it.
    pub fn scene(&self, plies: usize) -> Scene {
        let mut scene = Scene {
            width: self.width,
            height: self.height,
            background: self.style.palette.background,
            title: self.title.clone(),
            shapes: Vec::new(),
        };
        if let Some(panel) = &self.panel {
            panel.draw(&mut scene);
        }
        paint::tree(&mut scene, &self.layout, self.style, plies);
        scene
    }
}

/// What is to be drawn, and the most space that it may take.
struct Fitter<'a> {
    outline: &'a Outline,
    unfolded: Unfolded<'a>,
    style: &'a Style,
    width: f32,
    height: f32,
}

type Parts<'a> = (Layout, Option<Panel<'a>>);

impl<'a> Fitter<'a> {
    /// Shrinks the labels while they stay legible, then folds, and only then shrinks them further.
    fn fit(&self) -> Option<Parts<'a>> {
        let Style { width, height, max_label_height, .. } = *self.style;
        let largest = if width.is_some() && height.is_some() {
            max_label_height
        } else {
            max_label_height.min(NATURAL_LABEL)
        };
        let legible = largest.min(LEGIBLE_LABEL);
        let folded = if width.is_some() || height.is_some() { legible } else { largest };
        let whole = || (legible..=largest).rev().find_map(|label| self.whole(label));
        whole().or_else(|| (SMALLEST_LABEL.min(folded)..=folded).rev().find_map(|label| self.folded(label)))
    }

    fn whole(&self, label: u32) -> Option<Parts<'a>> {
        let metrics = Metrics::new(self.style, label);
        let tree = self.unfolded.fold(self.rows(&metrics, MOST_ROWS)?, self.plies(&metrics));
        let parts = tree.is_whole().then(|| self.place(&tree, metrics))??;
        // Larger labels are not worth the board.
        (parts.1.is_some() || label <= LEGIBLE_LABEL).then_some(parts)
    }

    fn folded(&self, label: u32) -> Option<Parts<'a>> {
        let metrics = Metrics::new(self.style, label);
        let rows = self.rows(&metrics, FOLDED_ROWS)?;
        (1..=self.plies(&metrics))
            .rev()
            .find_map(|plies| self.place(&self.unfolded.fold(rows, plies), metrics))
    }

    fn rows(&self, metrics: &Metrics, if_free: usize) -> Option<usize> {
        let rows = (self.height / metrics.row) as usize;
        (rows > 0).then_some(if self.style.height.is_some() { rows } else { rows.min(if_free) })
    }

    /// An upper bound: no column is narrower than three label heights.
    fn plies(&self, metrics: &Metrics) -> usize {
        let plies = (self.width / (3.0 * metrics.label)) as usize;
        plies.clamp(1, if self.style.width.is_some() { 4 * MOST_PLIES } else { MOST_PLIES })
    }

    fn place(&self, tree: &Folded, metrics: Metrics) -> Option<Parts<'a>> {
        let layout = Layout::new(tree, self.outline.first_mover, &self.style.font, metrics);
        let panel = Some(Panel::new(self.outline, &layout, self.style))
            .filter(|panel| panel.area.width <= self.width * 0.45 && panel.area.height <= self.height);
        let beside = panel.as_ref().map_or(0.0, |panel| panel.area.width);
        (beside + layout.width <= self.width).then_some((layout, panel))
    }

    fn arrange(&self, mut layout: Layout, mut panel: Option<Panel<'a>>, margin: f32) -> Graph<'a> {
        let (panel_width, panel_height) =
            panel.as_ref().map_or((0.0, 0.0), |panel| (panel.area.width, panel.area.height));
        let inner_width = self.style.width.map_or(panel_width + layout.width, |_| self.width).ceil();
        let inner_height = self.style.height.map_or(panel_height.max(layout.height), |_| self.height).ceil();
        layout.spread(inner_width - panel_width, inner_height);
        let left = margin + ((inner_width - panel_width - layout.width) / 2.0).floor();
        layout.shift(left + panel_width, margin + ((inner_height - layout.height) / 2.0).floor());
        if let Some(panel) = &mut panel {
            let level_with_root = layout.items[0].y - panel.anchor();
            panel.area.left = left;
            panel.area.top = level_with_root.min(margin + inner_height - panel_height).max(margin).floor();
        }
        let [width, height] = [inner_width, inner_height].map(|inner| (inner + 2.0 * margin) as u32);
        Graph {
            style: self.style,
            layout,
            panel,
            width,
            height,
            title: panel::caption(self.outline).join(". "),
        }
    }
}
