//! A comparison: two settings, each trained on several seeds, and a match between each seed's two networks.
//!
//! It keeps no list of what is done. Each training run goes on from its own folder, and a match is found again by a
//! key made from its networks, so a command may be killed at any moment.

mod record;
mod report;

use std::cell::RefCell;

use futures_util::{StreamExt, TryStreamExt, stream};
use plymill_job_api::{Job, JobState};
use plymill_job_games::matches;
use plymill_train::Device;

pub use self::record::{Contender, MOST_SEEDS, Record};
pub use self::report::{SeedResult, Verdict};
use crate::matches::{MatchJob, Side};
use crate::train::{self, LATEST, Learner, Training};
use crate::{Client, Error, JobTerms, NetworkFile, Openings, RunFolder, RunRecord, follow};

pub enum Event<'a> {
    /// A run has come so far, from 0 to 1.
    Trained {
        run: &'a str,
        progress: f64,
    },
    Played(&'a SeedResult),
}

/// One sitting of a comparison.
pub struct Comparison<'a> {
    pub client: &'a Client,
    pub terms: JobTerms,
    pub folder: RunFolder,
    pub record: Record,
    /// For the learners.
    pub device: Device,
    pub threads: usize,
    /// How many seeds are trained at once. A seed's two runs always go side by side, so they share the cluster alike.
    pub parallel: usize,
}

impl Comparison<'_> {
    /// Writes the games, the table and the chart. It may be dropped at any moment.
    pub async fn run(&self, tell: impl FnMut(Event)) -> Result<Verdict, Error> {
        self.folder.save(&self.record)?;
        let tell = RefCell::new(tell);
        let tell = |event: Event| tell.borrow_mut()(event);
        let seeds = stream::iter(1..=self.record.seeds).map(|seed| self.seed(seed, &tell));
        let verdict = Verdict::of(seeds.buffered(self.parallel).try_collect().await?);
        report::write(&self.folder, &self.record, &verdict)?;
        Ok(verdict)
    }

    async fn seed(&self, seed: u64, tell: &impl Fn(Event)) -> Result<SeedResult, Error> {
        let Record { a, b, .. } = &self.record;
        let (a, b) = tokio::try_join!(self.train("a", a, seed, tell), self.train("b", b, seed, tell))?;
        let job = self.play([&a, &b], seed).await?;
        let players = plymill_job_games::players(&job.spec).expect("a match plays games");
        let mut games = Vec::new();
        follow::games(self.client, job.id, 1..=job.total, |game| {
            plymill_export::write_jsonl(game, &players, &mut games)
        })
        .await?;
        self.folder.write(&format!("seed-{seed}.jsonl"), &games)?;
        let result =
            SeedResult { seed, job: job.id, score: matches::score_of(&job).ok_or(Error::EmptyMatch)? };
        tell(Event::Played(&result));
        Ok(result)
    }

    async fn train(
        &self,
        side: &str,
        contender: &Contender,
        seed: u64,
        tell: &impl Fn(Event),
    ) -> Result<NetworkFile, Error> {
        let run = format!("{side}-seed-{seed}");
        let path = self.folder.file(&run);
        let kept = train::Record::read(&path)?;
        let mut settings = contender.settings.clone();
        // TOML has no larger integer.
        settings.selfplay.seed = settings.selfplay.seed.wrapping_add(seed) & i64::MAX as u64;
        let mut record = kept.clone().unwrap_or_else(|| train::Record::new(settings.clone()));
        record.settings = settings;
        kept.iter().try_for_each(|kept| record.check_continues(kept, &path))?;
        record.length = contender.length;
        record.set_location(&self.record.location(self.folder.path())?)?;

        let folder = RunFolder::lock(&path, kept.as_ref())?;
        let learner = Learner::open(folder, &record, None, self.device, self.threads)?;
        let training = Training::new(self.client, self.terms, &record, &learner, Openings::default(), None)?;
        let pass_on = |event| {
            if let train::Event::Saved { progress, .. } = event {
                tell(Event::Trained { run: &run, progress: progress.min(1.0) });
            }
        };
        training.train(learner, pass_on).await?;
        tell(Event::Trained { run: &run, progress: 1.0 });
        Ok(NetworkFile::read(&path.join(LATEST))?)
    }

    async fn play(&self, networks: [&NetworkFile; 2], seed: u64) -> Result<Job, Error> {
        let Record { a, b, match_games, match_simulations, .. } = &self.record;
        let create = || {
            let sides = [(a, networks[0]), (b, networks[1])]
                .map(|(side, file)| Side::network(&side.name, file, *match_simulations));
            let title = format!("{} (seed {seed})", self.folder.name());
            let key = self.record.match_key(seed, networks);
            MatchJob { key, ..MatchJob::new(title, self.terms, sides, *match_games, seed) }
                .create(self.client)
        };
        let mut job = create().await?;
        if matches!(job.state, JobState::Cancelled | JobState::Failed) {
            self.client.discard(job.id).await?;
            job = create().await?;
        }
        self.client.resume(job.id).await?;
        let job = follow::until_ended(self.client, job.id, |_| {}).await?;
        follow::fail_if_unsuccessful(&job).map(|()| job)
    }
}
