//! Places a folded tree: a column for each ply, and a row for each end of a path.
//!
//! A subtree has its rows to itself, and lines fork only between columns. So no label can meet
//! another label, or any line but its own.

use plymill_tree::Ending;
use shakmaty::Color;
use shakmaty::san::SanPlus;

use super::fold::{Folded, Hidden};
use super::style::Metrics;
use crate::font::{Font, Text};
use crate::scene::Area;

pub(super) struct Layout {
    /// The root first.
    pub items: Vec<Item>,
    pub metrics: Metrics,
    pub width: f32,
    pub height: f32,
    /// One for each ply. The root is alone in the first.
    columns: Vec<Column>,
}

#[derive(Clone, Copy, Default)]
struct Column {
    /// The middle of its labels.
    label: f32,
    dot: f32,
}

/// A move with the position it leads to, or a count of folded moves.
pub(super) struct Item {
    pub parent: Option<usize>,
    pub ply: usize,
    pub mover: Color,
    pub y: f32,
    pub forced: bool,
    pub text: Text,
    pub end: End,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum End {
    Position(Option<Ending>),
    Count,
}

impl Layout {
    pub(super) fn new(tree: &Folded, first_mover: Color, font: &Font, metrics: Metrics) -> Self {
        let mut layout = Self { items: Vec::new(), metrics, width: 0.0, height: 0.0, columns: Vec::new() };
        layout.add(tree, 0, None, first_mover, font);
        layout.place_columns();
        layout
    }

    /// Gives rows to a subtree, and returns the height at which its root is.
    fn add(
        &mut self,
        tree: &Folded,
        node: usize,
        parent: Option<usize>,
        first_mover: Color,
        font: &Font,
    ) -> f32 {
        let node = &tree.nodes[node];
        let index = self.items.len();
        let ply = node.ply;
        let mover = first_mover ^ node.ply.is_multiple_of(2);
        let name = node.san.map(|san| numbered(san, ply, mover)).unwrap_or_default();
        let text = font.set(&name, self.metrics.font);
        self.items.push(Item {
            parent,
            ply,
            mover,
            y: 0.0,
            forced: node.forced,
            text,
            end: End::Position(node.ending),
        });
        let children: Vec<_> = node
            .children
            .iter()
            .map(|&child| self.add(tree, child, Some(index), first_mover, font))
            .collect();
        // A count does not pull its parent down, so a line with no other branch stays straight.
        let mut level = (!children.is_empty()).then(|| self.amid(&children));
        if let Some(hidden) = node.hidden {
            let y = self.take_row();
            let text = font.set(&count(hidden), self.metrics.font * 0.92);
            let parent = Some(index);
            let forced = hidden.any_forced;
            self.items.push(Item { parent, ply: ply + 1, mover: !mover, y, forced, text, end: End::Count });
            level = level.or(Some(y));
        }
        let y = level.unwrap_or_else(|| self.take_row());
        self.items[index].y = y;
        y
    }

    fn take_row(&mut self) -> f32 {
        self.height += self.metrics.row;
        self.height - self.metrics.row / 2.0
    }

    /// Halfway, or level with a child that is so near halfway that its line would have a kink.
    fn amid(&self, children: &[f32]) -> f32 {
        let middle = ((children[0] + children[children.len() - 1]) / 2.0).round();
        children
            .iter()
            .copied()
            .find(|child| (child - middle).abs() < self.metrics.row * 0.45)
            .unwrap_or(middle)
    }

    fn place_columns(&mut self) {
        let Metrics { dot, mark, gap, .. } = self.metrics;
        let mut widths = vec![0.0_f32; self.plies() + 1];
        for item in self.items.iter().filter(|item| item.end != End::Count) {
            widths[item.ply] = widths[item.ply].max(self.label_width(item));
        }
        let mut column = Column { label: 0.0, dot: mark.ceil() };
        self.columns.push(column);
        for width in &widths[1..] {
            let label = (column.dot + dot + 2.4 * gap + width / 2.0).ceil();
            column = Column { label, dot: (label + width / 2.0 + gap * 0.6 + mark).ceil() };
            self.columns.push(column);
        }
        self.measure_width();
    }

    fn measure_width(&mut self) {
        let right = |item: &Item| match item.end {
            End::Count => self.label(item).right(),
            End::Position(Some(Ending::DepthRanOut)) => self.x(item) + 2.5 * self.metrics.mark,
            End::Position(_) => self.x(item) + self.metrics.mark,
        };
        self.width = self.items.iter().map(right).fold(0.0, f32::max);
    }

    pub(super) fn plies(&self) -> usize {
        self.items.iter().map(|item| item.ply).max().unwrap_or(0)
    }

    /// Where the item's dot is.
    pub(super) fn x(&self, item: &Item) -> f32 {
        self.columns[item.ply].dot
    }

    /// Where the lines that leave `parent` part.
    pub(super) fn fork(&self, parent: &Item) -> f32 {
        (self.x(parent) + self.metrics.dot + self.metrics.gap * 0.8).round()
    }

    fn label_width(&self, item: &Item) -> f32 {
        2.0 * (item.text.width / 2.0 + self.metrics.label * 0.32).ceil()
    }

    /// The root has none.
    pub(super) fn label(&self, item: &Item) -> Area {
        let Metrics { label: height, dot, gap, .. } = self.metrics;
        match item.end {
            End::Position(_) => {
                Area::around(self.columns[item.ply].label, item.y, self.label_width(item), height)
            }
            End::Count => {
                let left = self.columns[item.ply - 1].dot + dot + 2.0 * gap + height * 0.45;
                Area { left, top: item.y - height / 2.0, width: item.text.width, height }
            }
        }
    }

    /// Uses spare room for longer lines and looser rows, within reason.
    pub(super) fn spread(&mut self, width: f32, height: f32) {
        let spare = (width - self.width) / self.plies().max(1) as f32;
        let half_extra = (spare.min(3.0 * self.metrics.label) / 2.0).floor();
        for (ply, column) in self.columns.iter_mut().enumerate().skip(1) {
            column.label += half_extra * (2 * ply - 1) as f32;
            column.dot += half_extra * (2 * ply) as f32;
        }
        self.measure_width();
        let stretch = (height / self.height).min(1.5);
        for item in &mut self.items {
            item.y = (item.y * stretch).round();
        }
        self.height = (self.height * stretch).min(height);
    }

    pub(super) fn shift(&mut self, right: f32, down: f32) {
        for column in &mut self.columns {
            column.label += right;
            column.dot += right;
        }
        for item in &mut self.items {
            item.y += down;
        }
    }
}

/// `ply` is 1 for the first move.
fn numbered(san: SanPlus, ply: usize, mover: Color) -> String {
    match mover {
        Color::White => format!("{}. {san}", ply / 2 + 1),
        Color::Black => format!("{}… {san}", ply.div_ceil(2)),
    }
}

pub(super) fn count(Hidden { moves, positions, .. }: Hidden) -> String {
    let named = format!("+{} {}", grouped(moves as u64), if moves == 1 { "move" } else { "moves" });
    match positions {
        _ if positions == moves as u64 => named,
        ..1_000_000_000_000 => format!("{named}, {} positions", grouped(positions)),
        u64::MAX => format!("{named}, over 1e19 positions"),
        _ => format!("{named}, {:.1e} positions", positions as f64),
    }
}

fn grouped(number: u64) -> String {
    if number < 1000 {
        number.to_string()
    } else {
        format!("{},{:03}", grouped(number / 1000), number % 1000)
    }
}
