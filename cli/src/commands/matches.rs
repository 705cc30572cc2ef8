//! `plymill match`

use std::cell::Cell;
use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::Args;
use plymill_client::matches::{Limit, MatchJob, Player, Side, milliseconds};
use plymill_client::{BUILT_IN, Client, NetworkFile};
use plymill_job_api::{Job, fields, words};
use plymill_job_games::{NO_NETWORK, matches};
use plymill_pawnwars::View;
use plymill_proto::v1::Sprt;
use serde_json::Value;

use crate::exit::{Exit, note, print};
use crate::exporter::{Exporter, Format};
use crate::flags::values::{self, ply_range};
use crate::flags::{JobFlags, OpeningFlags};
use crate::listing::Listing;
use crate::session::Session;
use crate::{follow, notices};

const GAMES: u64 = 100;
const MOST_GAMES_OF_A_TEST: u64 = 20_000;
const SIMULATIONS: u64 = 400;
const ENGINE_NODES: u64 = 10_000;

/// Play two networks or engines against each other, and rate the result
#[derive(Args)]
#[command(after_help = "\
Each opening is played with both colours. The score is side A's.

Examples:
  plymill match run/latest.safetensors
  plymill match new.safetensors old.safetensors --games 200 --output games.pgn
  plymill match new.safetensors old.safetensors --sprt --elo0 0 --elo1 10
  plymill match builtin engine:sf --engine sf=/usr/games/stockfish --time-a 10ms --nodes-b 10000")]
pub(crate) struct Match {
    /// Side A: a network's file, builtin, none to play without a network, or engine:NAME for a UCI engine
    a: PathBuf,
    /// Side B, named in the same way
    #[arg(default_value = BUILT_IN)]
    b: PathBuf,
    /// The number of games, which must be even and at most 200000 [default: 100, or up to 20000 with --sprt]
    #[arg(long, value_name = "N")]
    games: Option<u64>,
    /// The seed of the random openings
    #[arg(long, default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    openings: OpeningFlags,
    /// Add this many random plies (moves of either side) to each opening, such as 2-8, or 8 for 0 to 8
    /// [default: 4-4, or none with --fen or --openings]
    #[arg(long, value_name = "[MIN-]MAX", value_parser = ply_range)]
    random_plies: Option<[u32; 2]>,
    /// Stop each game once at most three pawns are left, with the result of perfect play
    #[arg(long)]
    exact_endings: bool,
    /// Write the games to this file, as PGN, or as JSON Lines if it ends in .jsonl; - writes them to standard
    /// output instead of the score
    #[arg(long, short, value_name = "FILE", conflicts_with = "detach", help_heading = "Output")]
    output: Option<PathBuf>,
    #[command(flatten)]
    listing: Listing,
    #[command(flatten)]
    limits: Limits,
    #[command(flatten)]
    test: SequentialTest,
    #[command(flatten)]
    job: JobFlags,
}

#[derive(Args)]
#[command(next_help_heading = "Sequential test")]
struct SequentialTest {
    /// Stop as soon as the games so far decide whether A's lead is --elo0 or --elo1
    #[arg(long)]
    sprt: bool,
    /// A's lead in Elo under the hypothesis H0
    #[arg(long, value_name = "ELO", default_value_t = 0.0, requires = "sprt", allow_negative_numbers = true)]
    elo0: f64,
    /// A's lead in Elo under the hypothesis H1
    #[arg(
        long,
        value_name = "ELO",
        default_value_t = 10.0,
        requires = "sprt",
        allow_negative_numbers = true
    )]
    elo1: f64,
    /// The chance of accepting H1 if H0 is true
    #[arg(long, value_name = "P", default_value_t = 0.05, requires = "sprt")]
    alpha: f64,
    /// The chance of accepting H0 if H1 is true
    #[arg(long, value_name = "P", default_value_t = 0.05, requires = "sprt")]
    beta: f64,
}

#[derive(Args)]
#[command(next_help_heading = "For each move (a side's own flag outranks one for both)")]
struct Limits {
    /// The simulations (steps of the tree search) of a network, or the nodes of an engine [default: 400, and
    /// 10000 for an engine]
    #[arg(long, visible_alias = "nodes", value_name = "N", conflicts_with = "time")]
    simulations: Option<u64>,
    /// The time to think instead, such as 10ms or 2s
    #[arg(long, value_name = "SECONDS", value_parser = values::duration)]
    time: Option<Duration>,
    /// The simulations or nodes of side A
    #[arg(long, visible_alias = "nodes-a", value_name = "N", conflicts_with = "time_a")]
    simulations_a: Option<u64>,
    /// The time of side A
    #[arg(long, value_name = "SECONDS", value_parser = values::duration)]
    time_a: Option<Duration>,
    /// The simulations or nodes of side B
    #[arg(long, visible_alias = "nodes-b", value_name = "N", conflicts_with = "time_b")]
    simulations_b: Option<u64>,
    /// The time of side B
    #[arg(long, value_name = "SECONDS", value_parser = values::duration)]
    time_b: Option<Duration>,
    /// Count an engine as hung once its move is this late; with a limit of nodes, it is allowed 1ms for each
    /// [default: 10s]
    #[arg(long, value_name = "SECONDS", value_parser = values::duration)]
    engine_timeout: Option<Duration>,
}

impl Limits {
    fn of_sides(&self) -> [Option<Limit>; 2] {
        let limit = |(nodes, time): (Option<u64>, Option<Duration>)| {
            nodes.map(Limit::Nodes).or(time.map(milliseconds).map(Limit::Milliseconds))
        };
        [(self.simulations_a, self.time_a), (self.simulations_b, self.time_b)]
            .map(|own| limit(own).or(limit((self.simulations, self.time))))
    }
}

impl Match {
    pub(super) async fn run(self) -> Result<(), Exit> {
        let networks = [network(&self.a)?, network(&self.b)?];
        let asked = self.asked(&networks)?;
        let spec = asked.spec()?;
        let location = self.job.cluster.location();
        let resources = &self.job.resources;
        if location.server().is_none() {
            resources.require(&spec)?;
            for (name, file) in [&self.a, &self.b].into_iter().zip(&networks) {
                file.iter().try_for_each(|file| resources.inference.try_model(name, file))?;
            }
        } else if resources.engines.are_set() {
            note("note: --engine does nothing with --server; give it to its workers");
        }
        let exporter = self.output.as_deref().map(open_output).transpose()?;

        let mut session = Session::open(&location, &self.job.cluster.setup())?;
        let started = Cell::new(None);
        let play = async |client: &Client| {
            let job = asked.create(client).await?;
            started.set(Some(job.clone()));
            client.check_for_worker(&job).await?;
            if self.job.detach {
                return print(job.id);
            }
            self.report(client, &follow::wait(client, &job).await?, exporter).await
        };
        let outcome = session.run(Some(&self.job.resources), play).await;
        if let (Err(Exit::Interrupted), Some(job)) = (&outcome, started.take()) {
            notices::explain_interruption(&location, &job);
        }
        session.close(outcome)
    }

    fn asked<'a>(&'a self, networks: &'a [Option<NetworkFile>; 2]) -> Result<MatchJob<'a>, Exit> {
        let mut sides = [side(&self.a, networks[0].as_ref()), side(&self.b, networks[1].as_ref())];
        for (side, limit) in sides.iter_mut().zip(self.limits.of_sides()) {
            side.limit = limit.unwrap_or(side.limit);
        }
        let title = format!("{:.30} v {:.30}", sides[0].name, sides[1].name);
        let SequentialTest { sprt, elo0, elo1, alpha, beta } = self.test;
        let games = self.games.unwrap_or(if sprt { MOST_GAMES_OF_A_TEST } else { GAMES });
        let mut asked = MatchJob::new(title, self.job.terms(), sides, games, self.seed);
        asked.sprt = sprt.then_some(Sprt { elo0, elo1, alpha, beta });
        asked.exact_endings = self.exact_endings;
        if let Some(openings) = self.openings.given()? {
            asked.openings = openings;
            asked.random_plies = [0, 0];
        }
        asked.random_plies = self.random_plies.unwrap_or(asked.random_plies);
        asked.engine_timeout = self.limits.engine_timeout.unwrap_or(asked.engine_timeout);
        Ok(asked)
    }

    /// A match that failed or was cancelled still gives the games and the score that it has.
    async fn report(&self, client: &Client, job: &Job, exporter: Option<Exporter>) -> Result<(), Exit> {
        note(words::line(client.kinds(), job));
        if let Some((mut exporter, players)) = exporter.zip(plymill_job_games::players(&job.spec)) {
            let last = matches::decided_by(job).unwrap_or(job.total);
            plymill_client::follow::games(client, job.id, 1..=last, |game| exporter.add(game, &players))
                .await?;
            exporter.finish().map_err(Exit::of_output)?;
        }
        if self.output.as_deref() != Some(Path::new("-")) {
            let details = fields::details(client.kinds(), job, true);
            let parts = [&details["settings"], &details["summary"]];
            let fields = parts.into_iter().filter_map(Value::as_object).flat_map(Clone::clone);
            self.listing.print(&Value::Object(fields.collect()))?;
        }
        Ok(plymill_client::follow::fail_if_unsuccessful(job)?)
    }
}

fn engine_name(argument: &Path) -> Option<&str> {
    argument.to_str()?.strip_prefix("engine:")
}

/// `None` if the argument names no network.
fn network(argument: &Path) -> Result<Option<NetworkFile>, Exit> {
    if engine_name(argument).is_some() {
        return Ok(None);
    }
    NetworkFile::of_player(argument).map_err(|cause| {
        Exit::Usage(format!("{cause}\nA side is a network's file, builtin, none, or engine:NAME."))
    })
}

fn side<'a>(argument: &'a Path, network: Option<&'a NetworkFile>) -> Side<'a> {
    match (network, engine_name(argument)) {
        (Some(file), _) => {
            // Its folder too, since every training run names its newest network alike.
            let name: PathBuf = argument.iter().skip(argument.iter().count().saturating_sub(2)).collect();
            Side::network(&name.to_string_lossy(), file, SIMULATIONS)
        }
        (None, Some(name)) => {
            Side { name: name.into(), player: Player::Engine(name), limit: Limit::Nodes(ENGINE_NODES) }
        }
        (None, None) => {
            Side { name: NO_NETWORK.into(), player: Player::Plain, limit: Limit::Nodes(SIMULATIONS) }
        }
    }
}

fn open_output(path: &Path) -> Result<Exporter, Exit> {
    match Format::of_extension(path).unwrap_or(Format::Pgn) {
        format @ (Format::Pgn | Format::Jsonl) => Exporter::open(format, path, View::Mover),
        Format::Npz | Format::Gif => {
            Err(Exit::of_file(path, "`plymill export` writes this format, from a match's job"))
        }
    }
}
