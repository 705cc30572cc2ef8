//! The jobs behind the replay window: finding them again, reading their games, and deleting them.

use std::collections::VecDeque;

use plymill_job_api::JobState;
use plymill_job_games::selfplay;
use plymill_proto::v1::SelfPlaySummary;
use plymill_train::Sample;

use super::segment::{self, Segment};
use super::{Learner, Record};
use crate::{Client, Error, GameRange, follow};

/// Games to learn from, in place of the run's own.
pub struct StoredGames<'a> {
    /// The coordinator that holds them.
    pub holder: &'a Client,
    pub ranges: Vec<GameRange>,
}

pub(super) struct Replay<'a> {
    /// The run's own coordinator.
    client: &'a Client,
    record: &'a Record,
    holder: &'a Client,
    /// Unless the run plays its own games.
    pub stored: Option<Vec<Segment>>,
}

impl<'a> Replay<'a> {
    pub(super) fn new(client: &'a Client, record: &'a Record, stored: Option<StoredGames<'a>>) -> Self {
        Self {
            client,
            record,
            holder: stored.as_ref().map_or(client, |stored| stored.holder),
            stored: stored.map(|stored| segment::cut(&stored.ranges, record.settings.generation_games)),
        }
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
            learner.window.push(segment, samples);
        }
        Ok(segments)
    }

    /// Also adds the games to `sums`.
    pub(super) async fn read(
        &self,
        segment: &Segment,
        sums: &mut SelfPlaySummary,
    ) -> Result<Vec<Sample>, Error> {
        let mut samples = Vec::new();
        follow::games(self.holder, segment.job, segment.numbers.clone(), |game| {
            selfplay::count(sums, game);
            Sample::extend_from(&mut samples, game, self.record.settings.learning.lambda);
            Ok(())
        })
        .await?;
        Ok(samples)
    }

    /// For a segment that has left the window.
    pub(super) async fn forget(&self, segment: &Segment) -> Result<(), Error> {
        if self.stored.is_some() || self.record.keep_games {
            Ok(())
        } else {
            self.client.discard(segment.job).await
        }
    }
}
