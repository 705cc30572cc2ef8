//! `plymill train`

use std::path::{Path, PathBuf};

use clap::Args;
use indicatif::HumanCount;
use plymill_client::train::{Event, Learner, Outcome, Record, ShardFolder, StoredGames, Training};
use plymill_client::{Client, GameSource, Location, NetworkFile, Openings, RunFolder, RunRecord, absolute};
use plymill_net::Weights;

use crate::exit::{Exit, note};
use crate::flags::{JobFlags, LengthFlags, OpeningFlags, TrainingFlags};
use crate::help;
use crate::progress::ShareBar;
use crate::session::Session;

const DEFAULT_MINUTES: f64 = 5.0;

/// Train a network on the games that it plays against itself
#[derive(Args)]
#[command(mut_args = help::hide(help::NOT_FOR_LEARNING))]
#[command(after_help = "\
The newest network is DIR/latest.safetensors.
A run takes 5 minutes, unless --games, --minutes or --from ends it.
The same command continues a run, and a larger --games or --minutes extends it.
A flag that is left out then keeps the value that the run has.

Examples:
  plymill train --out run
  plymill train --out deep --arch residual --blocks 2 --channels 16 --minutes 10 --server localhost
  plymill train --out more --init run/latest.safetensors --from selfplay-run")]
pub(crate) struct Train {
    /// The folder that keeps the run's settings, networks and games
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    #[command(flatten)]
    length: LengthFlags,
    /// Start from this network, a file or builtin, instead of random weights
    #[arg(long, value_name = "NET")]
    init: Option<PathBuf>,
    /// Play no games, and learn from stored ones: a run's folder, a folder that `export --format npz` wrote,
    /// or a self-play or match job
    #[arg(long, value_name = "DIR|JOB", conflicts_with_all = ["fen", "openings"])]
    from: Option<PathBuf>,
    #[command(flatten)]
    openings: OpeningFlags,
    /// Keep the old games that are no longer learned from, so that `export` can write them
    #[arg(long)]
    keep_games: bool,
    #[command(flatten)]
    settings: TrainingFlags,
    #[command(flatten)]
    job: JobFlags,
}

impl Train {
    pub(super) async fn run(self) -> Result<(), Exit> {
        if self.job.detach {
            return Err(Exit::usage("train cannot --detach, since the learning is done by this command"));
        }
        let kept = Record::read(&self.out)?;
        let began_with = |name: &&Path| {
            kept.iter().flat_map(|kept| &kept.init).any(|hash| NetworkFile::was_named(name, hash))
        };
        let name = self.init.as_deref().filter(|name| !began_with(name));
        let file = name.map(NetworkFile::named).transpose()?;
        let init = name.zip(file.as_ref()).map(|(name, file)| file.weights(name).cloned()).transpose()?;
        let openings = self.openings.given()?;
        let mut record = self.asked(kept.as_ref(), file.as_ref().zip(init.as_ref()), openings.as_ref())?;
        let from = record.from.as_deref().map(Path::new);
        let (source, shards) = match from.map(|from| (from, GameSource::named(from))) {
            Some((from, Err(refusal))) => (None, Some(ShardFolder::open(from)?.ok_or(refusal)?)),
            named => (named.map(|(_, source)| source).transpose()?, None),
        };
        let location = record.location(&self.out)?;
        let setup = self.job.cluster.setup();
        let elsewhere = source.as_ref().map(GameSource::own_location).transpose()?.flatten();
        // A store can be opened only once.
        let elsewhere = elsewhere.filter(|other| matches!(other, Location::Server(_)) || *other != location);
        let elsewhere = elsewhere.map(|other| Session::open_existing(&other, &setup)).transpose()?;

        let resources = &self.job.resources;
        let folder = RunFolder::lock(&self.out, kept.as_ref())?;
        openings.iter().try_for_each(|openings| openings.keep_in(&folder))?;
        let openings = record.openings.as_ref().map(|hash| Openings::kept_in(&folder, hash)).transpose()?;
        let mut session = Session::open(&location, &setup)?;
        let train = async |client: &Client| {
            // A mistyped --server or --from must fail before it becomes the run's own.
            if client.cluster().await?.workers.is_empty() && client.is_remote() {
                note("The run is waiting for a worker: none is connected.");
            }
            let holder = elsewhere.as_ref().map_or(client, Session::client);
            let stored = match &source {
                Some(source) => Some(StoredGames::Jobs { holder, ranges: source.ranges(holder).await? }),
                None => shards.map(StoredGames::Shards),
            };
            if let (Some(GameSource::Job(_)), Some(StoredGames::Jobs { ranges, .. })) = (&source, &stored) {
                ranges[0].job.iter().try_for_each(|job| record.learn_from(job))?;
            }
            let device = resources.inference.device();
            let learner = Learner::open(folder, &record, init, device, resources.threads())?;
            let openings = openings.unwrap_or_default();
            show(&Training::new(client, self.job.terms(), &record, &learner, openings, stored)?, learner)
                .await
        };
        // With a server, --threads is for the learner alone.
        let outcome = session.run(location.server().is_none().then_some(resources), train).await;
        if let Err(Exit::Interrupted) = outcome {
            note("Interrupted. The same command continues the run.");
        }
        session.close(elsewhere.map_or(Ok(()), |session| session.close(Ok(()))).and(outcome))
    }

    /// The record that was kept, with what the flags say in place of its own.
    fn asked(
        &self,
        kept: Option<&Record>,
        init: Option<(&NetworkFile, &Weights)>,
        openings: Option<&Openings>,
    ) -> Result<Record, Exit> {
        let given = init.map(|(_, weights)| weights.architecture());
        let settings = self.settings.settings(kept.map(|kept| &kept.settings), given, openings.is_some())?;
        let mut record = kept.cloned().unwrap_or_else(|| Record::new(settings.clone()));
        record.settings = settings;
        record.set_location(&self.job.cluster.location())?;
        record.init = init.map(|(file, _)| file.hash.clone()).or(record.init);
        record.openings = openings.map(Openings::hash).or(record.openings);
        record.keep_games |= self.keep_games;
        match &self.from {
            Some(folder) if folder.is_dir() => record.from = absolute(folder)?.to_str().map(Into::into),
            // By now the last job is one of the run's own.
            Some(job) if job.as_os_str().eq_ignore_ascii_case("last") && record.from.is_some() => {}
            Some(job) => record.from = Some(job.to_string_lossy().into()),
            None => {}
        }
        if let Some(length) = self.length.given() {
            record.length = length;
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
    let bar = ShareBar::start();
    let tell = move |event| match event {
        Event::Rated { rating, blunders, seconds } => bar.note(format_args!(
            "{seconds:4.0} s  generation {}, after {} games, {}: Elo {:+.0}; {:.1}% blunders in endings",
            rating.generation,
            HumanCount(rating.games),
            rating.result(),
            rating.elo,
            100.0 * blunders.share()
        )),
        Event::Saved { generation, games, progress } => {
            bar.show(progress, format!("generation {generation}, {} games", HumanCount(games)));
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
