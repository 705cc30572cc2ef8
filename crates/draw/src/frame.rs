//! A board above a caption, alone or as one picture of an animation.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use shakmaty::{Board, Square};

use crate::board::{self, FRAME, SQUARES_ACROSS};
use crate::font::Font;
use crate::rgb::Rgb;
use crate::scene::Scene;

const SQUARE: f32 = 48.0;
pub(crate) const WIDTH: u16 = (SQUARES_ACROSS * SQUARE) as u16;
pub(crate) const HEIGHT: u16 = WIDTH + 32;

pub struct Frame {
    pub board: Board,
    /// Such as the squares of the last move.
    pub marked: Vec<Square>,
    pub caption: String,
}

impl Frame {
    /// It may stand in one page with others, since different pictures share no ids.
    pub fn to_inline_svg(&self) -> String {
        let scene = self.scene(&Font::default());
        let hash = BuildHasherDefault::<DefaultHasher>::default().hash_one(&scene.title);
        scene.to_svg_with_ids(&format!("g{hash:x}-"))
    }

    pub(crate) fn scene(&self, font: &Font) -> Scene {
        let (width, height) = (WIDTH.into(), HEIGHT.into());
        let title = format!("{} ({})", self.caption, self.board);
        let mut scene = Scene { width, height, background: FRAME, title, shapes: Vec::new() };
        board::draw(&mut scene, &self.board, &self.marked, font, (0.0, 0.0), SQUARE);
        let middle = (f32::from(WIDTH) / 2.0, f32::from(WIDTH + HEIGHT) / 2.0 - 3.0);
        scene.centered_text(font.set(&self.caption, 16.0), middle, Rgb::hex(0xFFFFFF));
        scene
    }
}
