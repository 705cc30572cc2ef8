//! `plymill export`

use std::ops::RangeInclusive;
use std::path::PathBuf;

use clap::{Args, ValueEnum};
use plymill_export::Players;
use plymill_pawnwars::View;
use plymill_proto::v1::{self, job_spec::Kind};

use super::job::selector;
use crate::cluster::{Client, Cluster, Location};
use crate::exit::{Exit, note};
use crate::matches;
use crate::output::no_format;
use crate::selfplay::{Exporter, Format, Part, Record, job, network_name};
use crate::summary::amount;

/// Write the games of self-play or a match as PGN, JSON Lines, NumPy shards or a GIF
#[derive(Args)]
#[command(after_help = "\
Examples:
  plymill export run --output games.pgn
  plymill export run --format npz --output shards
  plymill export last --server localhost --game 7 --output game.gif")]
pub(crate) struct Export {
    /// A run's folder, which says where its games are; or a job's id, or "last"
    #[arg(value_name = "DIR|JOB")]
    source: PathBuf,
    /// [default: from the extension of --output]
    #[arg(long, ignore_case = true)]
    format: Option<Format>,
    /// The file, or the folder for npz, which appears once it is complete; - for standard output
    #[arg(long, short, value_name = "PATH")]
    output: PathBuf,
    /// Only the game of this number [default for gif: the first]
    #[arg(long, value_name = "K", value_parser = clap::value_parser!(u64).range(1..))]
    game: Option<u64>,
    /// For npz: how planes and moves are turned [default: mover]
    #[arg(long, ignore_case = true)]
    view: Option<ViewName>,
    #[command(flatten)]
    location: Location,
}

#[derive(Clone, Copy, ValueEnum)]
enum ViewName {
    /// The side to move plays up the board, as a network sees it
    Mover,
    /// White plays up the board
    Absolute,
}

enum Source {
    Run(Box<Record>),
    Job(v1::JobSelector),
}

/// Which games there are to be, and which jobs hold them.
struct Games {
    players: Players,
    parts: Vec<Part>,
}

impl Export {
    pub(super) async fn run(self) -> Result<(), Exit> {
        let format = self
            .format
            .or_else(|| Format::of_extension(&self.output))
            .ok_or_else(|| no_format(&self.output))?;
        let view = match self.view {
            Some(_) if format != Format::Npz => return Err(Exit::usage("--view is for npz only")),
            Some(ViewName::Absolute) => View::Absolute,
            Some(ViewName::Mover) | None => View::Mover,
        };
        let source = self.source()?;
        let mut cluster = match &source {
            Source::Run(record) => {
                Cluster::open_existing(&record.location(&self.source, &self.location.access)?)
            }
            Source::Job(_) => Cluster::open_existing(&self.location),
        }?;
        let export = async |client: &Client| {
            let games = source.games(client).await?;
            let first = games.parts.first().map(|part| part.first_game);
            let only = self.game.or(first.filter(|_| format == Format::Gif));
            games.write(client, only, Exporter::open(format, &self.output, view)?).await
        };
        let outcome = cluster.run(None, export).await;
        cluster.close(outcome)
    }

    fn source(&self) -> Result<Source, Exit> {
        if self.source.is_dir()
            && let Some(record) = Record::read(&self.source)?
        {
            return Ok(Source::Run(Box::new(record)));
        }
        let neither = |_| {
            Exit::of_file(&self.source, "it is neither the folder of a run, with a run.toml, nor a job's id")
        };
        selector(&self.source.to_string_lossy()).map(Source::Job).map_err(neither)
    }
}

impl Source {
    async fn games(self, client: &Client) -> Result<Games, Exit> {
        match self {
            Self::Run(record) => {
                for part in &record.jobs {
                    record.job(client, part).await?;
                }
                Ok(Games { players: Players::SelfPlay { network: record.network }, parts: record.jobs })
            }
            Self::Job(selector) => {
                let job = client.job(selector).await?;
                let id = job.id;
                let (players, first_game) = match job.kind() {
                    Some(Kind::SelfPlay(spec)) => {
                        (Players::SelfPlay { network: network_name(spec).into() }, spec.first_game)
                    }
                    Some(Kind::MatchPlay(spec)) => (matches::players(spec), 1),
                    Some(Kind::Solve(_)) | None => {
                        return Err(Exit::Usage(format!(
                            "job {id} has rows, not games; write them with `plymill job results {id}`"
                        )));
                    }
                };
                let part = Part { id: Some(id), first_game, games: job.total, replaces: None };
                Ok(Games { players, parts: vec![part] })
            }
        }
    }
}

impl Games {
    async fn write(&self, client: &Client, only: Option<u64>, mut exporter: Exporter) -> Result<(), Exit> {
        let (mut wanted, mut written) = (0, 0);
        for part in &self.parts {
            let Some(numbers) = narrow(part.numbers(), only) else { continue };
            wanted += only.map_or(part.games, |_| 1);
            let add =
                |game| exporter.add(&game, &self.players).map(|()| written += 1).map_err(Exit::of_output);
            if let Some(id) = part.id {
                job::games(client, id, numbers, add).await?;
            }
        }
        if let Some(number) = only.filter(|_| written == 0) {
            let cause = if wanted == 0 { "is not one of these games" } else { "has not been played" };
            return Err(Exit::Usage(format!("game {number} {cause}")));
        }
        exporter.finish().map_err(Exit::of_output)?;
        let rest = if written < wanted { "; the rest are not finished" } else { "" };
        note(format_args!("Exported {}{rest}.", amount(written, wanted, "game")));
        Ok(())
    }
}

fn narrow(numbers: RangeInclusive<u64>, only: Option<u64>) -> Option<RangeInclusive<u64>> {
    match only {
        Some(number) => numbers.contains(&number).then_some(number..=number),
        None => Some(numbers),
    }
}
