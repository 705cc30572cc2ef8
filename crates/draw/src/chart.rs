//! Line charts.

mod axis;
#[cfg(test)]
mod tests;

use tiny_skia::PathBuilder;

use crate::font::{Font, Text};
use crate::rgb::Rgb;
use crate::scene::{Area, Pen, Scene};
use axis::Axis;

const WIDTH: f32 = 900.0;
const PLOT_HEIGHT: f32 = 400.0;
const MARGIN: f32 = 28.0;
const SMALL: f32 = 13.0;
const ROW: f32 = 22.0;
const PAPER: Rgb = Rgb::hex(0xFFFFFF);
const INK: Rgb = Rgb::hex(0x14171F);
const FAINT_INK: Rgb = Rgb::hex(0x565D6B);
const GRID: Rgb = Rgb::hex(0xE4E7EC);
const COLORS: [u32; 6] = [0x1F6FC5, 0xD9661F, 0x1B9472, 0xB5489A, 0x8A7410, 0x4A5160];
/// More points than this are drawn without markers, and their intervals merge into a band.
const MOST_MARKED: usize = 60;

#[derive(Clone, Debug, Default)]
pub struct Chart {
    pub title: String,
    pub x_label: String,
    pub y_label: String,
    pub series: Vec<Series>,
}

#[derive(Clone, Debug, Default)]
pub struct Series {
    pub name: String,
    /// They are joined in this order. One that is not finite leaves a gap.
    pub points: Vec<Point>,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Point {
    pub x: f64,
    pub y: f64,
    /// The least and the most that `y` might be. An infinite end runs to the chart's edge.
    pub interval: Option<[f64; 2]>,
}

impl Point {
    fn is_finite(&self) -> bool {
        self.x.is_finite() && self.y.is_finite()
    }
}

struct Plot {
    area: Area,
    x: Axis,
    y: Axis,
}

impl Chart {
    pub fn scene(&self) -> Scene {
        let names = self.series.iter().map(|series| &series.name);
        let words: String =
            [&self.title, &self.x_label, &self.y_label].into_iter().chain(names).cloned().collect();
        let font = Font::for_text(&words);
        let title = self.title.clone();
        let mut scene =
            Scene { width: WIDTH as u32, height: 0, background: PAPER, title, shapes: Vec::new() };
        scene.text(fitted(&font, &self.title, 19.0), MARGIN, MARGIN + 4.0, INK);
        let below_legend = self.draw_legend(&mut scene, &font, MARGIN + 36.0);
        scene.text(fitted(&font, &self.y_label, SMALL), MARGIN, below_legend, FAINT_INK);

        let plot = self.plot(&font, below_legend + ROW);
        plot.draw_grid(&mut scene, &font);
        let middle = plot.area.center().0;
        let bottom = plot.area.bottom() + 2.0 * ROW;
        scene.centered_text(fitted(&font, &self.x_label, SMALL), (middle, bottom), FAINT_INK);
        scene.height = (bottom + MARGIN) as u32;
        for (number, series) in self.series.iter().enumerate() {
            plot.draw_intervals(&mut scene, &series.points, pen(number).color);
        }
        for (number, series) in self.series.iter().enumerate() {
            plot.draw_line(&mut scene, &series.points, pen(number));
        }
        scene
    }

    fn plot(&self, font: &Font, top: f32) -> Plot {
        let points = self.series.iter().flat_map(|series| &series.points).filter(|point| point.is_finite());
        let heights = points.clone().flat_map(|point| point.interval.into_iter().flatten().chain([point.y]));
        let x = Axis::covering(points.map(|point| point.x), 7.0);
        let y = Axis::covering(heights.filter(|height| height.is_finite()), 6.0);
        let widest =
            |axis: &Axis| axis.ticks().map(|(_, label)| font.set(&label, SMALL).width).fold(0.0, f32::max);
        let overhang = widest(&x) / 2.0;
        let left = MARGIN + overhang.max(widest(&y) + 10.0);
        let right = WIDTH - MARGIN - overhang;
        Plot { area: Area { left, top, width: right - left, height: PLOT_HEIGHT }, x, y }
    }

    /// Returns the middle of the first free row.
    fn draw_legend(&self, scene: &mut Scene, font: &Font, mut middle: f32) -> f32 {
        const SAMPLE: f32 = 20.0;
        if self.series.len() < 2 {
            return middle;
        }
        let mut left = MARGIN;
        for (number, series) in self.series.iter().enumerate() {
            let name = fitted(font, &series.name, SMALL);
            let width = SAMPLE + 8.0 + name.width;
            if left > MARGIN && left + width > WIDTH - MARGIN {
                left = MARGIN;
                middle += ROW;
            }
            scene.strokes((left, middle), SAMPLE, &[[0.0, 0.0, 1.0, 0.0]], pen(number));
            scene.text(name, left + SAMPLE + 8.0, middle, INK);
            left += width + 24.0;
        }
        middle + ROW + 6.0
    }
}

fn pen(series: usize) -> Pen {
    let color = Rgb::hex(COLORS[series % COLORS.len()]);
    if (series / COLORS.len()).is_multiple_of(2) { Pen::solid(color, 2.0) } else { Pen::dotted(color, 2.5) }
}

/// Cut short if it is wider than the chart.
fn fitted(font: &Font, text: &str, size: f32) -> Text {
    let cuts = text.char_indices().take(300).map(|(end, _)| end).collect::<Vec<_>>();
    let shorter = cuts.into_iter().rev().map(|end| font.set(&format!("{}…", &text[..end]), size));
    let mut candidates = [font.set(text, size)].into_iter().chain(shorter);
    candidates.find(|text| text.width <= WIDTH - 4.0 * MARGIN).unwrap_or_else(|| font.set("", size))
}

impl Plot {
    fn across(&self, share: f32) -> f32 {
        self.area.left + share * self.area.width
    }

    fn up(&self, share: f32) -> f32 {
        self.area.bottom() - share.clamp(0.0, 1.0) * self.area.height
    }

    fn place(&self, x: f64, y: f64) -> (f32, f32) {
        (self.across(self.x.share(x)), self.up(self.y.share(y)))
    }

    fn draw_grid(&self, scene: &mut Scene, font: &Font) {
        let area = self.area;
        for (share, label) in self.y.ticks() {
            let y = self.up(share);
            let label = font.set(&label, SMALL);
            scene.block(Area { top: y.floor(), height: 1.0, ..area }, 0.0, GRID);
            let left = area.left - 10.0 - label.width;
            scene.text(label, left, y, FAINT_INK);
        }
        let mut free_from = 0.0;
        for (share, label) in self.x.ticks() {
            let x = self.across(share);
            let label = font.set(&label, SMALL);
            scene.block(Area { left: x.floor(), width: 1.0, ..area }, 0.0, GRID);
            if x - label.width / 2.0 >= free_from {
                free_from = x + label.width / 2.0 + 8.0;
                scene.centered_text(label, (x, area.bottom() + 18.0), FAINT_INK);
            }
        }
    }

    fn draw_intervals(&self, scene: &mut Scene, points: &[Point], color: Rgb) {
        let is_marked = points.len() <= MOST_MARKED;
        let mut path = PathBuilder::new();
        for point in points.iter().filter(|point| point.is_finite()) {
            let Some(ends) = point.interval.filter(|ends| !ends.iter().any(|end| end.is_nan())) else {
                continue;
            };
            let [(x, low), (_, high)] = ends.map(|end| self.place(point.x, end));
            path.move_to(x, low);
            path.line_to(x, high);
            for (y, _) in [low, high].into_iter().zip(ends).filter(|(_, end)| is_marked && end.is_finite()) {
                path.move_to(x - 4.0, y);
                path.line_to(x + 4.0, y);
            }
        }
        scene.line(path, Pen::solid(color.mix(PAPER, if is_marked { 0.45 } else { 0.75 }), 1.5));
    }

    fn draw_line(&self, scene: &mut Scene, points: &[Point], pen: Pen) {
        let mut path = PathBuilder::new();
        for run in points.split(|point| !point.is_finite()) {
            for (at, point) in run.iter().enumerate() {
                let (x, y) = self.place(point.x, point.y);
                if at == 0 {
                    path.move_to(x, y);
                } else {
                    path.line_to(x, y);
                }
                if points.len() <= MOST_MARKED || run.len() == 1 {
                    scene.disc(x, y, 3.5, pen.color);
                }
            }
        }
        scene.line(path, pen);
    }
}
