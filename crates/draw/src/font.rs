//! Measures text and turns it into outlines, so that no picture depends on an installed font.

use std::collections::HashMap;
use std::sync::Arc;

use tiny_skia::{Path, PathBuilder};
use ttf_parser::{Face, OutlineBuilder};

/// The size at which every outline is kept. Its baseline is at 0, and y grows downwards.
pub(crate) const EM: f32 = 1000.0;
/// How far above the baseline the middle of a capital is.
const MIDDLE: f32 = 0.36 * EM;
/// How far from that middle ink may go before a text is shrunk.
const REACH: f32 = 0.7 * EM;

#[derive(Debug, thiserror::Error)]
#[error("it is not a TrueType or OpenType font ({0})")]
pub struct NotAFont(ttf_parser::FaceParsingError);

/// The default is DejaVu Sans, which also supplies the letters that another font lacks.
#[derive(Clone)]
pub struct Font {
    glyphs: HashMap<char, Glyph>,
}

#[derive(Clone)]
struct Glyph {
    outline: Option<Arc<Path>>,
    advance: f32,
}

/// Outlines on one baseline.
#[derive(Clone)]
pub(crate) struct Text {
    /// Each with its distance from the left edge, before scaling.
    pub outlines: Vec<(f32, Arc<Path>)>,
    pub scale: f32,
    /// In pixels, overhanging ink included.
    pub width: f32,
}

impl Text {
    /// The baseline that centres the text on `middle`.
    pub(crate) fn baseline(&self, middle: f32) -> f32 {
        middle + MIDDLE * self.scale
    }
}

impl Default for Font {
    fn default() -> Self {
        Self { glyphs: glyphs(&built_in_face(), usual_letters()).collect() }
    }
}

impl Font {
    pub fn parse(file: &[u8]) -> Result<Self, NotAFont> {
        let mut font = Self::default();
        font.glyphs.extend(glyphs(&Face::parse(file, 0).map_err(NotAFont)?, usual_letters()));
        Ok(font)
    }

    /// The default, which also knows the letters of `text` that DejaVu Sans has.
    pub(crate) fn for_text(text: &str) -> Self {
        let letters = usual_letters().chain(text.chars().filter(|letter| !letter.is_ascii()));
        Self { glyphs: glyphs(&built_in_face(), letters).collect() }
    }

    /// The result is at most 1.4 times as tall as `size`.
    pub(crate) fn set(&self, text: &str, size: f32) -> Text {
        let mut outlines = Vec::new();
        let mut pen = 0.0;
        let mut left = 0.0_f32;
        let mut right = 0.0_f32;
        let mut reach = REACH;
        for glyph in text.chars().filter_map(|letter| self.glyphs.get(&letter)) {
            if let Some(outline) = &glyph.outline {
                let ink = outline.bounds();
                left = left.min(pen + ink.left());
                right = right.max(pen + ink.right());
                reach = reach.max(-ink.top() - MIDDLE).max(ink.bottom() + MIDDLE);
                outlines.push((pen, outline.clone()));
            }
            pen += glyph.advance;
        }
        for (offset, _) in &mut outlines {
            *offset -= left;
        }
        let scale = size / EM * REACH / reach;
        Text { outlines, scale, width: (right.max(pen) - left) * scale }
    }
}

pub(crate) fn built_in_face() -> Face<'static> {
    Face::parse(dejavu::sans::regular(), 0).expect("the built-in font is valid")
}

fn usual_letters() -> impl Iterator<Item = char> {
    (' '..='~').chain(['…'])
}

fn glyphs(face: &Face, letters: impl Iterator<Item = char>) -> impl Iterator<Item = (char, Glyph)> {
    letters.filter_map(|letter| {
        let advance = f32::from(face.glyph_hor_advance(face.glyph_index(letter)?)?) * scale(face);
        let outline = outline(face, letter).map(Arc::new);
        (outline.is_some() || letter == ' ').then_some((letter, Glyph { outline, advance }))
    })
}

fn scale(face: &Face) -> f32 {
    EM / f32::from(face.units_per_em())
}

pub(crate) fn outline(face: &Face, letter: char) -> Option<Path> {
    let mut glyph_path = GlyphPath { path: PathBuilder::new(), scale: scale(face) };
    face.outline_glyph(face.glyph_index(letter)?, &mut glyph_path)?;
    glyph_path.path.finish()
}

struct GlyphPath {
    path: PathBuilder,
    scale: f32,
}

impl GlyphPath {
    /// Whole numbers are exact enough at this size, and keep an SVG short.
    fn place(&self, x: f32, y: f32) -> [f32; 2] {
        [(x * self.scale).round(), (-y * self.scale).round()]
    }
}

impl OutlineBuilder for GlyphPath {
    fn move_to(&mut self, x: f32, y: f32) {
        let [x, y] = self.place(x, y);
        self.path.move_to(x, y);
    }

    fn line_to(&mut self, x: f32, y: f32) {
        let [x, y] = self.place(x, y);
        self.path.line_to(x, y);
    }

    fn quad_to(&mut self, x1: f32, y1: f32, x: f32, y: f32) {
        let [x1, y1] = self.place(x1, y1);
        let [x, y] = self.place(x, y);
        self.path.quad_to(x1, y1, x, y);
    }

    fn curve_to(&mut self, x1: f32, y1: f32, x2: f32, y2: f32, x: f32, y: f32) {
        let [x1, y1] = self.place(x1, y1);
        let [x2, y2] = self.place(x2, y2);
        let [x, y] = self.place(x, y);
        self.path.cubic_to(x1, y1, x2, y2, x, y);
    }

    fn close(&mut self) {
        self.path.close();
    }
}
