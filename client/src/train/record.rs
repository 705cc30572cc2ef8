//! `train.toml`: what a training run is, and where its jobs are.

use std::path::Path;

use plymill_job_api::Job;
use plymill_train::Settings;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::run_folder::{RunRecord, SavedLocation};
use crate::{Client, Error, InputError, Location, differences};

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Record {
    version: u32,
    id: String,
    #[serde(flatten)]
    location: SavedLocation,
    /// The hash of the network that it started from, unless that was a random one.
    pub init: Option<String>,
    /// The folder or job whose games it learns from, in place of playing its own.
    pub from: Option<String>,
    /// Tells that job from another that a restored store has given its id. The first release did not record it.
    from_created_unix_ms: Option<u64>,
    /// The hash of the positions that its games start from, unless that is the usual start.
    pub openings: Option<String>,
    pub keep_games: bool,
    pub length: Length,
    pub settings: Settings,
}

/// The run ends at whichever comes first.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Length {
    pub games: Option<u64>,
    pub minutes: Option<f64>,
}

impl Length {
    /// Whether a run of the other length cannot have gone past this one.
    pub(crate) fn covers(self, other: Self) -> bool {
        fn covers<T: PartialOrd>(own: Option<T>, other: Option<T>) -> bool {
            own.is_none_or(|own| other.is_some_and(|other| other <= own))
        }
        covers(self.games, other.games) && covers(self.minutes, other.minutes)
    }

    /// 1 or more at the end.
    pub(super) fn progress(self, games: u64, seconds: f64) -> f64 {
        let by_games = self.games.map_or(0.0, |most| games as f64 / most as f64);
        self.minutes.map_or(0.0, |most| seconds / 60.0 / most).max(by_games)
    }
}

impl Record {
    pub fn new(settings: Settings) -> Self {
        Self {
            version: Self::VERSION,
            id: uuid::Uuid::new_v4().simple().to_string(),
            location: SavedLocation::default(),
            init: None,
            from: None,
            from_created_unix_ms: None,
            openings: None,
            keep_games: false,
            length: Length::default(),
            settings,
        }
    }

    /// Where its jobs are.
    pub fn location(&self, folder: &Path) -> Result<Location, InputError> {
        self.location.resolve(folder)
    }

    pub fn set_location(&mut self, location: &Location) -> Result<(), InputError> {
        self.location.set(location)
    }

    /// Makes this the job that it learns from, unless that has been another of the same id.
    pub fn learn_from(&mut self, job: &Job) -> Result<(), Error> {
        self.from = Some(job.id.to_string());
        let is_ours = *self.from_created_unix_ms.get_or_insert(job.created_unix_ms) == job.created_unix_ms;
        if is_ours { Ok(()) } else { Err(Error::OtherJob(job.id, Self::FILE_NAME)) }
    }

    /// Fails unless the run of `kept` can go on with this record.
    pub fn check_continues(&self, kept: &Self, folder: &Path) -> Result<(), InputError> {
        differences::refuse(folder, differences::between(&kept.fields(), &self.fields()))
    }

    /// What a later command must not change.
    fn fields(&self) -> Value {
        let mut fields = self.location.fields(&self.settings);
        fields["init"] = json!(self.init);
        fields["openings"] = json!(self.openings);
        fields["from"] = json!(self.from);
        fields
    }

    pub(super) fn key(&self, first_game: u64) -> String {
        format!("{}/{first_game}", self.id)
    }

    /// The run's jobs are found again by their titles, so that no list of them can be out of date.
    pub(super) fn title(&self, name: &str) -> String {
        format!("{name} (train {})", self.short_id())
    }

    /// What its coordinator knows it by.
    pub(super) fn short_id(&self) -> String {
        format!("{:.12}", self.id)
    }

    /// The oldest first.
    pub(crate) async fn jobs(&self, client: &Client) -> Result<Vec<Job>, Error> {
        let mut jobs = client.list().await?;
        let mark = self.title("");
        jobs.retain(|job| job.title.ends_with(&mark));
        Ok(jobs)
    }
}

impl RunRecord for Record {
    const FILE_NAME: &str = "train.toml";
    const VERSION: u32 = 1;
    const HAS_CHECKSUM: bool = true;

    fn check(&self) -> Result<(), impl std::error::Error> {
        self.settings.validate()
    }
}
