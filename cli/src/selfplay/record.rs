//! `run.toml`: what a run plays, where, and in which jobs.

use std::ops::RangeInclusive;

use plymill_pawnwars::Settings;
use plymill_proto::{MOST_GAMES, NO_NETWORK, v1};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::Openings;
use crate::cluster::Client;
use crate::exit::Exit;
use crate::run_folder::{Home, RunRecord};

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Record {
    version: u32,
    id: String,
    #[serde(flatten)]
    pub home: Home,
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
pub(crate) struct Part {
    /// A part is recorded before its job is made, so that a command killed in between orders the same job again.
    pub id: Option<u64>,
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

impl Record {
    /// Of a run that has not begun.
    pub(crate) fn new() -> Self {
        Self {
            version: Self::VERSION,
            id: uuid::Uuid::new_v4().to_string(),
            home: Home::default(),
            network: NO_NETWORK.into(),
            openings: Openings::default().hash(),
            settings: Settings::default(),
            jobs: Vec::new(),
        }
    }

    pub(crate) fn games(&self) -> u64 {
        self.jobs.iter().map(|part| part.games).sum()
    }

    /// A run keeps no credentials, so each command brings its own.
    pub(super) fn key(&self, part: &Part) -> String {
        let attempt = part.replaces.map(|job| format!("/after-{job}")).unwrap_or_default();
        format!("{}/{}{attempt}", self.id, part.first_game)
    }

    /// A part's job, if it has been made.
    pub(crate) async fn job(&self, client: &Client, part: &Part) -> Result<Option<v1::Job>, Exit> {
        let Some(id) = part.id else { return Ok(None) };
        let job = client.job(v1::JobSelector::id(id)).await?;
        // A coordinator with a new store gives the same ids to other jobs.
        let is_ours = job.self_play_spec().is_some_and(|spec| {
            spec.first_game == part.first_game
                && spec.games >= part.games
                && spec.network_name() == self.network
                && spec.checked_settings().is_ok_and(|settings| settings == self.settings)
        });
        if is_ours {
            Ok(Some(job))
        } else {
            Err(Exit::Failed(format!("job {id} is not the job that {} describes", Self::FILE_NAME)))
        }
    }

    /// What a later command must not change.
    pub(crate) fn fields(&self) -> Value {
        let mut fields = self.home.fields(&self.settings);
        fields["network"] = json!(self.network);
        fields["openings"] = json!(self.openings);
        fields
    }
}

impl RunRecord for Record {
    const FILE_NAME: &str = "run.toml";
    const VERSION: u32 = 1;

    fn check(&self) -> Result<(), String> {
        let follows = |before: u64, part: &Part| {
            (part.first_game == before + 1 && (1..=MOST_GAMES).contains(&part.games))
                .then(|| before + part.games)
        };
        let games = self.jobs.iter().try_fold(0, follows);
        games.map(drop).ok_or_else(|| "its jobs do not number their games from 1, without gaps".into())
    }
}
