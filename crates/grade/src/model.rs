//! Estimates a rating from features, with the small network of `fit/rating_net.py`.
//!
//! One layer reads each move of the attacker. The next reads the sum over the moves, beside the features of the
//! whole line. The arithmetic is in whole numbers, so that every machine gives the same rating.

use crate::features::{Features, Row};
use crate::weights::{LINE, ONE, OUTPUT, TURN};

/// About the range of Lichess's ratings.
const EASIEST: i64 = 400;
const HARDEST: i64 = 3200;

pub(crate) fn difficulty(features: &Features) -> u16 {
    let turns = features.turns.iter().map(|turn| apply(&TURN, inputs(turn)).map(rectify));
    let sum = turns.reduce(|sum, units| std::array::from_fn(|unit| sum[unit] + units[unit]));
    let units = apply(&LINE, inputs(&features.line).chain(sum.into_iter().flatten())).map(rectify);
    let [rating] = apply(&OUTPUT, units.into_iter());
    ((rating + ONE / 2) / ONE).clamp(EASIEST, HARDEST) as u16
}

fn inputs(row: &Row) -> impl Iterator<Item = i64> {
    row.iter().map(|&(_, value)| i64::from(value) * ONE)
}

/// A layer has a row of weights for each input, then one of biases.
fn apply<const UNITS: usize>(layer: &[[i32; UNITS]], inputs: impl Iterator<Item = i64>) -> [i64; UNITS] {
    let mut sums = [0; UNITS];
    for (input, weights) in inputs.chain([ONE]).zip(layer).filter(|&(input, _)| input != 0) {
        for (sum, &weight) in sums.iter_mut().zip(weights) {
            *sum += input * i64::from(weight);
        }
    }
    sums.map(|sum| sum / ONE)
}

fn rectify(unit: i64) -> i64 {
    unit.max(0)
}
