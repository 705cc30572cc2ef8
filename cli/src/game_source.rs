//! Finds the stored games that a user names: those of a run's folder, or of one job.

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use plymill_proto::v1;

use crate::cluster::{Client, Location, job_selector};
use crate::exit::Exit;
use crate::run_folder::{Home, RunRecord};
use crate::{selfplay, train};

pub(crate) enum GameSource {
    SelfPlay(PathBuf, Box<selfplay::Record>),
    Training(PathBuf, Box<train::Record>),
    Job(v1::JobSelector),
}

/// Games with consecutive numbers, which may not all have been played.
pub(crate) struct Stretch {
    /// `None` if the run was stopped before it made the job.
    pub job: Option<v1::Job>,
    pub numbers: RangeInclusive<u64>,
}

impl GameSource {
    pub(crate) fn named(name: &Path) -> Result<Self, Exit> {
        if name.is_dir() {
            if let Some(record) = selfplay::Record::read(name)? {
                return Ok(Self::SelfPlay(name.into(), Box::new(record)));
            }
            if let Some(record) = train::Record::read(name)? {
                return Ok(Self::Training(name.into(), Box::new(record)));
            }
        }
        let neither = |_| {
            Exit::of_file(
                name,
                "it is neither the folder of a run, with a run.toml or a train.toml, nor a job's id",
            )
        };
        job_selector(&name.to_string_lossy()).map(Self::Job).map_err(neither)
    }

    /// A run knows where its games are. A job is where the command's flags say.
    pub(crate) fn own_location(&self, flags: &Location) -> Result<Option<Location>, Exit> {
        let at = |home: &Home, folder| home.location(folder, &flags.access).map(Some);
        match self {
            Self::SelfPlay(folder, record) => at(&record.home, folder),
            Self::Training(folder, record) => at(&record.home, folder),
            Self::Job(_) => Ok(None),
        }
    }

    pub(crate) async fn stretches(&self, client: &Client) -> Result<Vec<Stretch>, Exit> {
        let jobs = match self {
            Self::SelfPlay(_, record) => {
                let mut stretches = Vec::new();
                for part in &record.jobs {
                    stretches.push(Stretch { job: record.job(client, part).await?, numbers: part.numbers() });
                }
                return Ok(stretches);
            }
            Self::Training(_, record) => {
                record.jobs(client).await?.into_iter().filter(|job| job.self_play_spec().is_some()).collect()
            }
            Self::Job(selector) => vec![client.job(*selector).await?],
        };
        jobs.into_iter().map(Stretch::of_job).collect()
    }
}

impl Stretch {
    fn of_job(job: v1::Job) -> Result<Self, Exit> {
        let id = job.id;
        let no_games = || match job.solve_spec() {
            Some(_) => Exit::Usage(format!(
                "job {id} has rows, not games; write them with `plymill job results {id}`"
            )),
            None => Exit::Usage(format!("job {id} has no games")),
        };
        Ok(Self { numbers: job.game_numbers().ok_or_else(no_games)?, job: Some(job) })
    }
}
