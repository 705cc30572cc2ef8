//! `run.toml`: what a run plays, where, and in which jobs.

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use plymill_pawnwars::Settings;
use plymill_proto::{MOST_GAMES, v1};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{NO_NETWORK, Openings, config, network_name, settings_fields};
use crate::cluster::{Access, Client, Location};
use crate::exit::Exit;
use crate::text_file;

pub(super) const FILE_NAME: &str = "run.toml";
const VERSION: u32 = 1;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Record {
    version: u32,
    id: String,
    pub server: Option<String>,
    /// A store other than the folder's own.
    pub data: Option<PathBuf>,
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
            version: VERSION,
            id: uuid::Uuid::new_v4().to_string(),
            server: None,
            data: None,
            network: NO_NETWORK.into(),
            openings: Openings::default().hash(),
            settings: Settings::default(),
            jobs: Vec::new(),
        }
    }

    /// `None` if the folder holds no run.
    pub(crate) fn read(folder: &Path) -> Result<Option<Self>, Exit> {
        #[derive(Deserialize)]
        struct Versioned {
            version: u32,
        }

        let path = folder.join(FILE_NAME);
        if !path.try_exists().map_err(|error| Exit::of_file(folder, error))? {
            return Ok(None);
        }
        let text = text_file::read(&path)?;
        let Versioned { version } = config::parse(&path, &text)?;
        if version != VERSION {
            return Err(Exit::of_file(
                &path,
                format_args!("it has version {version}, and this release reads version {VERSION}"),
            ));
        }
        let record: Self = config::parse(&path, &text)?;
        let follows = |before: u64, part: &Part| {
            (part.first_game == before + 1 && (1..=MOST_GAMES).contains(&part.games))
                .then(|| before + part.games)
        };
        match record.jobs.iter().try_fold(0, follows) {
            Some(_) => Ok(Some(record)),
            None => Err(Exit::of_file(&path, "its jobs do not number their games from 1, without gaps")),
        }
    }

    pub(crate) fn games(&self) -> u64 {
        self.jobs.iter().map(|part| part.games).sum()
    }

    /// A run keeps no credentials, so each command brings its own.
    pub(crate) fn location(&self, folder: &Path, access: &Access) -> Result<Location, Exit> {
        let server = self.server.as_deref().map(str::parse).transpose();
        let server = server
            .map_err(|cause| Exit::of_file(&folder.join(FILE_NAME), format_args!("server: {cause}")))?;
        let data = server.is_none().then(|| self.data.clone().unwrap_or_else(|| folder.join("store")));
        Ok(Location { server, data, access: access.clone() })
    }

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
                && network_name(spec) == self.network
                && spec.checked_settings().is_ok_and(|settings| settings == self.settings)
        });
        if is_ours {
            Ok(Some(job))
        } else {
            Err(Exit::Failed(format!("job {id} is not the job that {FILE_NAME} describes")))
        }
    }

    /// Such as "search.simulations is 32 there, not 64".
    pub(crate) fn differences(&self, asked: &Self) -> Vec<String> {
        let mut found = Vec::new();
        compare("", &self.fields(), &asked.fields(), &mut found);
        found
    }

    fn fields(&self) -> Value {
        let mut fields = settings_fields(&self.settings);
        fields["network"] = json!(self.network);
        fields["openings"] = json!(self.openings);
        fields["server"] = json!(self.server);
        fields["data"] = json!(self.data.as_deref().map(Path::to_string_lossy));
        fields
    }
}

fn compare(name: &str, kept: &Value, asked: &Value, found: &mut Vec<String>) {
    let word = |value: &Value| match value {
        Value::Null => "unset".to_owned(),
        Value::Object(_) => "set".to_owned(),
        Value::String(text) => text.clone(),
        _ => value.to_string(),
    };
    match (kept, asked) {
        (Value::Object(fields), Value::Object(_)) => {
            for (field, kept) in fields {
                compare(format!("{name}.{field}").trim_start_matches('.'), kept, &asked[field], found);
            }
        }
        _ if kept != asked => found.push(format!("{name} is {} there, not {}", word(kept), word(asked))),
        _ => {}
    }
}
