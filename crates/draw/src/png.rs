//! Rasterises a scene as PNG.

use std::io;

use tiny_skia::{
    Color, FillRule, LineCap, LineJoin, Paint, Path, PathBuilder, Pixmap, Stroke, StrokeDash, Transform,
};

use crate::rgb::Rgb;
use crate::scene::{Area, Pen, Scene, Shape};

impl Scene {
    pub fn to_png(&self) -> io::Result<Vec<u8>> {
        self.to_pixels()?.encode_png().map_err(io::Error::other)
    }

    pub(crate) fn to_pixels(&self) -> io::Result<Pixmap> {
        let mut pixmap = Pixmap::new(self.width, self.height).ok_or(io::ErrorKind::InvalidInput)?;
        pixmap.fill(color(self.background));
        for shape in &self.shapes {
            rasterise(shape, &mut pixmap);
        }
        Ok(pixmap)
    }
}

fn rasterise(shape: &Shape, pixmap: &mut Pixmap) {
    match shape {
        &Shape::Block { area, radius, color } => {
            if let Some(path) = rounded(area, radius) {
                pixmap.fill_path(&path, &paint(color), FillRule::Winding, Transform::identity(), None);
            }
        }
        Shape::Line { path, pen } => {
            let stroke = Stroke {
                width: pen.width,
                line_cap: LineCap::Round,
                line_join: LineJoin::Round,
                dash: pen.dots.and_then(|gap| StrokeDash::new(vec![Pen::DOT, gap], 0.0)),
                ..Stroke::default()
            };
            pixmap.stroke_path(path, &paint(pen.color), &stroke, Transform::identity(), None);
        }
        Shape::Text { text, left, baseline, color } => {
            let start = Transform::from_translate(*left, *baseline).pre_scale(text.scale, text.scale);
            for (offset, outline) in &text.outlines {
                let place = start.pre_translate(*offset, 0.0);
                pixmap.fill_path(outline, &paint(*color), FillRule::Winding, place, None);
            }
        }
    }
}

fn color(Rgb([red, green, blue]): Rgb) -> Color {
    Color::from_rgba8(red, green, blue, u8::MAX)
}

fn paint(rgb: Rgb) -> Paint<'static> {
    let mut paint = Paint::default();
    paint.set_color(color(rgb));
    paint
}

fn rounded(area: Area, radius: f32) -> Option<Path> {
    // With its handles this far from the corner, a cubic curve follows a quarter circle.
    let handle = radius * 0.4477;
    let (left, top, right, bottom) = (area.left, area.top, area.right(), area.bottom());
    let mut path = PathBuilder::new();
    path.move_to(left, top + radius);
    path.cubic_to(left, top + handle, left + handle, top, left + radius, top);
    path.line_to(right - radius, top);
    path.cubic_to(right - handle, top, right, top + handle, right, top + radius);
    path.line_to(right, bottom - radius);
    path.cubic_to(right, bottom - handle, right - handle, bottom, right - radius, bottom);
    path.line_to(left + radius, bottom);
    path.cubic_to(left + handle, bottom, left, bottom - handle, left, bottom - radius);
    path.close();
    path.finish()
}
