//! Draws a chess board with its pieces and coordinates, with White at the bottom.

use std::sync::Arc;

use shakmaty::{Board, Color, File, Piece, Rank, Role, Square};
use tiny_skia::{Path, PathBuilder, PathSegment};

use crate::font::{self, EM, Font, Text};
use crate::rgb::Rgb;
use crate::scene::{Area, Scene, Shape};

pub(crate) const LIGHT_SQUARE: Rgb = Rgb::hex(0xF0DDBC);
pub(crate) const DARK_SQUARE: Rgb = Rgb::hex(0xB98F68);
const MARK: Rgb = Rgb::hex(0xE8D22E);
pub(crate) const FRAME: Rgb = Rgb::hex(0x232834);
const PIECE_BODY: Rgb = Rgb::hex(0xFFFFFF);
const PIECE_INK: Rgb = Rgb::hex(0x14120F);

/// A board's side in squares, with half a square of frame at each edge.
pub(crate) const SQUARES_ACROSS: f32 = 9.0;

/// Edges are sharp if the corner and half of `square` are whole pixels.
pub(crate) fn draw(
    scene: &mut Scene,
    board: &Board,
    marked: &[Square],
    font: &Font,
    (left, top): (f32, f32),
    square: f32,
) {
    let side = SQUARES_ACROSS * square;
    scene.block(Area { left, top, width: side, height: side }, square / 6.0, FRAME);
    let x = |file: File| left + square * (1.0 + file.to_u32() as f32);
    let y = |rank: Rank| top + square * (8.0 - rank.to_u32() as f32);
    let area = |at: Square| Area::around(x(at.file()), y(at.rank()), square, square);

    // One light sheet under the dark squares leaves no seams when an SVG is scaled.
    scene.block(Area { left, top, width: side, height: side }.grown(-square / 2.0), 0.0, LIGHT_SQUARE);
    for at in Square::ALL.into_iter().filter(|at| at.is_dark()) {
        scene.block(area(at), 0.0, DARK_SQUARE);
    }
    for &at in marked {
        scene.block(area(at), 0.0, if at.is_dark() { DARK_SQUARE } else { LIGHT_SQUARE }.mix(MARK, 0.5));
    }
    for (file, rank) in File::ALL.into_iter().zip(Rank::ALL) {
        let places = [
            (file.char(), (x(file), top + side - square * 0.28)),
            (rank.char(), (left + square / 4.0, y(rank))),
        ];
        for (name, place) in places {
            scene.centered_text(
                font.set(&name.to_string(), square * 0.31),
                place,
                FRAME.mix(LIGHT_SQUARE, 0.8),
            );
        }
    }
    for (at, piece) in board.iter() {
        draw_piece(scene, piece, area(at));
    }
}

pub(crate) fn draw_piece(scene: &mut Scene, piece: Piece, square: Area) {
    let figure =
        font::outline(&font::built_in_face(), symbol(piece)).expect("the built-in font has chess pieces");
    let ink = figure.bounds();
    let scale = square.width * 1.08 / EM;
    let left = square.center().0 - (ink.left() + ink.right()) / 2.0 * scale;
    let baseline = square.top + square.height * 0.89;
    // A glyph is only ink, so the square would show through a piece that had no body behind it.
    let body = contours(&figure).into_iter().map(|contour| (0.0, Arc::new(contour))).collect();
    for (outlines, color) in [(body, PIECE_BODY), (vec![(0.0, Arc::new(figure))], PIECE_INK)] {
        let text = Text { outlines, scale, width: square.width };
        scene.shapes.push(Shape::Text { text, left, baseline, color });
    }
}

fn symbol(piece: Piece) -> char {
    let (white, black) = match piece.role {
        Role::King => ('♔', '♚'),
        Role::Queen => ('♕', '♛'),
        Role::Rook => ('♖', '♜'),
        Role::Bishop => ('♗', '♝'),
        Role::Knight => ('♘', '♞'),
        Role::Pawn => ('♙', '♟'),
    };
    if piece.color == Color::White { white } else { black }
}

fn contours(figure: &Path) -> Vec<Path> {
    let mut contours = Vec::new();
    let mut path = PathBuilder::new();
    for segment in figure.segments() {
        match segment {
            PathSegment::MoveTo(to) => path.move_to(to.x, to.y),
            PathSegment::LineTo(to) => path.line_to(to.x, to.y),
            PathSegment::QuadTo(via, to) => path.quad_to(via.x, via.y, to.x, to.y),
            PathSegment::CubicTo(a, b, to) => path.cubic_to(a.x, a.y, b.x, b.y, to.x, to.y),
            PathSegment::Close => contours.extend(std::mem::take(&mut path).finish()),
        }
    }
    contours
}
