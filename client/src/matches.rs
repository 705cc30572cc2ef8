//! Creates a match's job.

use std::time::Duration;

use plymill_job_api::{Job, Spec};
use plymill_job_games::{matches, upload_messages};
use plymill_pawnwars::{Settings, Starts};
pub use plymill_proto::v1::match_side::Limit;
use plymill_proto::v1::{self, match_side};
use tonic::Request;

use crate::client::Jobs;
use crate::{Client, Error, InputError, JobTerms, NetworkFile, Notice, Openings};

pub enum Player<'a> {
    Plain,
    Network(&'a NetworkFile),
    /// By the name that workers know it by.
    Engine(&'a str),
}

pub struct Side<'a> {
    /// For people.
    pub name: String,
    pub player: Player<'a>,
    pub limit: Limit,
}

impl<'a> Side<'a> {
    pub fn network(name: &str, file: &'a NetworkFile, simulations: u64) -> Self {
        Self { name: name.into(), player: Player::Network(file), limit: Limit::Nodes(simulations) }
    }

    fn message(&self) -> v1::MatchSide {
        let player = match self.player {
            Player::Plain => None,
            Player::Network(file) => Some(match_side::Player::Network(file.hash.clone())),
            Player::Engine(name) => Some(match_side::Player::Engine(name.into())),
        };
        v1::MatchSide { name: format!("{:.64}", self.name), player, limit: Some(self.limit) }
    }
}

/// A match to be played.
pub struct MatchJob<'a> {
    /// A second job with this key is the same job.
    pub key: String,
    pub title: String,
    pub terms: JobTerms,
    pub sides: [Side<'a>; 2],
    /// An even number.
    pub games: u64,
    pub seed: u64,
    pub openings: Openings,
    /// The least and the most that are added to an opening.
    pub random_plies: [u32; 2],
    pub engine_timeout: Duration,
    pub exact_endings: bool,
    pub sprt: Option<v1::Sprt>,
}

impl<'a> MatchJob<'a> {
    /// With random openings of four plies.
    pub fn new(title: String, terms: JobTerms, sides: [Side<'a>; 2], games: u64, seed: u64) -> Self {
        Self {
            key: uuid::Uuid::new_v4().to_string(),
            title,
            terms,
            sides,
            games,
            seed,
            openings: Openings::default(),
            random_plies: [4, 4],
            engine_timeout: Duration::from_secs(10),
            exact_endings: false,
            sprt: None,
        }
    }

    /// Fails if the match is impossible.
    pub fn spec(&self) -> Result<Spec, InputError> {
        self.settings().map(matches::spec)
    }

    pub async fn create(mut self, client: &Client) -> Result<Job, Error> {
        let settings = self.settings()?;
        let openings = self.openings.draw(&self.start_settings(), settings.openings);
        let different = openings.count_different();
        if different < settings.openings {
            client.notify(Notice::FewOpenings { wanted: settings.openings, different });
        }
        if !matches::is_repeatable(&settings) && std::mem::take(&mut self.terms.recheck) > 0.0 {
            client.notify(Notice::NotRechecked);
        }
        let mut networks: Vec<&[u8]> = (self.sides.iter())
            .filter_map(
                |side| if let Player::Network(file) = side.player { Some(&file.bytes[..]) } else { None },
            )
            .collect();
        networks.dedup();
        let new = self.terms.new_job(self.key, self.title, matches::spec(settings));
        let upload = async |mut jobs: Jobs, request: Request<Vec<_>>| {
            jobs.create_match_job(request.map(tokio_stream::iter)).await
        };
        let job =
            client.call_for_job(None, upload_messages(new, &networks, openings.positions()), upload).await?;
        let taken = matches::settings(&job.spec).map(|taken| (taken.exact_endings, taken.sprt));
        client.discard_unless(taken == Some((self.exact_endings, self.sprt)), job).await
    }

    fn settings(&self) -> Result<v1::MatchSpec, InputError> {
        let [a, b] = self.sides.each_ref().map(|side| Some(side.message()));
        let settings = v1::MatchSpec {
            a,
            b,
            games: self.games,
            openings: self.games / 2,
            seed: self.seed,
            engine_timeout_ms: milliseconds(self.engine_timeout),
            exact_endings: self.exact_endings,
            sprt: self.sprt,
            network_needs: Vec::new(),
        };
        matches::checked_sides(&settings)?;
        self.start_settings().validate()?;
        Ok(settings)
    }

    fn start_settings(&self) -> Settings {
        let starts = Starts { random_plies: self.random_plies, ..Starts::default() };
        Settings { seed: self.seed, starts, ..Settings::default() }
    }
}

pub fn milliseconds(time: Duration) -> u64 {
    time.as_millis().try_into().unwrap_or(u64::MAX)
}
