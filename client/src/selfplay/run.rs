//! A run's folder, and the jobs that play its games.
//!
//! Each file appears whole, and `run.toml` is written after the files that it names and before the
//! jobs that it submits. So a command may be killed at any moment.

use plymill_job_api::{Job, JobState};
use plymill_job_games::{Model, NO_NETWORK, selfplay};
use plymill_proto::v1::SelfPlaySummary;

use super::{Part, Record, SelfPlayJob};
use crate::{Client, Error, InputError, JobTerms, NetworkFile, Openings, RunFolder, follow};

const OWN_FILE: &str = "safetensors";
const ONNX_FILE: &str = "onnx";

pub struct SelfPlayRun {
    pub folder: RunFolder,
    pub record: Record,
}

impl SelfPlayRun {
    /// Keeps copies, so that the run does not depend on files that may move or change.
    pub fn keep(&self, network: Option<&NetworkFile>, openings: Option<&Openings>) -> Result<(), Error> {
        if let Some(network) = network {
            let extension = if let Model::Onnx(_) = network.model { ONNX_FILE } else { OWN_FILE };
            self.folder.write(&self.network_name(extension), &network.bytes)?;
        }
        openings.map_or(Ok(()), |openings| openings.keep_in(&self.folder))
    }

    /// Sees to it that the first `games` games are finished or being played, and gives a job for each part,
    /// with its counts from before that.
    pub async fn start(&mut self, client: &Client, terms: JobTerms, games: u64) -> Result<Vec<Job>, Error> {
        let before = self.record.games();
        if games > before {
            self.record.jobs.push(Part {
                id: None,
                created_unix_ms: None,
                first_game: before + 1,
                games: games - before,
                replaces: None,
            });
        }
        let mut jobs = Vec::new();
        while let Some(&part) = self.record.jobs.get(jobs.len()) {
            let job = match self.record.job(client, &part).await? {
                Some(job) => job,
                None => self.create_job(client, terms, jobs.len()).await?,
            };
            match job.state {
                JobState::Running | JobState::Paused => {
                    client.resume(job.id).await?;
                    jobs.push(Job { state: JobState::Running, ..job });
                }
                _ if job.ready >= part.games => jobs.push(job),
                _ => self.replace(jobs.len(), &job)?,
            }
        }
        Ok(jobs)
    }

    /// The sums over the games that each of the [started](Self::start) jobs gives to the run, once they have ended.
    pub async fn sums(&self, client: &Client, jobs: &[Job]) -> Result<SelfPlaySummary, Error> {
        let mut sums = SelfPlaySummary::default();
        for (part, job) in self.record.jobs.iter().zip(jobs) {
            if job.done == part.games {
                selfplay::add(&mut sums, selfplay::sums_of(job));
                continue;
            }
            // A cancelled job has also counted games that its successor played again.
            follow::games(client, job.id, part.numbers(), |game| {
                selfplay::count(&mut sums, game);
                Ok(())
            })
            .await?;
        }
        Ok(sums)
    }

    async fn create_job(&mut self, client: &Client, terms: JobTerms, at: usize) -> Result<Job, Error> {
        let network = (self.record.network != NO_NETWORK).then(|| self.kept_network()).transpose()?;
        let openings = Openings::kept_in(&self.folder, &self.record.openings)?;
        self.folder.save(&self.record)?;
        let part = self.record.jobs[at];
        let job = SelfPlayJob {
            key: self.record.key(&part),
            title: self.folder.name(),
            terms,
            settings: &self.record.settings,
            network: network.as_ref(),
            openings: &openings,
            first_game: part.first_game,
            games: part.games,
        };
        let job = job.create(client).await?;
        self.record.jobs[at] =
            Part { id: Some(job.id.0), created_unix_ms: Some(job.created_unix_ms), ..part };
        self.folder.save(&self.record).map(|()| job)
    }

    /// A job that ended early keeps its games up to the first that is missing, and a new part takes the rest.
    fn replace(&mut self, at: usize, job: &Job) -> Result<(), Error> {
        let part = self.record.jobs[at];
        let kept = Part { games: job.ready, ..part };
        let rest = Part {
            id: None,
            created_unix_ms: None,
            first_game: part.first_game + job.ready,
            games: part.games - job.ready,
            replaces: Some(job.id.0),
        };
        self.record.jobs.splice(at..=at, [kept, rest].into_iter().filter(|part| part.games > 0));
        self.folder.save(&self.record)
    }

    fn kept_network(&self) -> Result<NetworkFile, InputError> {
        let [own, onnx] =
            [OWN_FILE, ONNX_FILE].map(|extension| self.folder.file(&self.network_name(extension)));
        let path = if onnx.exists() { onnx } else { own };
        let network = NetworkFile::read(&path)?;
        if network.hash == self.record.network { Ok(network) } else { Err(InputError::altered(&path)) }
    }

    fn network_name(&self, extension: &str) -> String {
        format!("{}.{extension}", self.record.network)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::with_cluster;

    #[tokio::test]
    async fn a_run_is_extended_by_a_second_job_and_counts_each_game_once() {
        let path = tempfile::tempdir().unwrap();
        let mut record = Record::default();
        record.settings.search.simulations = 2;
        let mut run = SelfPlayRun { folder: RunFolder::lock::<Record>(path.path(), None).unwrap(), record };
        run.keep(None, Some(&Openings::default())).unwrap();
        with_cluster(async |client| {
            for games in [3, 3, 5] {
                let mut ended = Vec::new();
                for job in run.start(client, JobTerms::default(), games).await.unwrap() {
                    ended.push(follow::until_ended(client, job.id, |_| {}).await.unwrap());
                }
                let sums = run.sums(client, &ended).await.unwrap();
                assert_eq!(sums.white_wins + sums.black_wins + sums.draws, games);
            }
            assert_eq!(Vec::from_iter(run.record.jobs.iter().map(Part::numbers)), [1..=3, 4..=5]);
            assert_eq!(client.list().await.unwrap().len(), 2);
        })
        .await;
    }
}
