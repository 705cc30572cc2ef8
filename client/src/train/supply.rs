//! Keeps the workers supplied with self-play jobs, each with the newest network.

use std::collections::VecDeque;
use std::sync::Arc;

use plymill_job_api::Job;
use tokio::sync::{mpsc, watch};

use super::segment::{Place, Segment, generation_size};
use super::{LOG, Record};
use crate::selfplay::SelfPlayJob;
use crate::{Client, Error, JobTerms, NetworkFile, Openings, follow};

pub(super) struct Supply<'a> {
    pub client: &'a Client,
    pub terms: JobTerms,
    pub record: &'a Record,
    pub title: &'a str,
    pub openings: &'a Openings,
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
                follow::fail_if_unsuccessful(&self.wait(&segment, |_| false).await?)?;
                played.send(segment).await.ok();
            }
            let Some(newest) = newest else { return Ok(()) };
            self.wait(&newest, |job| 2 * job.done >= job.total).await?;
            submitted = newest.through;
            playing.push_back(newest);
        }
    }

    /// Gives the segment's job once it has ended or `is_enough`.
    async fn wait(&self, segment: &Segment, is_enough: fn(&Job) -> bool) -> Result<Job, Error> {
        let Place::Job(job) = segment.place else { unreachable!("a run that plays its games has no shards") };
        follow::until(self.client, job, is_enough).await
    }

    async fn submit(&self, first_game: u64, games: u64) -> Result<Job, Error> {
        let network = self.latest.borrow().clone();
        let job = SelfPlayJob {
            key: self.record.key(first_game),
            title: self.title.into(),
            terms: self.terms,
            settings: &self.record.settings.selfplay,
            network: Some(&network),
            openings: self.openings,
            first_game,
            games,
        };
        let job = job.create(self.client).await?;
        tracing::debug!(target: LOG, job = job.id.0, first_game, games, "ordered");
        Ok(job)
    }
}
