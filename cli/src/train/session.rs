//! One command's work on a run: it picks up the run's jobs, and then learns generation by generation.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Instant;

use indicatif::{HumanCount, ProgressBar, ProgressFinish, ProgressStyle};
use plymill_proto::v1::{JobState, SelfPlaySummary};
use plymill_train::{Sample, TrainError};
use tokio::sync::{mpsc, watch};

use super::rating::{self, COLLAPSE};
use super::supply::{self, Lot, SelfPlay};
use super::{LATEST, Learner, Length, Record};
use crate::cluster::{Client, JobFlags};
use crate::exit::{Exit, note};
use crate::game_source::Stretch;
use crate::network_file::NetworkFile;
use crate::selfplay::job;

/// Self-play waits only if the learner is this many generations behind.
const BACKLOG: usize = 16;
const BAR_LENGTH: u64 = 1000;

pub(crate) struct Session<'a> {
    pub(super) client: &'a Client,
    pub(super) flags: &'a JobFlags,
    pub(super) record: &'a Record,
    pub(super) title: String,
    /// The coordinator that holds the games.
    source: &'a Client,
    /// Unless the run plays its own.
    stored: Option<Vec<Lot>>,
    length: Length,
}

/// Runs slow work on the learner, while the calls to the cluster go on.
async fn aside<T: Send + 'static>(
    mut learner: Learner,
    work: impl FnOnce(&mut Learner) -> T + Send + 'static,
) -> Result<(Learner, T), Exit> {
    let run = move || {
        let outcome = work(&mut learner);
        (learner, outcome)
    };
    tokio::task::spawn_blocking(run).await.map_err(Exit::failed)
}

impl<'a> Session<'a> {
    pub(crate) fn new(
        client: &'a Client,
        flags: &'a JobFlags,
        record: &'a Record,
        learner: &Learner,
        stored: Option<(&'a Client, Vec<Stretch>)>,
    ) -> Result<Self, Exit> {
        let source = stored.as_ref().map_or(client, |(source, _)| source);
        let stored = stored.map(|(_, stretches)| supply::stored_lots(record, &stretches));
        let mut length = record.length;
        if let Some(lots) = &stored {
            let games = lots.last().ok_or_else(|| Exit::usage("--from: it holds no finished game"))?.through;
            length.games = Some(length.games.map_or(games, |most| most.min(games)));
        }
        Ok(Self {
            client,
            flags,
            record,
            title: record.title(&learner.folder.name()),
            source,
            stored,
            length,
        })
    }

    pub(crate) async fn run(&self, mut learner: Learner) -> Result<(), Exit> {
        let network = Arc::new(learner.network().map_err(Exit::failed)?);
        learner.write_latest(&network)?;
        if self.length.progress(learner.history.games, learner.history.seconds) >= 1.0 {
            note("The run was complete already. A larger --games or --minutes extends it.");
            return learner.write_report();
        }
        let waiting = self.pick_up(&mut learner).await?;
        let ((publish, latest), (played, lots)) = (watch::channel(network), mpsc::channel(BACKLOG));
        let learned = learner.history.games;
        let supply = async move {
            if self.stored.is_some() {
                for lot in waiting {
                    played.send(lot).await.ok();
                }
                return Ok(());
            }
            let Self { client, flags, record, title, .. } = self;
            SelfPlay { client, flags, record, title, latest }.run(waiting, learned, played).await
        };
        tokio::select! {
            Err(failure) = supply => Err(failure),
            outcome = self.learn(learner, lots, publish) => outcome,
        }
    }

    /// Refills the window, and gives the lots that are still to be learned from.
    async fn pick_up(&self, learner: &mut Learner) -> Result<VecDeque<Lot>, Exit> {
        let mut own = Vec::new();
        for job in self.record.jobs(self.client).await? {
            match Lot::of_job(&job) {
                Some(lot) if lot.through <= learner.history.forgotten => self.forget(&lot).await?,
                // It will never be whole, so the run goes on without it.
                Some(lot) if job.state() == JobState::Cancelled && lot.through > learner.history.games => {
                    self.client.discard(job.id).await?;
                }
                Some(lot) => own.push(self.client.resume(job.id).await.map(|_| lot)?),
                None => self.client.discard(job.id).await?,
            }
        }
        let mut lots = VecDeque::from(self.stored.clone().unwrap_or(own));
        lots.retain(|lot| lot.through > learner.history.forgotten);
        while let Some(lot) = lots.pop_front_if(|lot| lot.through <= learner.history.games) {
            let samples = self.read(&lot, &mut SelfPlaySummary::default()).await?;
            learner.window.push(lot, samples);
        }
        Ok(lots)
    }

    async fn learn(
        &self,
        mut learner: Learner,
        mut lots: mpsc::Receiver<Lot>,
        publish: watch::Sender<Arc<NetworkFile>>,
    ) -> Result<(), Exit> {
        let (began, seconds_before, games_before) =
            (Instant::now(), learner.history.seconds, learner.history.games);
        let style =
            ProgressStyle::with_template("{bar:30} {percent}%  {msg}").expect("the template is valid");
        let bar = ProgressBar::new(BAR_LENGTH).with_style(style).with_finish(ProgressFinish::AndClear);
        // A learner that is behind takes all the new games for one generation's steps, and so catches up.
        let (mut fresh, most) = (Vec::new(), if self.stored.is_some() { 1 } else { BACKLOG });
        while lots.recv_many(&mut fresh, most).await > 0 {
            let rate = self.record.settings.learning.rate_at(self.progress(&learner));
            let (mut sums, count) = (SelfPlaySummary::default(), fresh.len());
            for lot in fresh.drain(..) {
                let samples = self.read(&lot, &mut sums).await?;
                learner.history.games = lot.through;
                learner.window.push(lot, samples);
            }
            learner.history.positions += sums.plies;
            let dropped = learner.window.trim(learner.history.positions, &self.record.settings.learning);
            learner.history.forgotten = dropped.last().map_or(learner.history.forgotten, |lot| lot.through);
            if learner.window.is_empty() {
                return Err(Exit::failed("no game of this generation could be played"));
            }

            let (settings, positions) = (self.record.settings.clone(), sums.plies as usize / count);
            let step = move |learner: &mut Learner| {
                let losses = learner.trainer.learn(
                    &learner.window,
                    positions,
                    &settings.learning,
                    rate,
                    settings.selfplay.seed,
                )?;
                Ok::<_, TrainError>((losses, Arc::new(learner.network()?)))
            };
            tracing::debug!(games = learner.history.games, rate, "learning");
            let stepped;
            (learner, stepped) = aside(learner, step).await?;
            learner.history.seconds = seconds_before + began.elapsed().as_secs_f64();
            let (losses, network) = stepped.map_err(|cause| stop(&mut learner, &cause.to_string()))?;
            learner.history.add_generation(&sums, rate, losses);

            let is_last = self.progress(&learner) >= 1.0;
            let is_rated =
                is_last || rating::is_due(learner.history.generation, &self.record.settings.evaluation);
            if is_rated {
                let line = self.judge(&mut learner, &network).await?;
                bar.suspend(|| note(line));
            }
            publish.send_replace(network.clone());
            let save = move |learner: &mut Learner| {
                learner.save(&network)?;
                if is_rated { learner.write_report() } else { Ok(()) }
            };
            tracing::debug!(generation = learner.history.generation, "saving");
            let saved;
            (learner, saved) = aside(learner, save).await?;
            saved?;
            tracing::debug!(generation = learner.history.generation, "saved");
            for lot in &dropped {
                self.forget(lot).await?;
            }
            bar.set_position((self.progress(&learner) * BAR_LENGTH as f64) as u64);
            bar.set_message(format!(
                "generation {}, {} games",
                learner.history.generation,
                HumanCount(learner.history.games)
            ));
            if is_last {
                break;
            }
        }
        drop(bar);
        let (games, seconds) = (learner.history.games - games_before, began.elapsed().as_secs_f64());
        note(format_args!(
            "Learned from {games} games in {seconds:.1} s, {:.1} a second. The network is {}.",
            games as f64 / seconds,
            learner.folder.file(LATEST).display()
        ));
        Ok(())
    }

    /// Rates the newest network, and gives a line about it. One that has collapsed stops the run.
    async fn judge(&self, learner: &mut Learner, network: &NetworkFile) -> Result<String, Exit> {
        let score = self.rate(network, &learner.best_network()?, learner.history.generation).await?;
        let rating = learner.history.add_rating(score);
        let result = format!("scored {:.0}% against generation {}", 100.0 * rating.score, rating.opponent);
        // Two nearly random networks can be far apart by chance.
        let may_stop = self.record.settings.evaluation.stop_on_collapse && !learner.trainer.is_warming_up();
        if may_stop && score.elo_high < COLLAPSE {
            return Err(stop(
                learner,
                &format!("generation {} has collapsed: it {result}", rating.generation),
            ));
        }
        Ok(format!(
            "{:4.0} s  generation {}, after {} games, {result}: Elo {:+.0}",
            learner.history.seconds,
            rating.generation,
            HumanCount(rating.games),
            rating.elo
        ))
    }

    fn progress(&self, learner: &Learner) -> f64 {
        self.length.progress(learner.history.games, learner.history.seconds)
    }

    async fn read(&self, lot: &Lot, sums: &mut SelfPlaySummary) -> Result<Vec<Sample>, Exit> {
        let mut samples = Vec::new();
        let take = |game| {
            sums.count(&game);
            Sample::extend_from(&mut samples, &game, self.record.settings.learning.lambda);
            Ok(())
        };
        job::games(self.source, lot.job, lot.numbers.clone(), take).await?;
        Ok(samples)
    }

    /// For a lot that has left the window.
    async fn forget(&self, lot: &Lot) -> Result<(), Exit> {
        if self.stored.is_some() || self.record.keep_games {
            Ok(())
        } else {
            self.client.discard(lot.job).await
        }
    }
}

/// Keeps the last good network, and says so.
fn stop(learner: &mut Learner, cause: &str) -> Exit {
    learner.fall_back().err().unwrap_or_else(|| {
        Exit::Failed(format!(
            "{cause}; {} is generation {}, the last good one. Try a lower --rate in a new run, with that as --init",
            learner.folder.file(LATEST).display(),
            learner.history.best.generation
        ))
    })
}
