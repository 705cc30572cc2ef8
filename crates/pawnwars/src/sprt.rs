//! The sequential probability ratio test over pairs of games, as fishtest has it.
//!
//! A pair scores 0, ½, 1, 1½ or 2 points. Under each hypothesis, the five chances are the likeliest ones that give its
//! expected score. So the test needs no model of draws, and gains from what the two games of a pair have in common.

use crate::ImpossibleSetting;

/// Stands for a count of 0, so that every expected score is possible.
const TRACE: f64 = 1e-3;

/// Weighs "A is `elo0` stronger than B" against "it is `elo1` stronger".
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sprt {
    pub elo0: f64,
    pub elo1: f64,
    /// The chance of accepting `elo1` if `elo0` is true.
    pub alpha: f64,
    /// The chance of accepting `elo0` if `elo1` is true.
    pub beta: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hypothesis {
    H0,
    H1,
}

impl Sprt {
    pub fn validate(&self) -> Result<(), ImpossibleSetting> {
        let within = ImpossibleSetting::unless_within;
        within(&["elo0"], self.elo0 as f32, -1000.0..=1000.0)?;
        within(&["elo1"], self.elo1 as f32, self.elo0 as f32 + 0.125..=1001.0)?;
        within(&["alpha"], self.alpha as f32, 0.0001..=0.4)?;
        within(&["beta"], self.beta as f32, 0.0001..=0.4)
    }

    /// The ratios at which H0 and H1 are accepted.
    pub fn bounds(&self) -> [f64; 2] {
        [self.beta / (1.0 - self.alpha), (1.0 - self.beta) / self.alpha].map(libm::log)
    }

    /// The log-likelihood ratio of H1 to H0, from how many pairs gave each score.
    pub fn llr(&self, pairs: [u64; 5]) -> f64 {
        let counts = pairs.map(|count| (count as f64).max(TRACE));
        log_likelihood(&counts, self.elo1) - log_likelihood(&counts, self.elo0)
    }

    /// `None` while the test goes on.
    pub fn accepted(&self, pairs: [u64; 5]) -> Option<Hypothesis> {
        let (llr, [lower, upper]) = (self.llr(pairs), self.bounds());
        (llr <= lower).then_some(Hypothesis::H0).or((llr >= upper).then_some(Hypothesis::H1))
    }
}

/// Up to a term that is the same for every Elo. A score's likeliest chance is its frequency over `1 + x * excess`,
/// with the `x` at which the excesses over the expected score cancel.
fn log_likelihood(counts: &[f64; 5], elo: f64) -> f64 {
    let expected = 1.0 / (1.0 + libm::exp10(-elo / 400.0));
    let scores =
        || (0..).zip(counts).map(|(half_points, count)| (f64::from(half_points) / 4.0 - expected, count));
    let (mut low, mut high) = (-1.0 / (1.0 - expected), 1.0 / expected);
    for _ in 0..50 {
        let x = f64::midpoint(low, high);
        let excess: f64 = scores().map(|(excess, count)| count * excess / (1.0 + x * excess)).sum();
        *if excess > 0.0 { &mut low } else { &mut high } = x;
    }
    let x = f64::midpoint(low, high);
    -scores().map(|(excess, count)| count * libm::log1p(x * excess)).sum::<f64>()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// How often H1 is accepted, if A is `elo` stronger. A pair's games share the bias of their opening.
    fn share_accepted(sprt: Sprt, elo: f64, draws: f64, bias: f64) -> f64 {
        const TESTS: u32 = 1500;
        let mut rng = fastrand::Rng::with_seed(1);
        let expected = 1.0 / (1.0 + 10_f64.powf(-elo / 400.0));
        let mut run = || {
            let mut pairs = [0; 5];
            loop {
                let half_points = [bias, -bias].map(|bias| {
                    let (wins, luck) = (expected + bias - draws / 2.0, rng.f64());
                    usize::from(luck < wins) + usize::from(luck < wins + draws)
                });
                pairs[half_points[0] + half_points[1]] += 1;
                if let Some(accepted) = sprt.accepted(pairs) {
                    return accepted;
                }
            }
        };
        (0..TESTS).filter(|_| run() == Hypothesis::H1).count() as f64 / f64::from(TESTS)
    }

    #[test]
    fn simulated_matches_keep_the_stated_error_rates() {
        for (elo0, elo1, alpha, beta, draws, bias) in [
            (0.0, 25.0, 0.05, 0.05, 0.3, 0.2),
            (0.0, 15.0, 0.05, 0.05, 0.85, 0.0),
            (-20.0, 20.0, 0.02, 0.2, 0.0, 0.1),
        ] {
            let sprt = Sprt { elo0, elo1, alpha, beta };
            let errors =
                [share_accepted(sprt, elo0, draws, bias), 1.0 - share_accepted(sprt, elo1, draws, bias)];
            println!("{sprt:?}: {errors:.3?}");
            for (found, stated) in errors.into_iter().zip([alpha, beta]) {
                // Two and a half standard errors of the simulation above. A test that never erred would be too slow.
                assert!(
                    (stated / 3.0..stated + 2.5 * (stated / 1500.0).sqrt()).contains(&found),
                    "{sprt:?} {errors:?}"
                );
            }
        }
    }

    #[test]
    fn the_ratio_of_many_pairs_is_that_of_the_normal_approximation() {
        let sprt = Sprt { elo0: 0.0, elo1: 5.0, alpha: 0.05, beta: 0.05 };
        // The pairs' mean is 0.505 and their variance 0.072475. Five Elo are a score of 0.507195.
        let normal = 10_000.0 * 0.007195 * (2.0 * 0.505 - 1.007195) / (2.0 * 0.072475);
        assert!((sprt.llr([900, 2100, 3900, 2100, 1000]) - normal).abs() < 0.05);
        assert!((sprt.bounds()[1] - 2.944).abs() < 1e-3 && sprt.accepted([0; 5]).is_none());
    }
}
