//! The hidden layer: sums of quantised rows, reached from those of a similar position where that is exact.
//!
//! Saturating sums depend on their order. So rows are taken away only in positions with too few inputs to
//! saturate, where both ways give the same bits.

use super::inputs::{IndexList, Inputs};
use super::patterns::{Active, around, patterns};
use super::{ACTIVATION_SCALE, Encoding, row_of};
use crate::architecture::FLAT_INPUTS;
use crate::evaluation::{PLANES, SQUARES};
use crate::simd::{ShortSimd, Shorts};

pub(super) struct Hidden {
    encoding: Encoding,
    bias: Vec<Shorts>,
    /// One for each input, and then one for each input of [`Inputs::with_whole_rings`].
    rows: Vec<Shorts>,
    /// No sum of the bias and this many rows leaves the range of an `i16`.
    most_exact_inputs: u32,
}

/// One position's sums.
#[derive(Clone, Default)]
pub(super) struct Sums {
    pub units: Vec<Shorts>,
    /// With whole rings. `None` unless other sums can be reached from these.
    inputs: Option<Inputs>,
    pub is_mirrored: bool,
}

/// Room for the rows that are to be added and taken away.
#[derive(Default)]
pub(super) struct Changes([IndexList; 2]);

/// The cast saturates.
fn quantise(weight: f32) -> i16 {
    (weight * ACTIVATION_SCALE).round() as i16
}

/// How many of a unit's weights can be added to its bias, in the worst case, without saturating.
fn exact_inputs(bias: f32, weights: &[f32]) -> u32 {
    let mut sorted: Vec<i32> = weights.iter().map(|&weight| quantise(weight).into()).collect();
    sorted.sort_unstable();
    let mut lowest = i32::from(quantise(bias));
    let mut highest = lowest;
    let fitting = sorted.iter().zip(sorted.iter().rev()).take_while(|&(low, high)| {
        lowest += low;
        highest += high;
        i16::try_from(lowest).is_ok() && i16::try_from(highest).is_ok()
    });
    fitting.count() as u32
}

/// A unit's weight for an input of [`Inputs::with_whole_rings`]. It may wrap, as the sums do.
fn weight_with_whole_rings(unit: &[f32], input: usize) -> i16 {
    let (plane, square) = (input / SQUARES, input % SQUARES);
    let own = quantise(unit[input]);
    match Inputs::KINGS_AND_STEPS.into_iter().find(|planes| planes.contains(&plane)) {
        Some([king, steps]) if plane == king => {
            let ring = around(1 << square) ^ 1 << square;
            let targets = (0..SQUARES).filter(|target| ring >> target & 1 == 1);
            targets.map(|target| quantise(unit[SQUARES * steps + target])).fold(own, i16::wrapping_add)
        }
        Some(_) => own.wrapping_neg(),
        None => own,
    }
}

impl Hidden {
    pub(super) fn new(encoding: Encoding, weight: &[f32], bias: &[f32]) -> Self {
        let units = || weight.chunks_exact(encoding.inputs());
        let row = |input| row_of(units().map(|unit| quantise(unit[input])));
        let mut rows = Vec::from_iter((0..encoding.inputs()).flat_map(row));
        let mut most_exact_inputs = 0;
        if encoding == Encoding::Planes {
            let row = |input| row_of(units().map(|unit| weight_with_whole_rings(unit, input)));
            rows.extend((0..FLAT_INPUTS).flat_map(row));
            let exact = bias.iter().zip(units()).map(|(&bias, unit)| exact_inputs(bias, unit));
            most_exact_inputs = exact.min().unwrap_or(0);
        }
        Self { encoding, bias: row_of(bias.iter().map(|&bias| quantise(bias))), rows, most_exact_inputs }
    }

    /// Those of no inputs.
    pub(super) fn blank(&self) -> Sums {
        Sums { units: self.bias.clone(), inputs: None, is_mirrored: false }
    }

    /// Overwrites `sums`, starting from whichever of the `others` is nearest.
    #[inline(always)]
    pub(super) fn sum<'a>(
        &'a self,
        simd: impl ShortSimd,
        planes: &[u64; PLANES],
        others: impl Iterator<Item = &'a Sums>,
        Changes([added, removed]): &mut Changes,
        sums: &mut Sums,
    ) {
        if self.encoding == Encoding::Patterns {
            // A king's move changes too many of them for another position's sums to help.
            let mut active = Active::new();
            sums.is_mirrored = patterns(planes, &mut active);
            return combine::<true>(simd, &self.bias, &self.rows, &active, &[], &mut sums.units);
        }
        let plain = Inputs::new(planes);
        sums.inputs = plain.with_whole_rings().filter(|_| plain.count() <= self.most_exact_inputs);
        let Some(inputs) = sums.inputs else {
            return combine::<true>(simd, &self.bias, &self.rows, plain.indices(added), &[], &mut sums.units);
        };
        // The bias is the sum of no inputs, and stands as one more position.
        let mut nearest = (inputs.count(), &Inputs::NONE, &self.bias);
        for other in others {
            if let Some(known) = &other.inputs {
                let offer = (inputs.distance(known), known, &other.units);
                nearest = std::hint::select_unpredictable(offer.0 < nearest.0, offer, nearest);
            }
        }
        let (_, known, start) = nearest;
        let (added, removed) =
            (inputs.without(known).indices(added), known.without(&inputs).indices(removed));
        // A partial sum may wrap, but the whole one is in range and so comes out right.
        combine::<false>(
            simd,
            start,
            &self.rows[FLAT_INPUTS * start.len()..],
            added,
            removed,
            &mut sums.units,
        );
    }
}

/// Takes as many units at a time through all the rows as stay in registers.
#[inline(always)]
fn combine<const SATURATES: bool>(
    simd: impl ShortSimd,
    start: &[Shorts],
    rows: &[Shorts],
    added: &[u16],
    removed: &[u16],
    sums: &mut [Shorts],
) {
    let mut done = 0;
    if simd.registers() >= 16 {
        done = combine_by::<16, SATURATES>(simd, done, start, rows, [added, removed], sums);
        done = combine_by::<8, SATURATES>(simd, done, start, rows, [added, removed], sums);
    }
    combine_by::<4, SATURATES>(simd, done, start, rows, [added, removed], sums);
}

/// Goes on after the vectors that are `done`, for as long as `N` are left. Returns how many are done then.
#[inline(always)]
fn combine_by<const N: usize, const SATURATES: bool>(
    simd: impl ShortSimd,
    mut done: usize,
    start: &[Shorts],
    rows: &[Shorts],
    [added, removed]: [&[u16]; 2],
    sums: &mut [Shorts],
) -> usize {
    while let Some(&first) = start[done..].first_chunk::<N>() {
        let mut part = first;
        for &input in added {
            let row = &rows[usize::from(input) * start.len() + done..][..N];
            for at in 0..N {
                part[at] = if SATURATES {
                    simd.saturating_add(part[at], row[at])
                } else {
                    simd.wrapping_add(part[at], row[at])
                };
            }
        }
        for &input in removed {
            let row = &rows[usize::from(input) * start.len() + done..][..N];
            for at in 0..N {
                part[at] = simd.wrapping_sub(part[at], row[at]);
            }
        }
        sums[done..][..N].copy_from_slice(&part);
        done += N;
    }
    done
}
