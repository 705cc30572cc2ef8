//! Where a run's games come from: self-play jobs that it keeps ordering, or games that are stored already.

use std::collections::VecDeque;
use std::ops::RangeInclusive;
use std::sync::Arc;

use plymill_proto::v1;
use tokio::sync::{Notify, mpsc, watch};

use super::Record;
use crate::cluster::{Client, JobFlags, Jobs};
use crate::exit::Exit;
use crate::follow;
use crate::game_source::Stretch;
use crate::network_file::NetworkFile;
use crate::selfplay::Openings;
use crate::selfplay::job::{self, Order};

/// Games that enter and leave the window together.
#[derive(Clone)]
pub(super) struct Lot {
    pub job: u64,
    pub numbers: RangeInclusive<u64>,
    /// The run's count of games, with these.
    pub through: u64,
}

impl Lot {
    /// `None` unless it is a job of self-play.
    pub(super) fn of_job(job: &v1::Job) -> Option<Self> {
        let numbers = job.self_play_spec().and(job.game_numbers())?;
        Some(Self { job: job.id, through: *numbers.end(), numbers })
    }
}

/// A young network changes fast, so the first generations are small.
fn generation_size(record: &Record, games_before: u64) -> u64 {
    let most = u64::from(record.settings.generation_games);
    (games_before / 16).clamp(most.div_ceil(16), most)
}

/// Cuts the finished games of these stretches into generations.
pub(super) fn stored_lots(record: &Record, stretches: &[Stretch]) -> Vec<Lot> {
    let (mut lots, mut through) = (Vec::new(), 0);
    for Stretch { job, numbers } in stretches {
        let Some(job) = job else { continue };
        let (mut first, end) = (*numbers.start(), (numbers.start() + job.ready).min(numbers.end() + 1));
        while first < end {
            let games = generation_size(record, through).min(end - first);
            through += games;
            lots.push(Lot { job: job.id, numbers: first..=first + games - 1, through });
            first += games;
        }
    }
    lots
}

pub(super) struct SelfPlay<'a> {
    pub client: &'a Client,
    pub flags: &'a JobFlags,
    pub record: &'a Record,
    pub title: &'a str,
    pub latest: watch::Receiver<Arc<NetworkFile>>,
}

impl SelfPlay<'_> {
    /// Sends each lot once it is played, starting with those that were ordered before.
    ///
    /// The next job is ordered when the newest is half done, whatever the learner is doing. So workers always have games.
    pub(super) async fn run(
        &self,
        mut playing: VecDeque<Lot>,
        learned: u64,
        played: mpsc::Sender<Lot>,
    ) -> Result<(), Exit> {
        let mut ordered = playing.back().map_or(learned, |lot| lot.through);
        loop {
            let left = self.record.length.games.unwrap_or(u64::MAX).saturating_sub(ordered);
            let games = generation_size(self.record, ordered).min(left);
            let newest = if games > 0 { Lot::of_job(&self.order(ordered + 1, games).await?) } else { None };
            for lot in playing.drain(..) {
                follow::fail_if_unsuccessful(&wait(self.client, lot.job, |_| false).await?)?;
                played.send(lot).await.ok();
            }
            let Some(newest) = newest else { return Ok(()) };
            wait(self.client, newest.job, |job| 2 * job.done >= job.total).await?;
            ordered = newest.through;
            playing.push_back(newest);
        }
    }

    async fn order(&self, first_game: u64, games: u64) -> Result<v1::Job, Exit> {
        let network = self.latest.borrow().clone();
        let order = Order {
            request: self.flags.request(self.record.key(first_game), self.title.into()),
            settings: &self.record.settings.selfplay,
            network: Some(&network),
            openings: &Openings::default(),
            first_game,
            games,
        };
        let job = job::create(self.client, order).await?;
        tracing::debug!(job = job.id, first_game, games, "ordered");
        Ok(job)
    }
}

/// Gives the job once it has ended or `is_enough`.
pub(super) async fn wait(
    client: &Client,
    job: u64,
    is_enough: impl Fn(&v1::Job) -> bool,
) -> Result<v1::Job, Exit> {
    let (mut latest, enough) = (v1::Job::default(), Notify::new());
    let open = async |mut jobs: Jobs, request| jobs.watch_job(request).await;
    let look = async |job: v1::Job, _: &mut _| {
        if is_enough(&job) {
            enough.notify_one();
        }
        latest = job;
        Ok(())
    };
    tokio::select! {
        () = enough.notified() => {}
        outcome = client.stream(v1::JobSelector::id(job), open, look) => outcome?,
    }
    Ok(latest)
}
