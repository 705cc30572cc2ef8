//! `train.toml`: what a training run is, and where its jobs are.

use plymill_proto::v1;
use plymill_train::Settings;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::cluster::Client;
use crate::exit::Exit;
use crate::run_folder::{Home, RunRecord};

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Record {
    version: u32,
    id: String,
    #[serde(flatten)]
    pub home: Home,
    /// The hash of the network that it started from, unless that was a random one.
    pub init: Option<String>,
    /// The folder or job whose games it learns from, in place of playing its own.
    pub from: Option<String>,
    pub keep_games: bool,
    pub length: Length,
    pub settings: Settings,
}

/// The run ends at whichever comes first.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Length {
    pub games: Option<u64>,
    pub minutes: Option<f64>,
}

impl Length {
    /// 1 or more at the end.
    pub(super) fn progress(self, games: u64, seconds: f64) -> f64 {
        let by_games = self.games.map_or(0.0, |most| games as f64 / most as f64);
        self.minutes.map_or(0.0, |most| seconds / 60.0 / most).max(by_games)
    }
}

impl Record {
    pub(crate) fn new(settings: Settings) -> Self {
        let (home, init, from, keep_games, length) = Default::default();
        Self {
            version: Self::VERSION,
            id: uuid::Uuid::new_v4().simple().to_string(),
            home,
            init,
            from,
            keep_games,
            length,
            settings,
        }
    }

    /// What a later command must not change.
    pub(crate) fn fields(&self) -> Value {
        let mut fields = self.home.fields(&self.settings);
        fields["init"] = json!(self.init);
        fields["from"] = json!(self.from);
        fields
    }

    pub(super) fn key(&self, part: impl std::fmt::Display) -> String {
        format!("{}/{part}", self.id)
    }

    /// The run's jobs are found again by their titles, so that no list of them can be out of date.
    pub(super) fn title(&self, name: &str) -> String {
        format!("{name} (train {:.12})", self.id)
    }

    /// The oldest first.
    pub(crate) async fn jobs(&self, client: &Client) -> Result<Vec<v1::Job>, Exit> {
        let (mut jobs, mark) = (client.list().await?, self.title(""));
        jobs.retain(|job| job.title.ends_with(&mark));
        Ok(jobs)
    }
}

impl RunRecord for Record {
    const FILE_NAME: &str = "train.toml";
    const VERSION: u32 = 1;

    fn check(&self) -> Result<(), String> {
        self.settings.validate().map_err(|error| error.to_string())
    }
}
