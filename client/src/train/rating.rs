//! Plays the newest network against the best so far.

use plymill_job_games::matches;
use plymill_pawnwars::Score;
use plymill_proto::PRIORITIES;
use plymill_train::{Evaluation, Settings};

use crate::matches::{MatchJob, Side};
use crate::{Client, Error, JobTerms, NetworkFile, Openings, follow};

/// A network has collapsed if it is surely this many Elo below the best, which is a score of 36%.
const COLLAPSE: f64 = -100.0;

pub(super) struct Rater<'a> {
    pub client: &'a Client,
    pub terms: JobTerms,
    pub settings: &'a Settings,
    pub title: &'a str,
    pub openings: &'a Openings,
}

impl Rater<'_> {
    pub(super) async fn score(
        &self,
        newest: &NetworkFile,
        best: &NetworkFile,
        generation: u64,
    ) -> Result<Score, Error> {
        let Evaluation { pairs, simulations, .. } = self.settings.evaluation;
        // The learner waits for it, so it goes ahead of the run's own games.
        let terms = JobTerms { priority: (self.terms.priority + 1).min(*PRIORITIES.end()), ..self.terms };
        let seed = self.settings.selfplay.seed ^ generation;
        let sides = [("newest", newest), ("best", best)]
            .map(|(name, file)| Side::network(name, file, simulations.into()));
        let usual = MatchJob::new(self.title.into(), terms, sides, 2 * u64::from(pairs), seed);
        let exact_endings = self.settings.selfplay.exact_endings;
        let job =
            MatchJob { openings: self.openings.clone(), exact_endings, ..usual }.create(self.client).await?;
        let job = follow::until_ended(self.client, job.id, |_| {}).await?;
        follow::fail_if_unsuccessful(&job)?;
        self.client.discard(job.id).await?;
        matches::score_of(&job).ok_or(Error::EmptyMatch)
    }
}

/// At every multiple of `every`, and at the powers of two before that.
pub(super) fn is_due(generation: u64, every: u32) -> bool {
    generation.is_multiple_of(every.into()) || (generation.is_power_of_two() && generation < every.into())
}

pub(super) fn is_collapse(score: Score) -> bool {
    score.elo_high < COLLAPSE
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_young_run_is_rated_more_often() {
        assert_eq!(
            Vec::from_iter((1..=20).filter(|&generation| is_due(generation, 10))),
            [1, 2, 4, 8, 10, 20]
        );
    }

    #[test]
    fn a_poor_score_is_a_collapse_only_over_enough_games() {
        let collapses = |pairs| is_collapse(Score::of_pairs(pairs).unwrap());
        assert!(collapses([80, 10, 10, 0, 0]));
        assert!(!collapses([1, 0, 1, 0, 0]));
        assert!(!collapses([20, 20, 40, 20, 0]));
    }
}
