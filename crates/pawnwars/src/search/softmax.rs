//! Turns logits into probabilities, with the same bits on every machine.

use plymill_net::MOST_MOVES;

pub(super) const LANES: usize = 8;

#[inline]
pub(crate) fn softmax(logits: &mut [f32]) {
    let mut padded = [f32::MIN; MOST_MOVES];
    padded[..logits.len()].copy_from_slice(logits);
    softmax_of_groups(&mut padded.as_chunks_mut().0[..logits.len().div_ceil(LANES)], |group| group);
    logits.copy_from_slice(&padded[..logits.len()]);
}

/// Whole groups of lanes, which the compiler vectorises. A lane without a logit holds `f32::MIN`.
#[inline(always)]
pub(super) fn softmax_of_groups<T>(groups: &mut [T], lanes: impl Fn(&mut T) -> &mut [f32; LANES]) {
    let larger = |a: f32, b: f32| if a > b { a } else { b };
    let mut tops = [f32::MIN; LANES];
    for group in &mut *groups {
        tops.iter_mut().zip(lanes(group)).for_each(|(top, logit)| *top = larger(*top, *logit));
    }
    let [a, b, c, d, e, f, g, h] = tops;
    let top = larger(larger(larger(a, e), larger(c, g)), larger(larger(b, f), larger(d, h)));
    let mut totals = [0.0; LANES];
    for group in &mut *groups {
        for (weight, total) in lanes(group).iter_mut().zip(&mut totals) {
            *weight = exp(*weight - top);
            *total += *weight;
        }
    }
    let scale = 1.0 / totals.into_iter().sum::<f32>();
    for group in groups {
        lanes(group).iter_mut().for_each(|weight| *weight *= scale);
    }
}

/// For a power of at most 0. Unlike `libm`'s it has no branch. Its floor keeps slow subnormal floats out.
#[inline(always)]
pub(super) fn exp(power: f32) -> f32 {
    /// Adding it rounds to a whole number, which then stands in the lowest bits.
    const ROUNDER: f32 = (3 << 22) as f32;
    let binary = if power > -50.0 { power } else { -50.0 } * std::f32::consts::LOG2_E;
    let whole = binary + ROUNDER;
    let rest = (binary - (whole - ROUNDER)) * std::f32::consts::LN_2;
    let series =
        1.0 + rest * (1.0 + rest * (0.5 + rest * (1.0 / 6.0 + rest * (1.0 / 24.0 + rest * (1.0 / 120.0)))));
    f32::from_bits(series.to_bits().wrapping_add(whole.to_bits() << 23))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_agrees_with_the_plain_formula() {
        let mut rng = fastrand::Rng::with_seed(1);
        for length in (1..=MOST_MOVES).cycle().take(2000) {
            let logits: Vec<f32> = (0..length).map(|_| 40.0 * rng.f32()).collect();
            let mut fast = logits.clone();
            let total = logits.iter().map(|logit| logit.exp()).sum::<f32>();
            softmax(&mut fast);
            assert!(
                fast.iter().zip(logits).all(|(fast, logit)| (fast * total / logit.exp() - 1.0).abs() < 2e-5)
            );
        }
        assert!(exp(f32::NEG_INFINITY) < 1e-20);
    }
}
