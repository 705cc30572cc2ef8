//! Fits a network by RMSProp with weight decay, and writes it as Rust.

use std::fmt::Write;
use std::path::Path;
use std::{fs, io};

use fastrand::Rng;
use plymill_mate::model::{LANES, Trait, slope};

const ROUNDS: usize = 6;
/// A round takes about so many steps, however many examples there are.
const STEPS: usize = 1000;
const RATE: f32 = 0.01;
const DECAY: f32 = 0.1;

type Row = [f32; LANES];
type Rows = Box<[u16]>;

pub(crate) enum Example {
    /// Moves, each with the chance that a softmax over them should give it.
    Choice { moves: Vec<(Rows, f32)>, weight: f32 },
    /// A move, and whether an event came within an exposure. The output is the logarithm of its rate.
    Rate { rows: Rows, exposure: f32, came: bool },
}

fn packed(rows: &[usize]) -> Rows {
    rows.iter().map(|&row| row as u16).collect()
}

impl Example {
    /// The chances are in proportion to the merits.
    pub(crate) fn choice<'a>(merits: impl Iterator<Item = (&'a [usize], f32)> + Clone) -> Self {
        let total: f32 = merits.clone().map(|(_, merit)| merit).sum();
        Self::Choice {
            moves: merits.map(|(rows, merit)| (packed(rows), merit / total)).collect(),
            weight: 1.0,
        }
    }

    pub(crate) fn weighted(mut self, factor: f32) -> Self {
        if let Self::Choice { weight, .. } = &mut self {
            *weight *= factor;
        }
        self
    }

    pub(crate) fn rate(rows: &[usize], exposure: f32, came: bool) -> Self {
        Self::Rate { rows: packed(rows), exposure, came }
    }
}

pub(crate) struct Network {
    traits: &'static [Trait],
    weights: Vec<Row>,
}

impl Network {
    pub(crate) fn fit(traits: &'static [Trait], examples: &mut [Example], rng: &mut Rng) -> Self {
        let zeros = vec![[0.0; LANES]; traits.iter().map(|(_, values)| values).sum()];
        let mut network = Self { traits, weights: zeros.clone() };
        network.weights.as_flattened_mut().fill_with(|| 0.1 * (rng.f32() - 0.5));
        let mut squares = zeros.clone();
        let batch = (examples.len() / STEPS).max(32);
        let steps = (ROUNDS * examples.len().div_ceil(batch)) as f32;
        let mut step = 0.0;
        for _ in 0..ROUNDS {
            rng.shuffle(examples);
            let mut loss = 0.0;
            for batch in examples.chunks(batch) {
                let mut gradient = zeros.clone();
                loss += batch.iter().map(|example| network.learn(example, &mut gradient)).sum::<f32>();
                let rate = RATE * (1.0 - step / steps);
                step += 1.0;
                let unbias = 1.0 / (1.0 - f32::powf(0.99, step));
                let weights = network.weights.as_flattened_mut().iter_mut();
                for ((weight, square), slope) in
                    weights.zip(squares.as_flattened_mut()).zip(gradient.as_flattened())
                {
                    *square = (0.99 * *square + 0.01 * slope * slope).max(1e-20);
                    *weight -= rate * (slope / ((*square * unbias).sqrt() + 0.05) + DECAY * *weight);
                }
            }
            eprintln!("{:.3} nats over {} examples", loss / examples.len() as f32, examples.len());
        }
        network
    }

    /// The output, and its slope in each lane.
    fn forward(&self, rows: &[u16]) -> (f32, Row) {
        let mut sums = [0.0; LANES];
        for &row in rows {
            add(&mut sums, 1.0, &self.weights[usize::from(row)]);
        }
        let slopes = std::array::from_fn(|lane| f32::from(slope(lane, sums[lane] > 0.0)));
        (sums.iter().zip(slopes).map(|(sum, slope)| sum * slope).sum(), slopes)
    }

    /// Adds an example's part to the gradient, and gives its loss.
    fn learn(&self, example: &Example, gradient: &mut [Row]) -> f32 {
        let mut backward = |rows: &[u16], error: f32, slopes: &Row| {
            rows.iter().for_each(|&row| add(&mut gradient[usize::from(row)], error, slopes));
        };
        match example {
            Example::Choice { moves, weight } => {
                let outputs = Vec::from_iter(moves.iter().map(|(rows, _)| self.forward(rows)));
                let total: f32 = outputs.iter().map(|(output, _)| output.exp()).sum();
                let mut loss = total.ln();
                for ((rows, chance), (output, slopes)) in moves.iter().zip(&outputs) {
                    backward(rows, weight * (output.exp() / total - chance), slopes);
                    loss -= chance * output;
                }
                loss
            }
            Example::Rate { rows, exposure, came } => {
                let (output, slopes) = self.forward(rows);
                // A few very long searches would otherwise outweigh all the rest.
                let expected = (output.exp() * exposure).min(5.0);
                backward(rows, expected - f32::from(*came), &slopes);
                expected - f32::from(*came) * output
            }
        }
    }

    pub(crate) fn write(&self, path: &Path) -> io::Result<()> {
        let mut text = String::from(
            "// Written by the example `fit_weights`. The weights are hundredths of a nat.\n[\n",
        );
        let mut rows = self.weights.iter().map(|row| row.map(|weight| (100.0 * weight).round() as i16));
        for &(meaning, values) in self.traits {
            writeln!(text, "    // {meaning}").map_err(io::Error::other)?;
            for row in rows.by_ref().take(values) {
                writeln!(text, "    {row:?},").map_err(io::Error::other)?;
            }
        }
        fs::write(path, text + "]\n")
    }
}

fn add(sums: &mut Row, factor: f32, row: &Row) {
    sums.iter_mut().zip(row).for_each(|(sum, value)| *sum += factor * value);
}
