//! What the seeds' matches say together, and its table and chart.

use plymill_draw::{Chart, Point, Series};
use plymill_job_api::JobId;
use plymill_pawnwars::Score;
use statrs::distribution::{ContinuousCDF, StudentsT};
use statrs::statistics::Statistics;

use super::Record;
use crate::{Error, RunFolder};

/// A share of the points is kept this far from 0 and 1, where its Elo would be infinite.
const LEAST_SHARE: f64 = 0.001;

pub struct SeedResult {
    /// From 1.
    pub seed: u64,
    pub job: JobId,
    /// Side A's.
    pub score: Score,
}

pub struct Verdict {
    pub seeds: Vec<SeedResult>,
    /// Side A's, with Student's interval. A seed is one observation, since two runs of one setting differ too.
    pub score: Score,
}

impl Verdict {
    /// There are at least two seeds.
    pub(super) fn of(seeds: Vec<SeedResult>) -> Self {
        let count = seeds.len() as f64;
        let shares = || seeds.iter().map(|seed| seed.score.share);
        let student = StudentsT::new(0.0, 1.0, count - 1.0).expect("there are at least two seeds");
        let (share, margin) =
            (shares().mean(), student.inverse_cdf(0.975) * shares().std_dev() / count.sqrt());
        let elo = |share: f64| Score::elo_of(share.clamp(LEAST_SHARE, 1.0 - LEAST_SHARE));
        let mut score =
            Score { share, elo: elo(share), elo_low: elo(share - margin), elo_high: elo(share + margin) };
        if margin < f64::EPSILON {
            // Short matches may all end alike, and that is no certainty.
            (score.elo_low, score.elo_high) = (seeds[0].score.elo_low, seeds[0].score.elo_high);
        }
        Self { seeds, score }
    }
}

pub(super) fn write(folder: &RunFolder, record: &Record, verdict: &Verdict) -> Result<(), Error> {
    let point =
        |x: f64, score: Score| Point { x, y: score.elo, interval: Some([score.elo_low, score.elo_high]) };
    let gap = Point { x: f64::NAN, ..Point::default() };
    let each = verdict.seeds.iter().flat_map(|seed| [point(seed.seed as f64, seed.score), gap]);
    let across = |y| [0.0, record.seeds as f64 + 1.0].map(|x| Point { x, y, interval: None });
    let Score { elo, elo_low, elo_high, .. } = verdict.score;
    let series = [
        ("one seed's match, with its 95% interval", each.collect()),
        ("mean over seeds", across(elo).into()),
        ("95% interval of the mean", [&across(elo_low)[..], &[gap], &across(elo_high)].concat()),
    ];
    let chart = Chart {
        title: format!(
            "{} against {}: {elo:+.0} Elo (95%: {elo_low:+.0} to {elo_high:+.0})",
            record.a.name, record.b.name
        ),
        x_label: "seed".into(),
        y_label: "Elo".into(),
        series: series.map(|(name, points)| Series { name: name.into(), points }).into(),
    };
    folder.write("compare.svg", chart.scene().to_svg().as_bytes())?;

    let row = |SeedResult { seed, job, score }: &SeedResult| {
        format!(
            "{seed},{job},{:.4},{:.1},{:.1},{:.1}\n",
            score.share, score.elo, score.elo_low, score.elo_high
        )
    };
    let rows = String::from_iter(verdict.seeds.iter().map(row));
    folder.write("compare.csv", format!("seed,job,share,elo,elo_low,elo_high\n{rows}").as_bytes())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn verdict(pairs: &[[u64; 5]]) -> Score {
        let result = |&pairs| SeedResult { seed: 1, job: JobId(1), score: Score::of_pairs(pairs).unwrap() };
        Verdict::of(pairs.iter().map(result).collect()).score
    }

    #[test]
    fn the_interval_is_students_over_the_seeds_however_sure_each_match_is() {
        // The shares are 0.45, 0.55 and 0.65, so their mean is 0.55 ± 4.303 × 0.1 / √3.
        let score = verdict(&[4500, 5500, 6500].map(|won| [10_000 - won, 0, 0, 0, won]));
        let [low, high] = [0.55 - 0.2484, 0.55 + 0.2484].map(Score::elo_of);
        assert!((score.share - 0.55).abs() < 1e-9, "{score:?}");
        assert!((score.elo_low - low).abs() < 0.1 && (score.elo_high - high).abs() < 0.1, "{score:?}");
    }

    #[test]
    fn equal_results_do_not_close_it() {
        let score = verdict(&[[0, 0, 5, 0, 0]; 3]);
        assert!(score.elo_low < -50.0 && score.elo_high > 50.0, "{score:?}");
    }
}
