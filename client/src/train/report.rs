//! Writes a run's charts, and their data as CSV.

use serde::Serialize;

use super::charts::{self, Axis, RunChart};
use super::history::History;
use crate::{Error, RunFolder};

pub(super) fn write(folder: &RunFolder, history: &History) -> Result<(), Error> {
    for RunChart { file, chart, .. } in charts::of(history, Axis::Generations) {
        folder.write(file, chart.scene().to_svg().as_bytes())?;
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
