//! `compare.toml`: what is compared, and where its jobs are.

use std::path::Path;

use plymill_pawnwars::ImpossibleSetting;
use plymill_train::Settings;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::run_folder::{RunRecord, SavedLocation};
use crate::train::Length;
use crate::{InputError, Location, NetworkFile, differences};

pub const MOST_SEEDS: u64 = 1000;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Record {
    version: u32,
    id: String,
    #[serde(flatten)]
    location: SavedLocation,
    pub seeds: u64,
    pub match_games: u64,
    pub match_simulations: u64,
    pub a: Contender,
    pub b: Contender,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Contender {
    /// For people.
    pub name: String,
    /// Of each of its runs.
    pub length: Length,
    /// A run's seed is its number plus the seed that these have.
    pub settings: Settings,
}

impl Record {
    pub fn new(a: Contender, b: Contender) -> Self {
        Self {
            version: Self::VERSION,
            id: uuid::Uuid::new_v4().simple().to_string(),
            location: SavedLocation::default(),
            seeds: 5,
            match_games: 200,
            match_simulations: 400,
            a,
            b,
        }
    }

    /// Where its jobs are.
    pub fn location(&self, folder: &Path) -> Result<Location, InputError> {
        self.location.resolve(folder)
    }

    pub fn set_location(&mut self, location: &Location) -> Result<(), InputError> {
        self.location.set(location)
    }

    /// Fails unless the comparison of `kept` can go on with this record.
    pub fn check_continues(&self, kept: &Self, folder: &Path) -> Result<(), InputError> {
        let mut differences = differences::between(&kept.fields(), &self.fields());
        for (side, asked, kept) in [("A", &self.a, &kept.a), ("B", &self.b, &kept.b)] {
            if !asked.length.covers(kept.length) {
                differences.push(format!("the runs of side {side} are longer there, and can only grow"));
            }
        }
        differences::refuse(folder, differences)
    }

    pub(super) fn match_key(&self, seed: u64, [a, b]: [&NetworkFile; 2]) -> String {
        let Self { id, match_games, match_simulations, .. } = self;
        format!("{id}/{seed}/{match_games}/{match_simulations}/{:.16}/{:.16}", a.hash, b.hash)
    }

    /// What a later command must not change.
    fn fields(&self) -> Value {
        let side = |side: &Contender| json!(plymill_job_api::fields::of_settings(&side.settings));
        self.location.fields(&json!({ "a": side(&self.a), "b": side(&self.b) }))
    }
}

impl RunRecord for Record {
    const FILE_NAME: &str = "compare.toml";
    const VERSION: u32 = 1;
    const HAS_CHECKSUM: bool = true;

    fn check(&self) -> Result<(), impl std::error::Error> {
        ImpossibleSetting::unless_within(&["seeds"], self.seeds as f32, 2.0..=MOST_SEEDS as f32)?;
        self.a.settings.validate().and(self.b.settings.validate())
    }
}
