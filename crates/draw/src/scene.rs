//! A picture as a list of shapes, from which both file formats are made.

use tiny_skia::{Path, PathBuilder};

use crate::font::Text;
use crate::rgb::Rgb;

pub struct Scene {
    pub(crate) width: u32,
    pub(crate) height: u32,
    pub(crate) background: Rgb,
    /// What the picture shows.
    pub(crate) title: String,
    /// From back to front.
    pub(crate) shapes: Vec<Shape>,
}

pub(crate) enum Shape {
    Block { area: Area, radius: f32, color: Rgb },
    Line { path: Path, pen: Pen },
    Text { text: Text, left: f32, baseline: f32, color: Rgb },
}

/// Its ends and corners are round.
#[derive(Clone, Copy)]
pub(crate) struct Pen {
    pub color: Rgb,
    pub width: f32,
    /// The distance between dots, if the line is dotted.
    pub dots: Option<f32>,
}

impl Pen {
    /// The length of a dot. Some viewers draw nothing for a length of 0.
    pub(crate) const DOT: f32 = 0.1;

    pub(crate) fn solid(color: Rgb, width: f32) -> Self {
        Self { color, width, dots: None }
    }

    pub(crate) fn dotted(color: Rgb, width: f32) -> Self {
        Self { color, width, dots: Some(2.0 * width) }
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Area {
    pub left: f32,
    pub top: f32,
    pub width: f32,
    pub height: f32,
}

impl Area {
    pub(crate) fn around(x: f32, y: f32, width: f32, height: f32) -> Self {
        Self { left: x - width / 2.0, top: y - height / 2.0, width, height }
    }

    pub(crate) fn right(self) -> f32 {
        self.left + self.width
    }

    pub(crate) fn bottom(self) -> f32 {
        self.top + self.height
    }

    pub(crate) fn center(self) -> (f32, f32) {
        (self.left + self.width / 2.0, self.top + self.height / 2.0)
    }

    pub(crate) fn grown(self, by: f32) -> Self {
        let (x, y) = self.center();
        Self::around(x, y, self.width + 2.0 * by, self.height + 2.0 * by)
    }
}

impl Scene {
    pub(crate) fn block(&mut self, area: Area, radius: f32, color: Rgb) {
        let thickness = area.width.min(area.height);
        // The rasteriser logs a warning for a shape too thin to see.
        if thickness > 0.01 {
            self.shapes.push(Shape::Block { area, radius: radius.clamp(0.0, thickness / 2.0), color });
        }
    }

    pub(crate) fn disc(&mut self, x: f32, y: f32, radius: f32, color: Rgb) {
        self.block(Area::around(x, y, 2.0 * radius, 2.0 * radius), radius, color);
    }

    pub(crate) fn line(&mut self, path: PathBuilder, pen: Pen) {
        self.shapes.extend(path.finish().map(|path| Shape::Line { path, pen }));
    }

    /// Straight strokes, each `[x, y, x, y]` from an origin and in units of `scale`.
    pub(crate) fn strokes(&mut self, (x, y): (f32, f32), scale: f32, strokes: &[[f32; 4]], pen: Pen) {
        let mut path = PathBuilder::new();
        for [x1, y1, x2, y2] in strokes {
            path.move_to(x + x1 * scale, y + y1 * scale);
            path.line_to(x + x2 * scale, y + y2 * scale);
        }
        self.line(path, pen);
    }

    pub(crate) fn text(&mut self, text: Text, left: f32, middle: f32, color: Rgb) {
        let baseline = text.baseline(middle).round();
        self.shapes.push(Shape::Text { text, left, baseline, color });
    }

    pub(crate) fn centered_text(&mut self, text: Text, (x, y): (f32, f32), color: Rgb) {
        let left = x - text.width / 2.0;
        self.text(text, left, y, color);
    }
}
