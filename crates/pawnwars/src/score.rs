//! A match's score, and what it says of the difference in strength.

use shakmaty::Color;

/// 95% of a normal distribution lies within this many standard deviations.
pub(crate) const Z: f64 = 1.959_964;

/// Side A's colour in a match's game of this number. Games count from 1.
pub fn colour_of_a(game: u64) -> Color {
    Color::from_white(game % 2 == 1)
}

/// One side's result against the other.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Score {
    /// Of the points, from 0 to 1.
    pub share: f64,
    pub elo: f64,
    /// The bounds of the 95% interval.
    pub elo_low: f64,
    pub elo_high: f64,
}

impl Score {
    /// The logistic Elo of a share of the points.
    pub fn elo_of(share: f64) -> f64 {
        400.0 * libm::log10(share / (1.0 - share))
    }

    /// From how many pairs of games gave 0, ½, 1, 1½ and 2 points. `None` without a pair.
    ///
    /// A pair is one observation, since its two games share an opening. As in Agresti and Coull's interval,
    /// about two lost and two won pairs are added, so that equal results do not pass for certainty.
    pub fn of_pairs(pairs: [u64; 5]) -> Option<Self> {
        let mut pairs = pairs.map(|count| count as f64);
        let games = 2.0 * pairs.iter().sum::<f64>();
        if games == 0.0 {
            return None;
        }
        let share = mean(&pairs, |share| share);
        pairs[0] += Z * Z / 2.0;
        pairs[4] += Z * Z / 2.0;
        let centre = mean(&pairs, |share| share);
        let margin = Z * (mean(&pairs, |share| (share - centre).powi(2)) / pairs.iter().sum::<f64>()).sqrt();
        let elo = |share: f64| {
            // A clean sweep counts as a quarter of a point short, which keeps it finite and above any other score.
            Self::elo_of(share.clamp(0.25 / games, 1.0 - 0.25 / games))
        };
        Some(Self {
            share,
            elo: elo(share),
            elo_low: elo(share.min(centre - margin)),
            elo_high: elo(share.max(centre + margin)),
        })
    }
}

/// Over the pairs, of a function of a pair's share of its two points.
fn mean(pairs: &[f64; 5], of: impl Fn(f64) -> f64) -> f64 {
    let weighted = (0..).zip(pairs).map(|(half_points, count)| count * of(f64::from(half_points) / 4.0));
    weighted.sum::<f64>() / pairs.iter().sum::<f64>()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn score(pairs: [u64; 5]) -> Score {
        Score::of_pairs(pairs).unwrap()
    }

    #[test]
    fn elo_is_logistic_and_its_interval_normal_for_many_pairs() {
        // The pairs' mean is 0.75 and their deviation 0.25, so the share is 0.75 ± 0.0049.
        let Score { share, elo, elo_low, elo_high } = score([0, 0, 5000, 0, 5000]);
        assert_eq!(share, 0.75);
        for (found, expected) in [(elo, 190.85), (elo_low, 186.34), (elo_high, 195.42)] {
            assert!((found - expected).abs() < 0.15, "{found} {expected}");
        }
        assert_eq!(Score::of_pairs([0; 5]), None);
    }

    #[test]
    fn pairs_that_the_opening_decides_narrow_the_interval_but_never_close_it() {
        let split = score([0, 0, 100, 0, 0]);
        let swept = score([50, 0, 0, 0, 50]);
        assert_eq!((split.elo, swept.elo), (0.0, 0.0));
        assert!(0.0 < split.elo_high && split.elo_high < swept.elo_high / 4.0);
    }

    #[test]
    fn a_clean_sweep_is_finite_and_mirrors_its_opposite() {
        for pairs in [1, 100, 100_000] {
            let won = score([0, 0, 0, 0, pairs]);
            let lost = score([pairs, 0, 0, 0, 0]);
            assert!(won.elo_high.is_finite() && won.elo_low < won.elo && won.elo <= won.elo_high);
            assert!((won.elo + lost.elo).abs() < 1e-6 && (won.elo_low + lost.elo_high).abs() < 1e-6);
            assert!(won.elo > score([0, 0, 0, 1, pairs - 1]).elo);
        }
    }

    #[test]
    fn the_interval_holds_the_truth_nineteen_times_in_twenty() {
        let mut rng = fastrand::Rng::with_seed(1);
        let likely = [0, 1, 2, 2, 2, 3, 3, 4, 4, 4];
        let truth = score([1, 1, 3, 2, 3]).elo;
        let covering = (0..2000).filter(|_| {
            let mut pairs = [0; 5];
            (0..100).for_each(|_| pairs[likely[rng.usize(..10)]] += 1);
            (score(pairs).elo_low..=score(pairs).elo_high).contains(&truth)
        });
        assert!((1870..1960).contains(&covering.count()));
    }
}
