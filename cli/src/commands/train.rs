//! `plymill train`

use std::path::{Path, PathBuf};

use clap::Args;
use indicatif::{HumanCount, ProgressBar, ProgressFinish, ProgressStyle};
use plymill_client::train::{Event, Learner, Length, Outcome, Record, StoredGames, Training};
use plymill_client::{Client, GameSource, Location, NetworkFile, RunFolder, RunRecord, absolute};

use crate::exit::{Exit, note};
use crate::flags::values::{Expected, expected};
use crate::flags::{JobFlags, TrainingFlags};
use crate::session::Session;

const DEFAULT_MINUTES: f64 = 5.0;
const BAR_LENGTH: u64 = 1000;

/// Train a Pawn Wars network on the games that it plays against itself
#[derive(Args)]
#[command(after_help = "\
The newest network is DIR/latest.safetensors. The same command continues a run, and a larger --games or
--minutes extends it. Flags that are left out are then the run's own.

Examples:
  plymill train --out run
  plymill train --out deep --arch residual --blocks 2 --channels 16 --minutes 10 --server localhost
  plymill train --out more --init run/latest.safetensors --from selfplay-run")]
pub(crate) struct Train {
    /// The run's folder
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Stop once the run has learned from this many games
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..=1 << 48))]
    games: Option<u64>,
    /// Stop once the run has taken this long [default: 5, unless --games or --from ends it]
    #[arg(long, value_name = "M", value_parser = minutes)]
    minutes: Option<f64>,
    /// Start from this network's file, or from builtin, in place of random weights
    #[arg(long, value_name = "NET")]
    init: Option<PathBuf>,
    /// Play no games, and learn from those of this run's folder, or of this self-play or match job
    #[arg(long, value_name = "DIR|JOB")]
    from: Option<PathBuf>,
    /// Keep the games that have left the window, for `export`
    #[arg(long)]
    keep_games: bool,
    #[command(flatten)]
    settings: TrainingFlags,
    #[command(flatten)]
    job: JobFlags,
}

fn minutes(text: &str) -> Result<f64, Expected> {
    let minutes = text.parse().ok().filter(|minutes: &f64| minutes.is_finite() && *minutes > 0.0);
    minutes.ok_or_else(|| expected("a number of minutes, such as 5 or 0.5"))
}

impl Train {
    pub(super) async fn run(self) -> Result<(), Exit> {
        if self.job.detach {
            return Err(Exit::usage("train cannot --detach, since the learning is done by this command"));
        }
        let kept = Record::read(&self.out)?;
        let init = self.init.as_deref().map(NetworkFile::named).transpose()?;
        let mut record = self.asked(kept.as_ref(), init.as_ref())?;
        let source = record.from.as_deref().map(|from| GameSource::named(Path::new(from))).transpose()?;
        let location = record.location(&self.out)?;
        let setup = self.job.cluster.setup();
        let elsewhere = source.as_ref().map(GameSource::own_location).transpose()?.flatten();
        // A store can be opened only once.
        let elsewhere = elsewhere.filter(|other| matches!(other, Location::Server(_)) || *other != location);
        let elsewhere = elsewhere.map(|other| Session::open_existing(&other, &setup)).transpose()?;

        let resources = &self.job.resources;
        let folder = RunFolder::lock(&self.out, kept.as_ref())?;
        let mut session = Session::open(&location, &setup)?;
        let train = async |client: &Client| {
            // A mistyped --server or --from must fail before it becomes the run's own.
            if client.cluster().await?.workers.is_empty() && client.is_remote() {
                note("The run is waiting for a worker: none is connected.");
            }
            let holder = elsewhere.as_ref().map_or(client, Session::client);
            let stored = match &source {
                Some(source) => Some(StoredGames { holder, ranges: source.ranges(holder).await? }),
                None => None,
            };
            if let (Some(GameSource::Job(_)), Some(stored)) = (&source, &stored) {
                stored.ranges[0].job.iter().try_for_each(|job| record.learn_from(job))?;
            }
            let device = resources.device.device();
            let learner = match kept {
                Some(_) => Learner::resume(folder, device, resources.threads()),
                None => Learner::start(
                    folder,
                    &record,
                    init.map(|init| init.weights),
                    device,
                    resources.threads(),
                ),
            }?;
            show(&Training::new(client, self.job.terms(), &record, &learner, stored)?, learner).await
        };
        // With a server, --threads is for the learner alone.
        let outcome = session.run(location.server().is_none().then_some(resources), train).await;
        if let Err(Exit::Interrupted) = outcome {
            note("Interrupted. The same command continues the run.");
        }
        session.close(elsewhere.map_or(Ok(()), |session| session.close(Ok(()))).and(outcome))
    }

    /// The record that was kept, with what the flags say in place of its own.
    fn asked(&self, kept: Option<&Record>, init: Option<&NetworkFile>) -> Result<Record, Exit> {
        let given = init.map(|init| init.weights.architecture());
        let settings = self.settings.settings(kept.map(|kept| &kept.settings), given)?;
        let mut record = kept.cloned().unwrap_or_else(|| Record::new(settings.clone()));
        record.settings = settings;
        record.set_location(&self.job.cluster.location())?;
        record.init = init.map(|init| init.hash.clone()).or(record.init);
        record.keep_games |= self.keep_games;
        match &self.from {
            Some(folder) if folder.is_dir() => record.from = absolute(folder)?.to_str().map(Into::into),
            // By now the last job is one of the run's own.
            Some(job) if job.as_os_str().eq_ignore_ascii_case("last") && record.from.is_some() => {}
            Some(job) => record.from = Some(job.to_string_lossy().into()),
            None => {}
        }
        if self.games.is_some() || self.minutes.is_some() {
            record.length = Length { games: self.games, minutes: self.minutes };
        } else if kept.is_none() && record.from.is_none() {
            record.length.minutes = Some(DEFAULT_MINUTES);
        }
        if let Some(kept) = kept {
            record.check_continues(kept, &self.out)?;
        }
        Ok(record)
    }
}

/// Trains, with a bar for the progress and a line for each rating.
async fn show(training: &Training<'_>, learner: Learner) -> Result<(), Exit> {
    let style = ProgressStyle::with_template("{bar:30} {percent}%  {msg}").expect("the template is valid");
    let bar = ProgressBar::new(BAR_LENGTH).with_style(style).with_finish(ProgressFinish::AndClear);
    let tell = move |event| match event {
        Event::Rated { rating, seconds } => bar.suspend(|| {
            note(format_args!(
                "{seconds:4.0} s  generation {}, after {} games, {}: Elo {:+.0}",
                rating.generation,
                HumanCount(rating.games),
                rating.result(),
                rating.elo
            ))
        }),
        Event::Saved { generation, games, progress } => {
            bar.set_position((progress * BAR_LENGTH as f64) as u64);
            bar.set_message(format!("generation {generation}, {} games", HumanCount(games)));
        }
    };
    match training.train(learner, tell).await? {
        Outcome::AlreadyComplete => {
            note("The run was complete already. A larger --games or --minutes extends it.")
        }
        Outcome::Learned { games, seconds, network } => note(format_args!(
            "Learned from {games} games in {seconds:.1} s, {:.1} a second. The network is {}.",
            games as f64 / seconds,
            network.display()
        )),
    }
    Ok(())
}
