//! A run's folder, and the jobs that play its games.
//!
//! Each file appears whole, and `run.toml` is written after the files that it names and before the
//! jobs that it orders. So a command may be killed at any moment.

use plymill_proto::NO_NETWORK;
use plymill_proto::v1::{self, JobState};

use super::job::{self, Order};
use super::{Openings, Part, Record};
use crate::cluster::{Client, JobFlags};
use crate::exit::Exit;
use crate::network_file::NetworkFile;
use crate::run_folder::RunFolder;

pub(crate) struct Run {
    pub folder: RunFolder,
    pub record: Record,
}

impl Run {
    /// Keeps copies, so that the run does not depend on files that may move or change.
    pub(crate) fn keep(
        &self,
        network: Option<&NetworkFile>,
        openings: Option<&Openings>,
    ) -> Result<(), Exit> {
        if let Some(network) = network {
            self.folder.write(&self.network_name(), &network.bytes)?;
        }
        openings
            .map_or(Ok(()), |openings| self.folder.write(&self.openings_name(), openings.text().as_bytes()))
    }

    /// Sees to it that the first `games` games are finished or being played, and gives a job for each part,
    /// with its counts from before that.
    pub(crate) async fn start(
        &mut self,
        client: &Client,
        flags: &JobFlags,
        games: u64,
    ) -> Result<Vec<v1::Job>, Exit> {
        let before = self.record.games();
        if games > before {
            self.record.jobs.push(Part {
                id: None,
                first_game: before + 1,
                games: games - before,
                replaces: None,
            });
        }
        let mut jobs = Vec::new();
        while let Some(&part) = self.record.jobs.get(jobs.len()) {
            let job = match self.record.job(client, &part).await? {
                Some(job) => job,
                None => self.create_job(client, flags, jobs.len()).await?,
            };
            match job.state() {
                JobState::Running | JobState::Paused => {
                    client.resume(job.id).await?;
                    jobs.push(v1::Job { state: JobState::Running.into(), ..job });
                }
                _ if job.ready >= part.games => jobs.push(job),
                _ => self.replace(jobs.len(), &job)?,
            }
        }
        Ok(jobs)
    }

    async fn create_job(&mut self, client: &Client, flags: &JobFlags, at: usize) -> Result<v1::Job, Exit> {
        let [network_path, openings_path] =
            [self.network_name(), self.openings_name()].map(|name| self.folder.file(&name));
        let network =
            (self.record.network != NO_NETWORK).then(|| NetworkFile::read(&network_path)).transpose()?;
        let openings = Openings::read(&openings_path)?;
        let altered = |path| Err(Exit::of_file(path, "it has changed since the run began"));
        if network.as_ref().is_some_and(|network| network.hash != self.record.network) {
            return altered(&network_path);
        }
        if openings.hash() != self.record.openings {
            return altered(&openings_path);
        }
        self.folder.save(&self.record)?;
        let part = self.record.jobs[at];
        let order = Order {
            request: flags.request(self.record.key(&part), self.folder.name()),
            settings: &self.record.settings,
            network: network.as_ref(),
            openings: &openings,
            first_game: part.first_game,
            games: part.games,
        };
        let job = job::create(client, order).await?;
        self.record.jobs[at].id = Some(job.id);
        self.folder.save(&self.record).map(|()| job)
    }

    /// A job that ended early keeps its games up to the first that is missing, and a new part takes the rest.
    fn replace(&mut self, at: usize, job: &v1::Job) -> Result<(), Exit> {
        let part = self.record.jobs[at];
        let kept = Part { games: job.ready, ..part };
        let rest = Part {
            id: None,
            first_game: part.first_game + job.ready,
            games: part.games - job.ready,
            replaces: Some(job.id),
        };
        self.record.jobs.splice(at..=at, [kept, rest].into_iter().filter(|part| part.games > 0));
        self.folder.save(&self.record)
    }

    fn network_name(&self) -> String {
        format!("{}.safetensors", self.record.network)
    }

    fn openings_name(&self) -> String {
        format!("{}.fen", self.record.openings)
    }
}
