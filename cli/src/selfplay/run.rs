//! A run's folder, and the jobs that play its games.
//!
//! Each file appears whole, and `run.toml` is written after the files that it names and before the
//! jobs that it orders. So a command may be killed at any moment.

use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use plymill_proto::v1::{self, JobState};

use super::job::{self, Order};
use super::record::FILE_NAME;
use super::{NO_NETWORK, Openings, Part, Record};
use crate::cluster::{Client, JobFlags};
use crate::exit::Exit;
use crate::network_file::NetworkFile;
use crate::output::{self, Draft};

pub(crate) struct Run {
    folder: PathBuf,
    pub record: Record,
    /// The system frees it when the process ends, however that happens.
    _lock: File,
}

impl Run {
    /// Makes the folder if it is missing, and keeps other commands out of it. `seen` is the record that it held before.
    pub(crate) fn lock(folder: &Path, seen: Option<&Record>, record: Record) -> Result<Self, Exit> {
        let lock = fs::create_dir_all(folder).and_then(|()| File::create(folder.join("lock")));
        let lock = lock.map_err(|error| Exit::of_file(folder, error))?;
        match lock.try_lock() {
            Ok(()) if Record::read(folder)?.as_ref() == seen => {
                Ok(Self { folder: folder.into(), record, _lock: lock })
            }
            Ok(()) | Err(TryLockError::WouldBlock) => {
                Err(Exit::of_file(folder, "another command is working on this run"))
            }
            Err(TryLockError::Error(error)) => Err(Exit::of_file(folder, error)),
        }
    }

    /// Keeps copies, so that the run does not depend on files that may move or change.
    pub(crate) fn keep(
        &self,
        network: Option<&NetworkFile>,
        openings: Option<&Openings>,
    ) -> Result<(), Exit> {
        if let Some(network) = network {
            self.write(&self.network_path(), &network.bytes)?;
        }
        openings.map_or(Ok(()), |openings| self.write(&self.openings_path(), openings.text().as_bytes()))
    }

    /// Sees to it that the first `games` games are finished or being played, and gives a job for each part.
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
                JobState::Running | JobState::Paused => jobs.push(client.resume(job.id).await?),
                _ if job.ready >= part.games => jobs.push(job),
                _ => self.replace(jobs.len(), &job)?,
            }
        }
        Ok(jobs)
    }

    async fn create_job(&mut self, client: &Client, flags: &JobFlags, at: usize) -> Result<v1::Job, Exit> {
        let network = (self.record.network != NO_NETWORK)
            .then(|| NetworkFile::read(&self.network_path()))
            .transpose()?;
        let openings = Openings::read(&self.openings_path())?;
        let altered = |path: PathBuf| Err(Exit::of_file(&path, "it has changed since the run began"));
        if network.as_ref().is_some_and(|network| network.hash != self.record.network) {
            return altered(self.network_path());
        }
        if openings.hash() != self.record.openings {
            return altered(self.openings_path());
        }
        self.save()?;
        let part = self.record.jobs[at];
        let title = format!("{:.50}", self.folder.file_name().unwrap_or_default().to_string_lossy());
        let order = Order {
            request: flags.request(self.record.key(&part), title),
            settings: &self.record.settings,
            network: network.as_ref(),
            openings: &openings,
            first_game: part.first_game,
            games: part.games,
        };
        let job = job::create(client, order).await?;
        self.record.jobs[at].id = Some(job.id);
        self.save().map(|()| job)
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
        self.save()
    }

    fn network_path(&self) -> PathBuf {
        self.folder.join(format!("{}.safetensors", self.record.network))
    }

    fn openings_path(&self) -> PathBuf {
        self.folder.join(format!("{}.fen", self.record.openings))
    }

    fn save(&self) -> Result<(), Exit> {
        let path = self.folder.join(FILE_NAME);
        let text = toml::to_string(&self.record).map_err(|error| Exit::of_file(&path, error))?;
        self.write(&path, text.as_bytes())
    }

    fn write(&self, path: &Path, bytes: &[u8]) -> Result<(), Exit> {
        let (mut file, draft) = output::create(path)?;
        let publish = || -> io::Result<()> {
            file.write_all(bytes)?;
            draft.map_or(Ok(()), Draft::publish)?;
            File::open(&self.folder)?.sync_all()
        };
        publish().map_err(|error| Exit::Failed(format!("cannot write {}: {error}", path.display())))
    }
}
