//! A run's history as charts, for its folder and for its coordinator.

use plymill_draw::{Chart, Point, Series};

use super::history::{Generation, History, Rating};

#[derive(Clone, Copy)]
pub(super) enum Axis {
    Generations,
    Games,
}

pub(super) struct RunChart {
    pub file: &'static str,
    /// A short title, for where neither the unit nor the intervals are drawn.
    pub name: &'static str,
    pub chart: Chart,
}

/// The most telling first.
pub(super) fn of(history: &History, axis: Axis) -> [RunChart; 5] {
    let (x_label, x): (_, fn(u64, u64) -> f64) = match axis {
        Axis::Generations => ("generation", |generation, _| generation as f64),
        Axis::Games => ("games", |_, games| games as f64),
    };
    let line = |name: &str, y: fn(&Generation) -> f32| {
        let point =
            |row: &Generation| Point { x: x(row.generation, row.games), y: y(row).into(), interval: None };
        Series { name: name.into(), points: history.generations.iter().map(point).collect() }
    };
    let rated = std::iter::once(Rating::default()).chain(history.ratings.iter().copied()).map(|row| Point {
        x: x(row.generation, row.games),
        y: row.elo.into(),
        interval: Some([row.elo_low.into(), row.elo_high.into()]),
    });
    let tested = history.tests.iter().map(|row| Point {
        x: x(row.generation, row.games),
        y: (100.0 * row.share).into(),
        interval: Some([row.share_low, row.share_high].map(|share| (100.0 * share).into())),
    });
    let elo = vec![Series { name: "Elo".into(), points: rated.collect() }];
    let losses = vec![line("policy", |row| row.policy_loss), line("value", |row| row.value_loss)];
    let endings = vec![Series { name: "blunders".into(), points: tested.collect() }];
    let plies = vec![line("plies", |row| row.plies_per_game)];
    let king_moves = vec![line("king moves", |row| 100.0 * row.king_move_share)];
    [
        ("elo.svg", "Elo", "Elo over the first network, with 95% intervals", "Elo", elo),
        ("losses.svg", "Losses", "Losses", "cross-entropy, in nats", losses),
        (
            "endings.svg",
            "Blunders in endings, %",
            "First choices that lose the value of an ending, with 95% intervals",
            "% of positions",
            endings,
        ),
        ("game-length.svg", "Game length", "Game length", "plies", plies),
        ("king-moves.svg", "King moves, %", "Share of king moves", "% of moves", king_moves),
    ]
    .map(|(file, name, title, unit, series)| {
        let chart = Chart { title: title.into(), x_label: x_label.into(), y_label: unit.into(), series };
        RunChart { file, name, chart }
    })
}
