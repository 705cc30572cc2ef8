//! Creates a match's job. It knows nothing of flags.

use std::time::Duration;

use plymill_pawnwars::{Settings, Starts};
pub(crate) use plymill_proto::v1::match_side::Limit;
use plymill_proto::v1::{self, job_spec::Kind, match_side};
use tonic::Request;

use crate::cluster::{Client, Jobs};
use crate::exit::{Exit, note};
use crate::network_file::NetworkFile;
use crate::selfplay::{self, Openings};

pub(crate) enum Player<'a> {
    Plain,
    Network(&'a NetworkFile),
    /// By the name that workers know it by.
    Engine(&'a str),
}

pub(crate) struct Side<'a> {
    /// For people.
    pub name: String,
    pub player: Player<'a>,
    pub limit: Limit,
}

impl<'a> Side<'a> {
    pub(crate) fn network(name: &str, file: &'a NetworkFile, simulations: u64) -> Self {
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
pub(crate) struct Order<'a> {
    /// Without its spec.
    pub request: v1::CreateJobRequest,
    pub sides: [Side<'a>; 2],
    /// An even number.
    pub games: u64,
    pub seed: u64,
    pub openings: Openings,
    /// The least and the most that are added to an opening.
    pub random_plies: [u32; 2],
    pub engine_timeout: Duration,
}

impl<'a> Order<'a> {
    /// With random openings of four plies.
    pub(crate) fn new(request: v1::CreateJobRequest, sides: [Side<'a>; 2], games: u64, seed: u64) -> Self {
        let (openings, engine_timeout) = (Openings::default(), Duration::from_secs(10));
        Self { request, sides, games, seed, openings, random_plies: [4, 4], engine_timeout }
    }

    /// Fails if the order is impossible.
    pub(crate) fn spec(&self) -> Result<v1::MatchSpec, Exit> {
        let [a, b] = self.sides.each_ref().map(|side| Some(side.message()));
        let spec = v1::MatchSpec {
            a,
            b,
            games: self.games,
            openings: self.games / 2,
            seed: self.seed,
            engine_timeout_ms: milliseconds(self.engine_timeout),
        };
        spec.checked_sides().map_err(Exit::usage)?;
        self.start_settings().validate().map_err(Exit::usage)?;
        Ok(spec)
    }

    fn start_settings(&self) -> Settings {
        let starts = Starts { random_plies: self.random_plies, ..Starts::default() };
        Settings { seed: self.seed, starts, ..Settings::default() }
    }
}

pub(crate) fn milliseconds(time: Duration) -> u64 {
    time.as_millis().try_into().unwrap_or(u64::MAX)
}

pub(crate) async fn create(client: &Client, mut order: Order<'_>) -> Result<v1::Job, Exit> {
    let spec = order.spec()?;
    let openings = order.openings.draw(&order.start_settings(), spec.openings);
    let (different, pairs) = (openings.count_different(), spec.openings);
    if different < pairs {
        note(format_args!(
            "note: of the {pairs} openings, {different} differ. Games may repeat, and then the interval is \
             too narrow; --random-plies varies them"
        ));
    }
    if !spec.is_repeatable() && std::mem::take(&mut order.request.recheck) > 0.0 {
        note("note: games with an engine or a time limit differ each time, so none is rechecked");
    }
    let mut networks: Vec<&NetworkFile> = (order.sides.iter())
        .filter_map(|side| if let Player::Network(file) = side.player { Some(file) } else { None })
        .collect();
    networks.dedup_by_key(|file| file.hash.clone());
    let upload = async |mut jobs: Jobs, request: Request<Vec<_>>| {
        jobs.create_match_job(request.map(tokio_stream::iter)).await
    };
    client
        .call(selfplay::job::messages(order.request, Kind::MatchPlay(spec), &networks, &openings), upload)
        .await
}
