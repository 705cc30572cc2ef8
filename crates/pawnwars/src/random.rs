//! A game's random numbers. They go through `libm`, since the platform's own functions differ between machines.

use fastrand::Rng;

#[derive(Clone, Copy)]
pub(crate) enum Purpose {
    Start,
    Search,
    Drills,
    Test,
}

/// A stream of its own for each seed, game and purpose.
pub(crate) fn stream(seed: u64, game: u64, purpose: Purpose) -> Rng {
    let mixed = |state| Rng::with_seed(state).u64(..);
    Rng::with_seed(mixed(mixed(mixed(seed) ^ game) ^ purpose as u64))
}

/// Never 0 or 1.
pub(crate) fn unit(rng: &mut Rng) -> f32 {
    ((rng.u32(..) >> 9) as f32 + 0.5) / (1 << 23) as f32
}

pub(crate) fn gumbel(rng: &mut Rng) -> f32 {
    -libm::logf(-libm::logf(unit(rng)))
}

/// By Marsaglia and Tsang's method for `shape + 1`, scaled down.
pub(crate) fn gamma(rng: &mut Rng, shape: f64) -> f64 {
    let mut unit = || f64::from(unit(rng));
    let d = shape + 2.0 / 3.0;
    loop {
        let normal = (-2.0 * libm::log(unit())).sqrt() * libm::cos(std::f64::consts::TAU * unit());
        let root = 1.0 + normal / (9.0 * d).sqrt();
        let cube = root * root * root;
        if cube > 0.0 && libm::log(unit()) < normal * normal / 2.0 + d * (1.0 - cube + libm::log(cube)) {
            return d * cube * libm::pow(unit(), 1.0 / shape);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn mean_and_variance(mut draw: impl FnMut() -> f64) -> (f64, f64) {
        let samples: Vec<_> = (0..200_000).map(|_| draw()).collect();
        let mean = samples.iter().sum::<f64>() / 2e5;
        (mean, samples.iter().map(|sample| (sample - mean).powi(2)).sum::<f64>() / 2e5)
    }

    #[test]
    fn noise_has_the_moments_of_its_distribution() {
        let mut rng = stream(1, 1, Purpose::Search);
        for shape in [0.25, 1.0, 3.0] {
            let (mean, variance) = mean_and_variance(|| gamma(&mut rng, shape));
            assert!(
                (mean / shape - 1.0).abs() < 0.02 && (variance / shape - 1.0).abs() < 0.05,
                "{mean} {variance}"
            );
        }
        let (mean, variance) = mean_and_variance(|| gumbel(&mut rng).into());
        assert!((mean - 0.5772).abs() < 0.01 && (variance - 1.645).abs() < 0.03, "{mean} {variance}");
    }

    #[test]
    fn neighbouring_seeds_and_games_share_no_stream() {
        let pairs = (0..100).flat_map(|seed| (0..100).map(move |game| (seed, game)));
        let firsts = pairs.flat_map(|(seed, game)| {
            [Purpose::Start, Purpose::Search].map(|purpose| stream(seed, game, purpose).u64(..))
        });
        assert_eq!(firsts.collect::<std::collections::HashSet<_>>().len(), 20_000);
    }
}
