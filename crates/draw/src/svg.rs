//! Writes a scene as SVG, with each letter and each word defined once as an outline.

use std::collections::HashMap;

use tiny_skia::{Path, PathSegment, Point};

use crate::scene::{Area, Pen, Scene, Shape};

impl Scene {
    pub fn to_svg(&self) -> String {
        self.to_svg_with_ids("g")
    }

    /// Each id is `prefix` and a number.
    pub(crate) fn to_svg_with_ids(&self, prefix: &str) -> String {
        let Self { width, height, background, title, shapes } = self;
        let title = escaped(title);
        let mut definitions = Definitions { prefix: prefix.into(), ..Definitions::default() };
        let body: String = shapes.iter().map(|shape| element(shape, &mut definitions) + "\n").collect();
        format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" \
             viewBox=\"0 0 {width} {height}\" stroke-linecap=\"round\" stroke-linejoin=\"round\">\n\
             <title>{title}</title>\n<defs>\n{}</defs>\n\
             <rect width=\"{width}\" height=\"{height}\" fill=\"{background}\"/>\n{body}</svg>\n",
            definitions.markup
        )
    }
}

/// The texts among these shapes, as paths that need no definitions.
pub(crate) fn outlines(shapes: &[Shape]) -> String {
    let text = |shape: &Shape| {
        let Shape::Text { text, left, baseline, color } = shape else { return None };
        let paths: String = text
            .outlines
            .iter()
            .map(|(_, outline)| format!(r#"<path d="{}"/>"#, path_data(outline)))
            .collect();
        let (x, y) = (short(*left), short(*baseline));
        let scale = text.scale;
        Some(format!(r#"<g transform="translate({x} {y}) scale({scale:.5})" fill="{color}">{paths}</g>"#))
    };
    shapes.iter().filter_map(text).collect()
}

/// XML has no way to write most control characters.
fn escaped(text: &str) -> String {
    let is_forbidden = |letter: char| letter.is_control() || matches!(letter, '\u{FFFE}' | '\u{FFFF}');
    text.replace(is_forbidden, " ").replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

#[derive(Default)]
struct Definitions {
    prefix: String,
    ids: HashMap<String, String>,
    markup: String,
}

impl Definitions {
    fn id_of(&mut self, content: String) -> String {
        let next = format!("{}{}", self.prefix, self.ids.len());
        self.ids
            .entry(content)
            .or_insert_with_key(|content| {
                self.markup += &format!("<g id=\"{next}\">{content}</g>\n");
                next
            })
            .clone()
    }
}

fn element(shape: &Shape, definitions: &mut Definitions) -> String {
    match shape {
        &Shape::Block { area: Area { left, top, width, height }, radius, color } => {
            let [x, y, width, height, radius] = [left, top, width, height, radius].map(short);
            format!(
                r#"<rect x="{x}" y="{y}" width="{width}" height="{height}" rx="{radius}" fill="{color}"/>"#
            )
        }
        Shape::Line { path, pen: Pen { color, width, dots } } => {
            let dots = dots.map(|gap| format!(r#" stroke-dasharray="{} {}""#, Pen::DOT, short(gap)));
            let data = path_data(path);
            let width = short(*width);
            let dots = dots.unwrap_or_default();
            format!(r#"<path d="{data}" fill="none" stroke="{color}" stroke-width="{width}"{dots}/>"#)
        }
        Shape::Text { text, left, baseline, color } => {
            let letters = text.outlines.iter().map(|(offset, outline)| {
                let letter = definitions.id_of(format!(r#"<path d="{}"/>"#, path_data(outline)));
                format!(r##"<use href="#{letter}" x="{offset:.0}"/>"##)
            });
            let letters = letters.collect();
            let word = definitions.id_of(letters);
            let (x, y) = (short(*left), short(*baseline));
            let scale = text.scale;
            format!(
                r##"<use href="#{word}" transform="translate({x} {y}) scale({scale:.5})" fill="{color}"/>"##
            )
        }
    }
}

fn path_data(path: &Path) -> String {
    let command = |letter: char, points: &[Point]| {
        let points: Vec<_> =
            points.iter().map(|point| format!("{} {}", short(point.x), short(point.y))).collect();
        format!("{letter}{}", points.join(" "))
    };
    let commands = path.segments().map(|segment| match segment {
        PathSegment::MoveTo(to) => command('M', &[to]),
        PathSegment::LineTo(to) => command('L', &[to]),
        PathSegment::QuadTo(via, to) => command('Q', &[via, to]),
        PathSegment::CubicTo(first, second, to) => command('C', &[first, second, to]),
        PathSegment::Close => command('Z', &[]),
    });
    commands.collect()
}

fn short(pixels: f32) -> f32 {
    (pixels * 100.0).round() / 100.0
}
