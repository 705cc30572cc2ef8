//! Finds the stored games that a user names: those of a run's folder, or of one job.

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use plymill_job_api::{Job, JobSelector};
use plymill_job_games::matches;

use crate::run_folder::RunRecord;
use crate::{Client, Error, InputError, Location, job_selector, selfplay, train};

pub enum GameSource {
    SelfPlay(PathBuf, Box<selfplay::Record>),
    Training(PathBuf, Box<train::Record>),
    Job(JobSelector),
}

/// Games with consecutive numbers, which may not all have been played.
pub struct GameRange {
    /// `None` if the run was stopped before it made the job.
    pub job: Option<Job>,
    pub numbers: RangeInclusive<u64>,
}

impl GameSource {
    pub fn named(name: &Path) -> Result<Self, InputError> {
        if name.is_dir() {
            if let Some(record) = selfplay::Record::read(name)? {
                return Ok(Self::SelfPlay(name.into(), Box::new(record)));
            }
            if let Some(record) = train::Record::read(name)? {
                return Ok(Self::Training(name.into(), Box::new(record)));
            }
        }
        let neither = || {
            InputError::of_file(
                name,
                "it is neither the folder of a run, with a run.toml or a train.toml, nor a job's id",
            )
        };
        job_selector(&name.to_string_lossy()).map(Self::Job).ok_or_else(neither)
    }

    /// A run knows where its games are. A job does not.
    pub fn own_location(&self) -> Result<Option<Location>, InputError> {
        match self {
            Self::SelfPlay(folder, record) => record.location(folder).map(Some),
            Self::Training(folder, record) => record.location(folder).map(Some),
            Self::Job(_) => Ok(None),
        }
    }

    pub async fn ranges(&self, client: &Client) -> Result<Vec<GameRange>, Error> {
        let jobs = match self {
            Self::SelfPlay(_, record) => {
                let mut ranges = Vec::new();
                for part in &record.jobs {
                    ranges.push(GameRange { job: record.job(client, part).await?, numbers: part.numbers() });
                }
                return Ok(ranges);
            }
            Self::Training(_, record) => record
                .jobs(client)
                .await?
                .into_iter()
                .filter(|job| plymill_job_games::selfplay::settings(&job.spec).is_some())
                .collect(),
            Self::Job(selector) => vec![client.job(*selector).await?],
        };
        Ok(jobs.into_iter().map(GameRange::of_job).collect::<Result<_, _>>()?)
    }
}

impl GameRange {
    fn of_job(job: Job) -> Result<Self, InputError> {
        match plymill_job_games::numbers(&job.spec) {
            Some(numbers) => Ok(Self {
                numbers: matches::decided_by(&job).map_or(numbers, |last| 1..=last),
                job: Some(job),
            }),
            None if crate::RowJob::of(&job.spec).is_some() => Err(InputError::RowsNotGames(job.id)),
            None => Err(InputError::NoGames(job.id)),
        }
    }
}
