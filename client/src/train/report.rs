//! A run's charts, and their data as CSV.

use plymill_draw::{Chart, Point, Series};
use serde::Serialize;

use super::history::{Generation, History, Rating};
use crate::{Error, RunFolder};

pub(super) fn write(folder: &RunFolder, history: &History) -> Result<(), Error> {
    let line = |name: &str, y: fn(&Generation) -> f32| {
        let point = |row: &Generation| Point { x: row.generation as f64, y: y(row).into(), interval: None };
        Series { name: name.into(), points: history.generations.iter().map(point).collect() }
    };
    let ratings = || std::iter::once(Rating::default()).chain(history.ratings.iter().copied());
    let rated = ratings().map(|row| Point {
        x: row.generation as f64,
        y: row.elo.into(),
        interval: Some([row.elo_low.into(), row.elo_high.into()]),
    });
    let tested = history.tests.iter().map(|row| Point {
        x: row.generation as f64,
        y: (100.0 * row.share).into(),
        interval: Some([row.share_low, row.share_high].map(|share| (100.0 * share).into())),
    });
    let endings = vec![Series { name: "blunders".into(), points: tested.collect() }];
    let losses = vec![line("policy", |row| row.policy_loss), line("value", |row| row.value_loss)];
    let elo = vec![Series { name: "Elo".into(), points: rated.collect() }];
    let king_moves = vec![line("king moves", |row| 100.0 * row.king_move_share)];
    for (name, title, unit, series) in [
        ("losses.svg", "Losses", "cross-entropy, in nats", losses),
        ("elo.svg", "Elo over the first network, with 95% intervals", "Elo", elo),
        (
            "endings.svg",
            "First choices that lose the value of an ending, with 95% intervals",
            "% of positions",
            endings,
        ),
        ("game-length.svg", "Game length", "plies", vec![line("plies", |row| row.plies_per_game)]),
        ("king-moves.svg", "Share of king moves", "% of moves", king_moves),
    ] {
        let chart = Chart { title: title.into(), x_label: "generation".into(), y_label: unit.into(), series };
        folder.write(name, chart.scene().to_svg().as_bytes())?;
    }
    folder.write("generations.csv", &table(&history.generations))?;
    folder.write("endings.csv", &table(&history.tests))?;
    folder.write("elo.csv", &table(&history.ratings))
}

fn table(rows: &[impl Serialize]) -> Vec<u8> {
    let mut table = csv::Writer::from_writer(Vec::new());
    rows.iter().try_for_each(|row| table.serialize(row)).expect("a row is plain numbers");
    table.into_inner().expect("memory takes every write")
}
