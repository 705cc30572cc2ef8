//! Keeps the workers supplied with self-play jobs, each with the newest network.

use std::collections::VecDeque;
use std::sync::Arc;

use plymill_job_api::Job;
use tokio::sync::{mpsc, watch};

use super::segment::{Segment, generation_size};
use super::{LOG, Record};
use crate::selfplay::SelfPlayJob;
use crate::{Client, Error, JobTerms, NetworkFile, Openings, follow};

pub(super) struct Supply<'a> {
    pub client: &'a Client,
    pub terms: JobTerms,
    pub record: &'a Record,
    pub title: &'a str,
    pub latest: watch::Receiver<Arc<NetworkFile>>,
}

impl Supply<'_> {
    /// Sends each segment once it is played, starting with those that were submitted before.
    ///
    /// The next job is submitted when the newest is half done, whatever the learner is doing. So workers always have games.
    pub(super) async fn play(
        &self,
        mut playing: VecDeque<Segment>,
        learned: u64,
        played: mpsc::Sender<Segment>,
    ) -> Result<(), Error> {
        let mut submitted = playing.back().map_or(learned, |segment| segment.through);
        loop {
            let left = self.record.length.games.unwrap_or(u64::MAX).saturating_sub(submitted);
            let games = generation_size(self.record.settings.generation_games, submitted).min(left);
            let newest =
                if games > 0 { Segment::of_job(&self.submit(submitted + 1, games).await?) } else { None };
            for segment in playing.drain(..) {
                follow::fail_if_unsuccessful(&follow::until_ended(self.client, segment.job, |_| {}).await?)?;
                played.send(segment).await.ok();
            }
            let Some(newest) = newest else { return Ok(()) };
            follow::until(self.client, newest.job, |job| 2 * job.done >= job.total).await?;
            submitted = newest.through;
            playing.push_back(newest);
        }
    }

    async fn submit(&self, first_game: u64, games: u64) -> Result<Job, Error> {
        let network = self.latest.borrow().clone();
        let job = SelfPlayJob {
            key: self.record.key(first_game),
            title: self.title.into(),
            terms: self.terms,
            settings: &self.record.settings.selfplay,
            network: Some(&network),
            openings: &Openings::default(),
            first_game,
            games,
        };
        let job = job.create(self.client).await?;
        tracing::debug!(target: LOG, job = job.id.0, first_game, games, "ordered");
        Ok(job)
    }
}
