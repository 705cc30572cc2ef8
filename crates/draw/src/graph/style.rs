//! What a user may choose about a tree's picture, and the sizes that follow.

use shakmaty::Color;

use super::Skip;
use crate::font::Font;
use crate::rgb::Rgb;

/// Sizes are in pixels. Those that are `None` follow the tree.
#[derive(Clone)]
pub struct Style {
    pub width: Option<u32>,
    pub height: Option<u32>,
    pub margin: Option<u32>,
    pub max_label_height: u32,
    pub line_width: Option<f32>,
    pub node_radius: Option<f32>,
    /// From 0, for square corners, to 1.
    pub label_roundness: f32,
    /// From 0, for no border, to 1.
    pub label_border: f32,
    pub outline_forced: bool,
    pub skip: Skip,
    pub font: Font,
    pub palette: Palette,
}

#[derive(Clone, Copy)]
pub struct Palette {
    pub background: Rgb,
    pub forced: Rgb,
    pub mate: Rgb,
    pub depth_ran_out: Rgb,
    pub node: Rgb,
    pub white: Rgb,
    pub black: Rgb,
    /// `None` is light or dark, against what is behind it.
    pub text: Option<Rgb>,
    /// `None` is the mover's colour.
    pub label: Option<Rgb>,
    /// `None` is the colour of the line's edge.
    pub label_border: Option<Rgb>,
}

impl Palette {
    /// The background is light enough for Black's lines and dark enough for White's.
    pub const DEFAULT: Self = Self {
        background: Rgb::hex(0x475166),
        forced: Rgb::hex(0xF07F4F),
        mate: Rgb::hex(0x4ED48A),
        depth_ran_out: Rgb::hex(0xC9A8FA),
        node: Rgb::hex(0x9CC3F5),
        white: Rgb::hex(0xFAF7F0),
        black: Rgb::hex(0x12151C),
        text: None,
        label: None,
        label_border: None,
    };

    pub(super) fn side(&self, side: Color) -> Rgb {
        side.fold_wb(self.white, self.black)
    }

    pub(super) fn text_on(&self, behind: Rgb) -> Rgb {
        self.text.unwrap_or(behind.ink())
    }

    pub(super) fn quiet_text(&self) -> Rgb {
        self.text_on(self.background).mix(self.background, 0.18)
    }
}

/// Sizes in pixels, for one height of label.
#[derive(Clone, Copy)]
pub(super) struct Metrics {
    pub label: f32,
    pub font: f32,
    pub line: f32,
    /// The width of a line with its outline.
    pub outlined: f32,
    pub dot: f32,
    /// The radius of the marks that end a path.
    pub mark: f32,
    /// The least distance between a label, a dot and a fork.
    pub gap: f32,
    pub row: f32,
}

impl Metrics {
    pub(super) fn new(style: &Style, label: u32) -> Self {
        Self::of(label as f32, style.line_width, style.node_radius)
    }

    pub(super) fn of(label: f32, line_width: Option<f32>, node_radius: Option<f32>) -> Self {
        let line = line_width.unwrap_or((label / 11.0).round().max(1.0));
        let outlined = line + 2.0 * (line * 0.7).max(1.0);
        let dot = node_radius.unwrap_or(label / 5.0);
        let mark = (label * 0.4).max(dot).max(outlined * 0.7);
        // An even height keeps the rows' middles on whole pixels.
        let row = 2.0 * ((label.max(2.0 * mark) + label * 0.22) / 2.0).ceil();
        Self { label, font: label * 0.58, line, outlined, dot, mark, gap: label * 0.3 + outlined / 2.0, row }
    }
}
