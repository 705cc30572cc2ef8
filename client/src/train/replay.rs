//! The jobs behind the replay window: finding them again, reading their games, and deleting them.

use std::collections::VecDeque;

use plymill_job_api::JobState;
use plymill_job_games::selfplay;
use plymill_proto::v1::SelfPlaySummary;
use plymill_train::Sample;

use super::segment::{self, Place, Segment};
use super::{Learner, Record, ShardFolder};
use crate::{Client, Error, GameRange, follow};

/// Games to learn from, in place of the run's own.
pub enum StoredGames<'a> {
    Jobs {
        /// The coordinator that holds them.
        holder: &'a Client,
        ranges: Vec<GameRange>,
    },
    Shards(ShardFolder),
}

pub(super) struct Replay<'a> {
    /// The run's own coordinator.
    client: &'a Client,
    record: &'a Record,
    source: Option<StoredGames<'a>>,
    /// Unless the run plays its own games.
    pub stored: Option<Vec<Segment>>,
}

impl<'a> Replay<'a> {
    pub(super) fn new(client: &'a Client, record: &'a Record, source: Option<StoredGames<'a>>) -> Self {
        let most = record.settings.generation_games;
        let stored = source.as_ref().map(|source| match source {
            StoredGames::Jobs { ranges, .. } => segment::cut(segment::finished(ranges), most),
            StoredGames::Shards(folder) => segment::cut(
                folder.games().enumerate().map(|(at, games)| (Place::Shard(at), 1..games + 1)),
                most,
            ),
        });
        Self { client, record, source, stored }
    }

    /// Refills the window, and gives the segments that are still to be learned from.
    pub(super) async fn pick_up(&self, learner: &mut Learner) -> Result<VecDeque<Segment>, Error> {
        let mut own = Vec::new();
        for job in self.record.jobs(self.client).await? {
            match Segment::of_job(&job) {
                Some(segment) if segment.through <= learner.history.forgotten => {
                    self.forget(&segment).await?
                }
                // It will never be whole, so the run goes on without it.
                Some(segment)
                    if job.state == JobState::Cancelled && segment.through > learner.history.games =>
                {
                    self.client.discard(job.id).await?;
                }
                Some(segment) => own.push(self.client.resume(job.id).await.map(|_| segment)?),
                None => self.client.discard(job.id).await?,
            }
        }
        let mut segments = VecDeque::from(self.stored.clone().unwrap_or(own));
        segments.retain(|segment| segment.through > learner.history.forgotten);
        while let Some(segment) = segments.pop_front_if(|segment| segment.through <= learner.history.games) {
            let samples = self.read(&segment, &mut SelfPlaySummary::default()).await?;
            learner.take_in(segment, samples, &self.record.settings);
        }
        Ok(segments)
    }

    /// Also adds the games to `sums`.
    pub(super) async fn read(
        &self,
        segment: &Segment,
        sums: &mut SelfPlaySummary,
    ) -> Result<Vec<Sample>, Error> {
        let lambda = self.record.settings.learning.lambda;
        let (holder, job) = match (&self.source, segment.place) {
            (Some(StoredGames::Shards(folder)), Place::Shard(at)) => {
                return Ok(folder.read(at, segment.numbers.clone(), lambda, sums)?);
            }
            (Some(StoredGames::Jobs { holder, .. }), Place::Job(job)) => (*holder, job),
            (_, Place::Job(job)) => (self.client, job),
            (_, Place::Shard(_)) => unreachable!("only a folder of shards is cut into those"),
        };
        let mut samples = Vec::new();
        follow::games(holder, job, segment.numbers.clone(), |game| {
            selfplay::count(sums, game);
            Sample::extend_from(&mut samples, game, lambda);
            Ok(())
        })
        .await?;
        Ok(samples)
    }

    /// For a segment that has left the window.
    pub(super) async fn forget(&self, segment: &Segment) -> Result<(), Error> {
        match segment.place {
            Place::Job(job) if self.stored.is_none() && !self.record.keep_games => {
                self.client.discard(job).await
            }
            _ => Ok(()),
        }
    }
}
