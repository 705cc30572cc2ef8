//! Paints a placed tree: its lines, labels, dots and marks.

use plymill_tree::Ending;
use tiny_skia::PathBuilder;

use super::layout::{End, Item, Layout};
use super::style::{Metrics, Palette, Style};
use crate::scene::{Pen, Scene};

/// The strokes of `#`, in a circle of radius 1.
const HASH: [[f32; 4]; 4] = [
    [-0.12, -0.55, -0.3, 0.55],
    [0.3, -0.55, 0.12, 0.55],
    [-0.48, -0.21, 0.55, -0.21],
    [-0.55, 0.21, 0.48, 0.21],
];
/// Lines that go on to nowhere.
const FAN: [[f32; 4]; 3] = [[0.0, 0.0, 1.9, -0.75], [0.0, 0.0, 2.1, 0.0], [0.0, 0.0, 1.9, 0.75]];

pub(super) fn tree(scene: &mut Scene, layout: &Layout, style: &Style, plies: usize) {
    let metrics = &layout.metrics;
    let palette = &style.palette;
    let items = || layout.items.iter().filter(move |item| item.ply <= plies);
    let is_outlined = |item: &Item| item.forced && style.outline_forced;
    let mut lines = |pen, is_chosen: &dyn Fn(&Item) -> bool| {
        let mut path = PathBuilder::new();
        items().filter(|item| is_chosen(item)).for_each(|item| trace(&mut path, layout, item));
        scene.line(path, pen);
    };
    let dotted = |color| Pen::dotted(color, metrics.line);
    lines(dotted(palette.quiet_text()), &|item| item.end == End::Count && !is_outlined(item));
    lines(dotted(palette.forced), &|item| item.end == End::Count && is_outlined(item));
    lines(Pen::solid(palette.forced, metrics.outlined), &|item| item.end != End::Count && is_outlined(item));
    for side in shakmaty::Color::ALL {
        lines(Pen::solid(palette.side(side), metrics.line), &|item| {
            item.end != End::Count && item.mover == side
        });
    }
    for item in items() {
        let End::Position(ending) = item.end else {
            scene.text(item.text.clone(), layout.label(item).left, item.y, palette.quiet_text());
            continue;
        };
        if item.parent.is_some() {
            label(scene, layout, item, style, is_outlined(item));
        }
        position(scene, (layout.x(item), item.y), ending, metrics, palette);
    }
}

/// Adds the line from the item's parent: along, round a corner, up or down, and along again.
fn trace(path: &mut PathBuilder, layout: &Layout, item: &Item) {
    let Some(parent) = item.parent.map(|parent| &layout.items[parent]) else { return };
    let end = match item.end {
        End::Position(_) => layout.x(item),
        End::Count => layout.label(item).left - layout.metrics.label * 0.25,
    };
    let fork = layout.fork(parent);
    let drop = item.y - parent.y;
    path.move_to(layout.x(parent), parent.y);
    if drop != 0.0 {
        let radius = layout.metrics.gap.min(drop.abs());
        path.line_to(fork, parent.y);
        path.line_to(fork, item.y - radius.copysign(drop));
        path.quad_to(fork, item.y, fork + radius, item.y);
    }
    path.line_to(end, item.y);
}

fn label(scene: &mut Scene, layout: &Layout, item: &Item, style: &Style, is_outlined: bool) {
    let palette = &style.palette;
    let area = layout.label(item);
    let side = palette.side(item.mover);
    let fill = palette.label.unwrap_or(side);
    let edge = palette.label_border.unwrap_or(if is_outlined { palette.forced } else { side });
    let radius = area.height / 2.0 * style.label_roundness;
    let border = area.height / 8.0 * style.label_border;
    if border > 0.0 && edge != fill {
        scene.block(area, radius, edge);
        scene.block(area.grown(-border), radius - border, fill);
    } else {
        scene.block(area, radius, fill);
    }
    scene.centered_text(item.text.clone(), area.center(), palette.text_on(fill));
}

pub(super) fn position(
    scene: &mut Scene,
    (x, y): (f32, f32),
    ending: Option<Ending>,
    metrics: &Metrics,
    palette: &Palette,
) {
    let Metrics { dot, mark, .. } = *metrics;
    match ending {
        Some(Ending::Mate) => {
            scene.disc(x, y, mark, palette.mate);
            scene.strokes((x, y), mark, &HASH, Pen::solid(palette.mate.ink(), mark * 0.15));
        }
        Some(Ending::DepthRanOut) => {
            scene.strokes((x, y), mark, &FAN, Pen::solid(palette.depth_ran_out, mark * 0.18));
            scene.disc(x, y, dot, palette.depth_ran_out);
        }
        None => scene.disc(x, y, dot, palette.node),
    }
}
