use super::*;
use crate::scene::Shape;

fn labels(values: &[f64]) -> String {
    Axis::covering(values.iter().copied(), 6.0).ticks().map(|(_, label)| label).collect::<Vec<_>>().join(" ")
}

fn series(points: impl IntoIterator<Item = (f64, f64)>, reach: f64) -> Series {
    let points = points.into_iter().map(|(x, y)| Point { x, y, interval: Some([y - reach, y + reach]) });
    Series { name: "Against the first".into(), points: points.collect() }
}

#[test]
fn ticks_are_round() {
    assert_eq!(labels(&[0.31, 0.6]), "0.30 0.35 0.40 0.45 0.50 0.55 0.60");
    assert_eq!(labels(&[-120.0, 430.0]), "-200 -100 0 100 200 300 400 500");
    assert_eq!(labels(&[1.0, 3.0]), "1 2 3");
    assert_eq!(labels(&[0.0, 2.4e6]), "0 0.5M 1.0M 1.5M 2.0M 2.5M");
    assert_eq!(labels(&[0.0]), "-1 0 1");
}

#[test]
fn any_numbers_stay_inside_the_picture() {
    let wave = |phase: f64, count: u32| {
        (0..count)
            .map(move |at| (f64::from(at) * 500.0, (f64::from(at) * 6.0 / f64::from(count) + phase).sin()))
    };
    let cases = [
        vec![],
        vec![series([(3.0, 0.5)], 0.1)],
        vec![series([(0.0, 7.0), (1.0, 7.0), (2.0, 7.0)], 0.0)],
        vec![series(wave(0.0, 5000), 0.1), series(wave(1.0, 5000), f64::NAN)],
        (0..8).map(|phase| series(wave(f64::from(phase) / 3.0, 12), 0.05)).collect(),
        vec![series(
            [(0.0, 1.0), (1.0, f64::NAN), (2.0, 3.0), (3.0, 2.0), (f64::INFINITY, 0.0)],
            f64::INFINITY,
        )],
        vec![series([(f64::MIN, 5e-324), (f64::MAX, 0.0)], 0.0)],
        vec![series([(1e15, f64::MAX), (1e15 + 1.0, f64::MAX)], 0.0)],
    ];
    for (case, series) in cases.into_iter().enumerate() {
        let title = "Strength. ".repeat(1 + 2 * case);
        let x_label = "Games".into();
        let y_label = "Elo".into();
        let scene = Chart { title, x_label, y_label, series }.scene();
        for shape in &scene.shapes {
            let [left, top, right, bottom] = match shape {
                Shape::Block { area, .. } => [area.left, area.top, area.right(), area.bottom()],
                Shape::Line { path, .. } => {
                    let ink = path.bounds();
                    [ink.left(), ink.top(), ink.right(), ink.bottom()]
                }
                Shape::Text { text, left, baseline, .. } => [*left, *baseline, left + text.width, *baseline],
            };
            assert!(
                left >= 0.0 && top >= 0.0 && right <= WIDTH && bottom <= scene.height as f32,
                "case {case}"
            );
        }
        assert!(scene.to_pixels().is_ok());
    }
}

#[test]
fn a_title_is_not_markup() {
    let svg = Chart { title: "</title><b>&\0".into(), ..Chart::default() }.scene().to_svg();
    assert!(svg.contains("<title>&lt;/title&gt;&lt;b&gt;&amp; </title>"));
}
