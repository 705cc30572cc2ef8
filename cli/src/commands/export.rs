//! `plymill export`

use std::ops::RangeInclusive;
use std::path::PathBuf;

use clap::Args;
use plymill_client::{Client, GameRange, GameSource, follow};
use plymill_job_api::words::amount;
use plymill_pawnwars::View;

use crate::exit::{Exit, note};
use crate::exporter::{Exporter, Format};
use crate::flags::{ClusterFlags, ViewName};
use crate::output::no_format;
use crate::session::Session;

/// Write the games of a run or a match as PGN, JSON Lines, NumPy arrays or a GIF
#[derive(Args)]
#[command(after_help = "\
Examples:
  plymill export run --output games.pgn
  plymill export run --format npz --output shards
  plymill export last --server localhost --game 7 --output game.gif")]
pub(crate) struct Export {
    /// The folder of a run of self-play or training; or a job's id, or "last"
    #[arg(value_name = "DIR|JOB")]
    source: PathBuf,
    /// The format to write [default: from the extension of --output]
    #[arg(long, ignore_case = true)]
    format: Option<Format>,
    /// Write to this file, or for npz this folder, which appears once it is complete; - for standard output
    #[arg(long, short, value_name = "PATH")]
    output: PathBuf,
    /// Write only the game with this number [default for gif: the first]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    game: Option<u64>,
    /// For npz: which way up the board is in the arrays [default: mover]
    #[arg(long, ignore_case = true)]
    view: Option<ViewName>,
    #[command(flatten)]
    cluster: ClusterFlags,
}

impl Export {
    pub(super) async fn run(self) -> Result<(), Exit> {
        let format = self
            .format
            .or_else(|| Format::of_extension(&self.output))
            .ok_or_else(|| no_format(&self.output))?;
        if self.view.is_some() && format != Format::Npz {
            return Err(Exit::usage("--view is for npz only"));
        }
        let view = self.view.map_or(View::Mover, View::from);
        let source = GameSource::named(&self.source)?;
        let mut session = Session::open_for_games(&source, &self.cluster)?;
        let export = async |client: &Client| {
            let ranges = source.ranges(client).await?;
            let first = ranges.first().map(|range| *range.numbers.start());
            let only = self.game.or(first.filter(|_| format == Format::Gif));
            write(client, ranges, only, Exporter::open(format, &self.output, view)?).await
        };
        let outcome = session.run(None, export).await;
        session.close(outcome)
    }
}

async fn write(
    client: &Client,
    ranges: Vec<GameRange>,
    only: Option<u64>,
    mut exporter: Exporter,
) -> Result<(), Exit> {
    let mut wanted = 0;
    let mut written = 0;
    for GameRange { job, numbers } in ranges {
        let Some(numbers) = narrow(numbers, only) else { continue };
        wanted += numbers.end() + 1 - numbers.start();
        let Some((players, job)) = job.and_then(|job| Some((plymill_job_games::players(&job.spec)?, job)))
        else {
            continue;
        };
        let add = |game: &_| exporter.add(game, &players).map(|()| written += 1);
        follow::games(client, job.id, numbers, add).await?;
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

fn narrow(numbers: RangeInclusive<u64>, only: Option<u64>) -> Option<RangeInclusive<u64>> {
    match only {
        Some(number) => numbers.contains(&number).then_some(number..=number),
        None => Some(numbers),
    }
}
