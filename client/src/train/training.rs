//! The training loop: generation by generation, it learns, rates and saves.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use plymill_pawnwars::Blunders;
use plymill_proto::v1::{Run, SelfPlaySummary};
use plymill_train::TrainError;
use tokio::sync::{mpsc, watch};

use super::rating::{self, Rater};
use super::replay::Replay;
use super::reporter::{self, Reporter};
use super::segment::Segment;
use super::supply::Supply;
use super::{LATEST, LOG, Learner, Length, Rating, Record, StoredGames};
use crate::{Client, Error, InputError, JobTerms, NetworkFile, Openings};

/// Self-play waits only if the learner is this many generations behind.
const BACKLOG: usize = 16;

pub enum Event {
    /// The newest network has played the best and been tested on endings, so many seconds into the run.
    Rated { rating: Rating, blunders: Blunders, seconds: f64 },
    /// A generation is on disk. The run ends when `progress` reaches 1.
    Saved { generation: u64, games: u64, progress: f64 },
}

#[derive(Debug)]
pub enum Outcome {
    AlreadyComplete,
    /// The counts are those of this sitting alone.
    Learned {
        games: u64,
        seconds: f64,
        network: PathBuf,
    },
}

/// The run has gone back to its best network.
#[derive(Debug, thiserror::Error)]
#[error(
    "{cause}; {network} is generation {generation}, the last good one. \
     Try a lower --rate in a new run, with that as --init"
)]
pub struct Stopped {
    cause: Setback,
    network: PathBuf,
    generation: u64,
}

#[derive(Debug, thiserror::Error)]
enum Setback {
    #[error(transparent)]
    Trainer(TrainError),
    #[error("generation {} has collapsed: it {}", .0.generation, .0.result())]
    Collapse(Rating),
}

/// What fresh games have done to the window.
struct Intake {
    sums: SelfPlaySummary,
    positions: usize,
    /// The segments that have left for them.
    dropped: Vec<Segment>,
}

/// One sitting of a run.
pub struct Training<'a> {
    client: &'a Client,
    terms: JobTerms,
    record: &'a Record,
    title: String,
    openings: Openings,
    replay: Replay<'a>,
    length: Length,
}

impl<'a> Training<'a> {
    pub fn new(
        client: &'a Client,
        terms: JobTerms,
        record: &'a Record,
        learner: &Learner,
        openings: Openings,
        stored: Option<StoredGames<'a>>,
    ) -> Result<Self, InputError> {
        let replay = Replay::new(client, record, stored);
        let mut length = record.length;
        if let Some(segments) = &replay.stored {
            let games = segments.last().ok_or(InputError::NothingToLearnFrom)?.through;
            length.games = Some(length.games.map_or(games, |most| most.min(games)));
        }
        Ok(Self {
            client,
            terms,
            record,
            title: record.title(&learner.folder.name()),
            openings,
            replay,
            length,
        })
    }

    /// Saves the record, and goes on from the learner's last checkpoint. It may be dropped at any moment.
    pub async fn train(&self, learner: Learner, tell: impl FnMut(Event)) -> Result<Outcome, Error> {
        learner.folder.save(self.record)?;
        let reporter = Reporter::start(self.client, self.report(&learner));
        let outcome = self.go_on(learner, &reporter, tell).await;
        reporter.finish(outcome.as_ref().err()).await;
        outcome
    }

    async fn go_on(
        &self,
        mut learner: Learner,
        reporter: &Reporter,
        tell: impl FnMut(Event),
    ) -> Result<Outcome, Error> {
        let network = Arc::new(learner.network().map_err(Error::Trainer)?);
        learner.write_latest(&network)?;
        if self.progress(&learner) >= 1.0 {
            return learner.write_report().map(|()| Outcome::AlreadyComplete);
        }
        let waiting = self.replay.pick_up(&mut learner).await?;
        let (publish, latest) = watch::channel(network);
        let (played, segments) = mpsc::channel(BACKLOG);
        let learned = learner.history.games;
        let supply = async move {
            if self.replay.stored.is_some() {
                for segment in waiting {
                    played.send(segment).await.ok();
                }
                return Ok(());
            }
            let supply = Supply {
                client: self.client,
                terms: self.terms,
                record: self.record,
                title: &self.title,
                openings: &self.openings,
                latest,
            };
            supply.play(waiting, learned, played).await
        };
        tokio::select! {
            Err(failure) = supply => Err(failure),
            outcome = self.learn(learner, segments, publish, reporter, tell) => outcome,
        }
    }

    async fn learn(
        &self,
        mut learner: Learner,
        mut segments: mpsc::Receiver<Segment>,
        publish: watch::Sender<Arc<NetworkFile>>,
        reporter: &Reporter,
        mut tell: impl FnMut(Event),
    ) -> Result<Outcome, Error> {
        let began = Instant::now();
        let seconds_before = learner.history.seconds;
        let games_before = learner.history.games;
        // A learner that is behind takes all the new games for one generation's steps, and so catches up.
        let most = if self.replay.stored.is_some() { 1 } else { BACKLOG };
        let mut fresh = Vec::new();
        while segments.recv_many(&mut fresh, most).await > 0 {
            let rate = self.record.settings.learning.rate_at(self.progress(&learner));
            let count = fresh.len();
            let taken;
            (learner, taken) = self.slide_window(learner, fresh.drain(..)).await?;
            let Intake { sums, positions, dropped } = taken;

            tracing::debug!(target: LOG, games = learner.history.games, rate, "learning");
            let settings = self.record.settings.clone();
            let positions = positions / count;
            let stepped;
            (learner, stepped) =
                aside(learner, move |learner| learner.step(positions, &settings, rate)).await?;
            learner.history.seconds = seconds_before + began.elapsed().as_secs_f64();
            let (losses, network) = stepped.map_err(|cause| stop(&mut learner, Setback::Trainer(cause)))?;
            learner.history.add_generation(&sums, rate, losses);
            reporter.update(self.report(&learner));

            let generation = learner.history.generation;
            let progress = self.progress(&learner);
            let is_rated =
                progress >= 1.0 || rating::is_due(generation, self.record.settings.evaluation.every);
            if is_rated {
                let newest = network.clone();
                let tested;
                (learner, tested) = aside(learner, move |learner| learner.test_endings(&newest)).await?;
                let blunders = tested?;
                let rating = self.rate(&mut learner, &network).await;
                // A collapse belongs on the curve too.
                reporter.update(self.report(&learner));
                tell(Event::Rated { rating: rating?, blunders, seconds: learner.history.seconds });
            }
            publish.send_replace(network.clone());
            learner = save(learner, network, is_rated).await?;
            for segment in &dropped {
                self.replay.forget(segment).await?;
            }
            tell(Event::Saved { generation, games: learner.history.games, progress });
            if progress >= 1.0 {
                break;
            }
        }
        Ok(Outcome::Learned {
            games: learner.history.games - games_before,
            seconds: began.elapsed().as_secs_f64(),
            network: learner.folder.file(LATEST),
        })
    }

    async fn slide_window(
        &self,
        mut learner: Learner,
        fresh: impl Iterator<Item = Segment>,
    ) -> Result<(Learner, Intake), Error> {
        let mut sums = SelfPlaySummary::default();
        let mut positions = 0;
        for segment in fresh {
            let samples = self.replay.read(&segment, &mut sums).await?;
            learner.history.games = segment.through;
            let settings = self.record.settings.clone();
            let added;
            (learner, added) =
                aside(learner, move |learner| learner.take_in(segment, samples, &settings)).await?;
            positions += added;
        }
        learner.history.positions += positions as u64;
        let dropped = learner.window.trim(learner.history.positions, &self.record.settings.learning);
        learner.history.forgotten =
            dropped.last().map_or(learner.history.forgotten, |segment| segment.through);
        if learner.window.is_empty() {
            Err(Error::EmptyGeneration)
        } else {
            Ok((learner, Intake { sums, positions, dropped }))
        }
    }

    /// A network that has collapsed stops the run.
    async fn rate(&self, learner: &mut Learner, network: &NetworkFile) -> Result<Rating, Error> {
        let settings = &self.record.settings;
        let rater = Rater {
            client: self.client,
            terms: self.terms,
            settings,
            title: &self.title,
            openings: &self.openings,
        };
        let score = rater.score(network, &learner.best_network()?, learner.history.generation).await?;
        let rating = learner.history.add_rating(score);
        // Two nearly random networks can be far apart by chance.
        let may_stop = settings.evaluation.stop_on_collapse && !learner.trainer.is_warming_up();
        if may_stop && rating::is_collapse(score) {
            Err(stop(learner, Setback::Collapse(rating)))
        } else {
            Ok(rating)
        }
    }

    /// For the coordinator.
    fn report(&self, learner: &Learner) -> Run {
        Run {
            id: self.record.short_id(),
            title: learner.folder.name(),
            job_title: Some(self.title.clone()),
            progress: self.progress(learner).min(1.0),
            figures: reporter::figures(&learner.history),
            curves: reporter::curves(&learner.history),
            ..Run::default()
        }
    }

    fn progress(&self, learner: &Learner) -> f64 {
        self.length.progress(learner.history.games, learner.history.seconds)
    }
}

/// Runs slow work on the learner, while the calls to the cluster go on.
async fn aside<T: Send + 'static>(
    mut learner: Learner,
    work: impl FnOnce(&mut Learner) -> T + Send + 'static,
) -> Result<(Learner, T), Error> {
    let run = move || {
        let outcome = work(&mut learner);
        (learner, outcome)
    };
    Ok(tokio::task::spawn_blocking(run).await?)
}

async fn save(learner: Learner, network: Arc<NetworkFile>, with_report: bool) -> Result<Learner, Error> {
    let generation = learner.history.generation;
    tracing::debug!(target: LOG, generation, "saving");
    let write = move |learner: &mut Learner| {
        learner.save(&network)?;
        if with_report { learner.write_report() } else { Ok(()) }
    };
    let (learner, saved) = aside(learner, write).await?;
    saved?;
    tracing::debug!(target: LOG, generation, "saved");
    Ok(learner)
}

/// Keeps the last good network, and says so.
fn stop(learner: &mut Learner, cause: Setback) -> Error {
    learner.fall_back().err().unwrap_or_else(|| {
        let network = learner.folder.file(LATEST);
        Error::TrainingStopped(Stopped { cause, network, generation: learner.history.best.generation })
    })
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use plymill_net::Architecture;
    use plymill_train::{Device, Settings};

    use super::*;
    use crate::RunFolder;
    use crate::run_folder::RunRecord;
    use crate::testing::with_cluster;

    /// Gives the outcome, and the games after each generation that was saved.
    async fn sit(client: &Client, folder: &Path, record: &Record) -> (Outcome, Vec<u64>) {
        let kept = Record::read(folder).unwrap();
        let folder = RunFolder::lock(folder, kept.as_ref()).unwrap();
        let learner = Learner::open(folder, record, None, Device::Cpu, 1).unwrap();
        let training =
            Training::new(client, JobTerms::default(), record, &learner, Openings::default(), None).unwrap();
        let mut saved = Vec::new();
        let note = |event| {
            if let Event::Saved { games, .. } = event {
                saved.push(games);
            }
        };
        (training.train(learner, note).await.unwrap(), saved)
    }

    #[tokio::test]
    async fn a_run_ends_at_its_length_and_a_greater_one_goes_on_from_there() {
        let folder = tempfile::tempdir().unwrap();
        let mut settings = Settings::recipe(Architecture::Flat { hidden: 32 });
        settings.generation_games = 32;
        settings.selfplay.search.simulations = 2;
        settings.evaluation.pairs = 1;
        settings.evaluation.simulations = 2;
        let mut record = Record::new(settings);
        with_cluster(async |client| {
            record.length.games = Some(4);
            let (outcome, saved) = sit(client, folder.path(), &record).await;
            assert!(
                matches!(&outcome, Outcome::Learned { games: 4, network, .. } if network.is_file()),
                "{outcome:?}"
            );
            assert_eq!(saved.last(), Some(&4));
            assert!(matches!(sit(client, folder.path(), &record).await.0, Outcome::AlreadyComplete));

            record.length.games = Some(6);
            let (outcome, saved) = sit(client, folder.path(), &record).await;
            assert!(matches!(outcome, Outcome::Learned { games: 2, .. }), "{outcome:?}");
            assert_eq!(saved, [6]);
        })
        .await;
    }
}
