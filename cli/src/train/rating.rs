//! Plays the newest network against the best so far.

use plymill_pawnwars::Score;
use plymill_train::Evaluation;

use super::Session;
use super::supply::wait;
use crate::exit::Exit;
use crate::matches::job::{Order, Side};
use crate::network_file::NetworkFile;
use crate::{follow, matches};

/// A network has collapsed if it is surely this many Elo below the best, which is a score of 36%.
pub(super) const COLLAPSE: f64 = -100.0;

pub(super) fn is_due(generation: u64, evaluation: &Evaluation) -> bool {
    generation.is_multiple_of(evaluation.every.into())
        || (generation.is_power_of_two() && generation < evaluation.every.into())
}

impl Session<'_> {
    pub(super) async fn rate(
        &self,
        newest: &NetworkFile,
        best: &NetworkFile,
        generation: u64,
    ) -> Result<Score, Exit> {
        let Evaluation { pairs, simulations, .. } = self.record.settings.evaluation;
        let mut request = self.flags.request(self.record.key(uuid::Uuid::new_v4()), self.title.clone());
        // The learner waits for it, so it goes ahead of the run's own games.
        request.priority = (request.priority + 1).min(*plymill_proto::PRIORITIES.end());
        let seed = self.record.settings.selfplay.seed ^ generation;
        let sides = [("newest", newest), ("best", best)]
            .map(|(name, file)| Side::network(name, file, simulations.into()));
        let job =
            matches::job::create(self.client, Order::new(request, sides, 2 * u64::from(pairs), seed)).await?;
        let job = wait(self.client, job.id, |_| false).await?;
        follow::fail_if_unsuccessful(&job)?;
        self.client.discard(job.id).await?;
        matches::score::of_job(&job)
            .ok_or_else(|| Exit::failed("no game of the match against the best network could be played"))
    }
}
