//! `run.toml`: what a run plays, where, and in which jobs.

use std::ops::RangeInclusive;
use std::path::Path;

use plymill_job_api::{Job, JobId, JobSelector};
use plymill_job_games::{MOST_GAMES, NO_NETWORK, selfplay};
use plymill_pawnwars::Settings;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::run_folder::{RunRecord, SavedLocation};
use crate::{Client, Error, InputError, Location, Openings, differences};

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Record {
    version: u32,
    id: String,
    #[serde(flatten)]
    location: SavedLocation,
    /// A content hash, or [`NO_NETWORK`].
    pub network: String,
    /// A content hash.
    pub openings: String,
    pub settings: Settings,
    /// In the order of their games, without gaps.
    pub jobs: Vec<Part>,
}

/// The games that one job gives to the run.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Part {
    /// A part is recorded before its job is made, so that a command killed in between submits the same job again.
    pub id: Option<u64>,
    /// Tells the job from another that a restored store has given its id. The first release did not record it.
    pub created_unix_ms: Option<u64>,
    pub first_game: u64,
    pub games: u64,
    /// The cancelled job whose games it finishes.
    pub replaces: Option<u64>,
}

impl Part {
    pub(crate) fn numbers(&self) -> RangeInclusive<u64> {
        self.first_game..=self.first_game.saturating_add(self.games).saturating_sub(1)
    }
}

impl Default for Record {
    /// Of a run that has not begun.
    fn default() -> Self {
        Self {
            version: Self::VERSION,
            id: uuid::Uuid::new_v4().to_string(),
            location: SavedLocation::default(),
            network: NO_NETWORK.into(),
            openings: Openings::default().hash(),
            settings: Settings::default(),
            jobs: Vec::new(),
        }
    }
}

impl Record {
    /// Where its jobs are.
    pub fn location(&self, folder: &Path) -> Result<Location, InputError> {
        self.location.resolve(folder)
    }

    pub fn set_location(&mut self, location: &Location) -> Result<(), InputError> {
        self.location.set(location)
    }

    pub fn games(&self) -> u64 {
        self.jobs.iter().map(|part| part.games).sum()
    }

    /// A run keeps no credentials, so each command brings its own.
    pub(super) fn key(&self, part: &Part) -> String {
        let attempt = part.replaces.map(|job| format!("/after-{job}")).unwrap_or_default();
        format!("{}/{}{attempt}", self.id, part.first_game)
    }

    /// A part's job, if it has been made.
    pub(crate) async fn job(&self, client: &Client, part: &Part) -> Result<Option<Job>, Error> {
        let Some(id) = part.id.map(JobId) else { return Ok(None) };
        let job = client.job(JobSelector::Id(id)).await?;
        let is_ours = selfplay::settings(&job.spec).is_some_and(|spec| {
            spec.first_game == part.first_game
                && spec.games >= part.games
                && selfplay::network_name(spec) == self.network
                && selfplay::decode_settings(spec).is_ok_and(|settings| settings == self.settings)
        });
        if is_ours && part.created_unix_ms.is_none_or(|created| created == job.created_unix_ms) {
            Ok(Some(job))
        } else {
            Err(Error::OtherJob(id, Self::FILE_NAME))
        }
    }

    /// Fails unless a run of `games` in all can go on from `kept` with this record.
    pub fn check_continues(&self, kept: &Self, games: u64, folder: &Path) -> Result<(), InputError> {
        let mut differences = differences::between(&kept.fields(), &self.fields());
        if games < kept.games() {
            differences.push(format!("games is {} there, not {games}, and can only grow", kept.games()));
        }
        differences::refuse(folder, differences)
    }

    /// What a later command must not change.
    fn fields(&self) -> Value {
        let mut fields = self.location.fields(&self.settings);
        fields["network"] = json!(self.network);
        fields["openings"] = json!(self.openings);
        fields
    }
}

#[derive(Debug, thiserror::Error)]
#[error("its jobs do not number their games from 1, without gaps")]
struct Gap;

impl RunRecord for Record {
    const FILE_NAME: &str = "run.toml";
    const VERSION: u32 = 1;

    fn check(&self) -> Result<(), impl std::error::Error> {
        let follows = |before: u64, part: &Part| {
            (part.first_game == before + 1 && (1..=MOST_GAMES).contains(&part.games))
                .then(|| before + part.games)
        };
        let games = self.jobs.iter().try_fold(0, follows);
        games.map(drop).ok_or(Gap)
    }
}
