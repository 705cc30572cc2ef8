//! What stands beside the tree: the starting board, a caption, and a legend of the marks in use.

use plymill_tree::{Ending, Outline};
use shakmaty::{Board, Color, Position};

use super::layout::{End, Item, Layout};
use super::paint;
use super::style::{Metrics, Style};
use crate::board::{self, SQUARES_ACROSS};
use crate::font::Text;
use crate::scene::{Area, Pen, Scene};

// In label heights.
const CAPTION_HEIGHT: f32 = 2.6;
const ENTRY_HEIGHT: f32 = 0.95;
const SAMPLE_WIDTH: f32 = 1.9;

pub(super) struct Panel<'a> {
    /// With the gap before the tree.
    pub area: Area,
    board: Option<&'a Board>,
    square: f32,
    /// The height of the tree's labels.
    unit: f32,
    caption: [Text; 2],
    legend: Vec<(LegendEntry, Text)>,
    metrics: Metrics,
    style: &'a Style,
}

#[derive(Clone, Copy)]
enum LegendEntry {
    Move(Color),
    Forced,
    Ending(Ending),
    Folded,
}

impl LegendEntry {
    const ALL: [(Self, &str); 6] = [
        (Self::Move(Color::White), "White's move"),
        (Self::Move(Color::Black), "Black's move"),
        (Self::Forced, "Mate is forced"),
        (Self::Ending(Ending::Mate), "Checkmate"),
        (Self::Ending(Ending::DepthRanOut), "Depth ran out"),
        (Self::Folded, "Moves not drawn"),
    ];

    fn explains(self, item: &Item, style: &Style) -> bool {
        let is_move = item.parent.is_some() && item.end != End::Count;
        match self {
            Self::Move(side) => is_move && item.mover == side,
            Self::Forced => is_move && item.forced && style.outline_forced,
            Self::Ending(ending) => item.end == End::Position(Some(ending)),
            Self::Folded => item.end == End::Count,
        }
    }
}

/// The result, and who moves.
pub(super) fn caption(outline: &Outline) -> [String; 2] {
    let name = |side: Color| side.fold_wb("White", "Black");
    let result = match outline.spots[0].mate_in {
        Some(0) => format!("{} is checkmated", name(!outline.attacker)),
        Some(moves) => format!("{} mates in {moves}", name(outline.attacker)),
        None => "No forced mate found".into(),
    };
    [result, format!("{} to move", name(outline.first_mover))]
}

impl<'a> Panel<'a> {
    pub(super) fn new(outline: &'a Outline, layout: &Layout, style: &'a Style) -> Self {
        let unit = layout.metrics.label;
        // The samples keep their natural size, however thick the tree's lines are.
        let metrics = Metrics::of(unit, None, None);
        let [result, turn] = caption(outline);
        let caption = [style.font.set(&result, unit * 0.85), style.font.set(&turn, unit * 0.6)];
        let legend: Vec<_> = (LegendEntry::ALL.into_iter())
            .filter(|(entry, _)| layout.items.iter().any(|item| entry.explains(item, style)))
            .map(|(entry, name)| (entry, style.font.set(name, unit * 0.55)))
            .collect();
        let board = outline.start.as_ref().map(Position::board);
        let square = board.map_or(0.0, |_| 2.0 * (unit * 0.75).round());
        let widths = caption
            .iter()
            .map(|text| text.width)
            .chain(legend.iter().map(|(_, text)| text.width + SAMPLE_WIDTH * unit));
        let width = (widths.fold(SQUARES_ACROSS * square, f32::max) + unit).ceil();
        let height =
            SQUARES_ACROSS * square + unit * (CAPTION_HEIGHT + 0.5 + ENTRY_HEIGHT * legend.len() as f32);
        let area = Area { left: 0.0, top: 0.0, width, height: height.ceil() };
        Self { area, board, square, unit, caption, legend, metrics, style }
    }

    /// How far below the top the tree's root should be.
    pub(super) fn anchor(&self) -> f32 {
        CAPTION_HEIGHT * self.unit + SQUARES_ACROSS * self.square / 2.0
    }

    pub(super) fn draw(&self, scene: &mut Scene) {
        let Area { left, top, .. } = self.area;
        let unit = self.unit;
        let palette = &self.style.palette;
        let [result, turn] = self.caption.clone();
        scene.text(result, left, top + unit * 0.6, palette.text_on(palette.background));
        scene.text(turn, left, top + unit * 1.7, palette.quiet_text());
        let board_top = (top + CAPTION_HEIGHT * unit).round();
        if let Some(board) = self.board {
            board::draw(scene, board, &[], &self.style.font, (left, board_top), self.square);
        }
        let legend_top = board_top + SQUARES_ACROSS * self.square + unit * 0.5;
        for (row, (entry, name)) in self.legend.iter().enumerate() {
            let y = (legend_top + (row as f32 + 0.5) * ENTRY_HEIGHT * unit).round();
            self.draw_sample(scene, *entry, (left + unit * 0.8, y));
            scene.text(name.clone(), left + SAMPLE_WIDTH * unit, y, palette.quiet_text());
        }
    }

    fn draw_sample(&self, scene: &mut Scene, entry: LegendEntry, (x, y): (f32, f32)) {
        let metrics = &self.metrics;
        let palette = &self.style.palette;
        let mut line = |pen| scene.strokes((x, y), self.unit, &[[-0.6, 0.0, 0.6, 0.0]], pen);
        match entry {
            LegendEntry::Move(side) => line(Pen::solid(palette.side(side), metrics.line)),
            LegendEntry::Forced => {
                line(Pen::solid(palette.forced, metrics.outlined));
                line(Pen::solid(palette.white, metrics.line));
            }
            LegendEntry::Folded => line(Pen::dotted(palette.quiet_text(), metrics.line)),
            LegendEntry::Ending(ending) => {
                let x = if ending == Ending::Mate { x } else { x - metrics.mark };
                paint::position(scene, (x, y), Some(ending), metrics, palette);
            }
        }
    }
}
