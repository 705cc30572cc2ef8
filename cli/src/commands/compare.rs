//! `plymill compare`

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use clap::Args;
use plymill_client::compare::{Comparison, Contender, Event, MOST_SEEDS, Record, SeedResult, Verdict};
use plymill_client::train::Length;
use plymill_client::{Client, RunFolder, RunRecord};
use plymill_job_games::matches::{ImpossibleMatch, check_games, describe, rounded};
use plymill_pawnwars::Score;
use serde_json::{Value, json};

use crate::exit::{Exit, note};
use crate::flags::{JobFlags, LengthFlags, TrainingFlags};
use crate::help;
use crate::listing::Listing;
use crate::progress::ShareBar;
use crate::session::Session;

/// Find out which of two training settings is better, over several runs of each
#[derive(Args)]
#[command(mut_args = help::hide(help::NOT_FOR_LEARNING))]
#[command(after_help = "\
For each seed, it trains one network with each side's settings, and plays a match between the two.
The files A and B outrank the flags, which apply to both sides. The score is A's.
The same command continues a comparison, and more --seeds, --games or --minutes extend it.

Examples:
  plymill compare wide.toml narrow.toml --out widths --games 20000
  plymill compare a.toml b.toml --out study --seeds 20 --minutes 5 --parallel 4 --server localhost")]
pub(crate) struct Compare {
    /// The TOML file with the settings of side A, as for `train --config`
    a: PathBuf,
    /// The TOML file with the settings of side B
    b: PathBuf,
    /// The folder that keeps the comparison's runs and its chart
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// How many runs each side gets, each with another seed [default: 5]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(2..=MOST_SEEDS))]
    seeds: Option<u64>,
    #[command(flatten)]
    length: LengthFlags,
    /// The number of games for each run of side B, if it is to differ from --games
    #[arg(long, value_name = "N", requires = "games", value_parser = clap::value_parser!(u64).range(1..=1 << 48))]
    games_b: Option<u64>,
    /// The number of games in each seed's match, which must be even [default: 200]
    #[arg(long, value_name = "N", value_parser = match_games)]
    match_games: Option<u64>,
    /// The simulations (steps of the tree search) for each move of a match [default: 400]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..=1_000_000))]
    match_simulations: Option<u64>,
    /// How many seeds are trained at once, with two runs each
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u8).range(1..=64))]
    parallel: u8,
    #[command(flatten)]
    listing: Listing,
    #[command(flatten)]
    settings: TrainingFlags,
    #[command(flatten)]
    job: JobFlags,
}

fn match_games(text: &str) -> Result<u64, ImpossibleMatch> {
    let games = text.parse().map_err(|_| ImpossibleMatch::Games)?;
    check_games(games).map(|()| games)
}

impl Compare {
    pub(super) async fn run(self) -> Result<(), Exit> {
        if self.job.detach {
            return Err(Exit::usage("compare cannot --detach, since the learning is done by this command"));
        }
        let kept = Record::read(&self.out)?;
        let record = self.asked(kept.as_ref())?;
        let location = record.location(&self.out)?;
        let resources = &self.job.resources;
        let folder = RunFolder::lock(&self.out, kept.as_ref())?;
        let mut session = Session::open(&location, &self.job.cluster.setup())?;
        let compare = async |client: &Client| {
            // A mistyped --server must fail before it becomes the comparison's own.
            if client.cluster().await?.workers.is_empty() && client.is_remote() {
                note("The comparison is waiting for a worker: none is connected.");
            }
            let (device, threads) = (resources.inference.device(), resources.threads());
            let (terms, parallel) = (self.job.terms(), self.parallel.into());
            self.show(&Comparison { client, terms, folder, record, device, threads, parallel }).await
        };
        // With a server, --threads is for the learners alone.
        let outcome = session.run(location.server().is_none().then_some(resources), compare).await;
        if let Err(Exit::Interrupted) = outcome {
            note("Interrupted. The same command continues the comparison.");
        }
        session.close(outcome)
    }

    /// The record that was kept, with what the flags say in place of its own.
    fn asked(&self, kept: Option<&Record>) -> Result<Record, Exit> {
        let side = |file: &Path, games: Option<u64>, kept: Option<&Contender>| -> Result<_, Exit> {
            let length = self.length.given().map(|length| Length { games: games.or(length.games), ..length });
            let length = length.or(kept.map(|kept| kept.length));
            Ok(Contender {
                // A match is found again only under the names that it had.
                name: kept.map_or_else(
                    || file.file_stem().unwrap_or_default().to_string_lossy().into(),
                    |kept| kept.name.clone(),
                ),
                length: length.ok_or_else(|| {
                    Exit::usage("a new comparison needs --games or --minutes, for each of its runs")
                })?,
                settings: self.settings.with_own_file(kept.map(|kept| &kept.settings), file)?,
            })
        };
        let a = side(&self.a, None, kept.map(|kept| &kept.a))?;
        let b = side(&self.b, self.games_b, kept.map(|kept| &kept.b))?;
        let mut record = kept.cloned().unwrap_or_else(|| Record::new(a.clone(), b.clone()));
        (record.a, record.b) = (a, b);
        record.seeds = self.seeds.unwrap_or(record.seeds);
        record.match_games = self.match_games.unwrap_or(record.match_games);
        record.match_simulations = self.match_simulations.unwrap_or(record.match_simulations);
        record.set_location(&self.job.cluster.location())?;
        kept.iter().try_for_each(|kept| record.check_continues(kept, &self.out))?;
        Ok(record)
    }

    async fn show(&self, comparison: &Comparison<'_>) -> Result<(), Exit> {
        let Record { a, b, seeds, .. } = &comparison.record;
        let bar = ShareBar::start();
        let mut runs = HashMap::new();
        let tell = move |event: Event| match event {
            Event::Trained { run, progress } => {
                runs.insert(run.to_owned(), progress);
                bar.show(runs.values().sum::<f64>() / (2 * seeds) as f64, run.into());
            }
            Event::Played(result) => {
                bar.note(format_args!("seed {}: {}", result.seed, describe(result.score)))
            }
        };
        let Verdict { seeds: results, score } = comparison.run(tell).await?;
        let reading = match score {
            _ if score.elo_low > 0.0 => "A is the stronger",
            _ if score.elo_high < 0.0 => "B is the stronger",
            _ => "The seeds show no difference",
        };
        let chart = self.out.join("compare.svg");
        note(format_args!(
            "Over {seeds} seeds: {}. {reading}. The chart is {}.",
            describe(score),
            chart.display()
        ));
        let row = |result: &SeedResult| {
            with_score(json!({ "seed": result.seed, "job": result.job.0 }), result.score)
        };
        let mut fields = with_score(json!({ "a": a.name, "b": b.name }), score);
        fields["seeds"] = results.iter().map(row).collect();
        self.listing.print(&fields)
    }
}

fn with_score(mut fields: Value, score: Score) -> Value {
    let Score { share, elo, elo_low, elo_high } = rounded(score);
    for (name, number) in [("share", share), ("elo", elo), ("elo_low", elo_low), ("elo_high", elo_high)] {
        fields[name] = number.into();
    }
    fields
}
