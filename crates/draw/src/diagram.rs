//! Small boards for a web page, as inline SVG that shares one set of figures.

use std::fmt::Write;

use shakmaty::{Board, Color, Piece, Role, Square};

use crate::board::{self, DARK_SQUARE, LIGHT_SQUARE};
use crate::scene::{Area, Scene};
use crate::svg;

const SQUARE: u32 = 40;

/// To stand once in a page, whose style should take `.figures` out of the flow.
/// It defines `#board`, and for each man an id such as `#wK`, on squares of 40 units.
pub fn diagram_figures() -> String {
    let mut figures = String::new();
    for piece in Color::ALL.into_iter().flat_map(|color| Role::ALL.map(|role| role.of(color))) {
        let mut scene = Scene {
            width: SQUARE,
            height: SQUARE,
            background: LIGHT_SQUARE,
            title: String::new(),
            shapes: Vec::new(),
        };
        board::draw_piece(
            &mut scene,
            piece,
            Area { left: 0.0, top: 0.0, width: SQUARE as f32, height: SQUARE as f32 },
        );
        write!(figures, r#"<g id="{}">{}</g>"#, id(piece), svg::outlines(&scene.shapes)).ok();
    }
    let dark =
        Square::ALL.into_iter().filter(|square| square.is_dark()).map(|square| corner(square, Color::White));
    let dark: String = dark.map(|(x, y)| format!("M{x} {y}h{SQUARE}v{SQUARE}h-{SQUARE}z")).collect();
    format!(
        r#"<svg width="0" height="0" class="figures" aria-hidden="true"><defs>{figures}<g id="board"><path d="M0 0h320v320h-320z" fill="{LIGHT_SQUARE}"/><path d="{dark}" fill="{DARK_SQUARE}"/></g></defs></svg>"#
    )
}

/// With `viewer` at the bottom.
pub fn diagram(board: &Board, viewer: Color) -> String {
    let mut svg = format!(
        r##"<svg class="board" viewBox="-14 0 334 334" role="img" aria-label="{board}"><use href="#board"/>"##
    );
    for (square, piece) in board.iter() {
        let (x, y) = corner(square, viewer);
        write!(svg, r##"<use href="#{}" x="{x}" y="{y}"/>"##, id(piece)).ok();
    }
    let (files, ranks) = viewer.fold_wb(("abcdefgh", "87654321"), ("hgfedcba", "12345678"));
    let places =
        |first: u32| Vec::from_iter((0..8).map(|index| (first + index * SQUARE).to_string())).join(" ");
    let across = places(17);
    let down = places(24);
    svg + &format!(
        r#"<g font-size="11" fill="currentColor"><text x="{across}" y="332">{files}</text><text x="{}" y="{down}">{ranks}</text></g></svg>"#,
        ["-11"; 8].join(" ")
    )
}

fn id(piece: Piece) -> String {
    format!("{}{}", piece.color.char(), piece.role.upper_char())
}

fn corner(square: Square, viewer: Color) -> (u32, u32) {
    let square = viewer.fold_wb(square, square.rotate_180());
    (SQUARE * square.file().to_u32(), SQUARE * (7 - square.rank().to_u32()))
}
