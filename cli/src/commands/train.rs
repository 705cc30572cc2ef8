//! `plymill train`

use std::path::{Path, PathBuf};

use clap::Args;

use crate::cluster::{Client, Cluster, JobFlags};
use crate::differences;
use crate::exit::{Exit, note};
use crate::game_source::GameSource;
use crate::network_file::NetworkFile;
use crate::run_folder::{self, RunFolder, RunRecord};
use crate::train::{Learner, Length, Record, Session, TrainingFlags};

const DEFAULT_MINUTES: f64 = 5.0;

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

fn minutes(text: &str) -> Result<f64, &'static str> {
    let minutes = text.parse().ok().filter(|minutes: &f64| minutes.is_finite() && *minutes > 0.0);
    minutes.ok_or("expected a number of minutes, such as 5 or 0.5")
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
        let location = record.home.location(&self.out, &self.job.location.access)?;
        let elsewhere = source.as_ref().map(|source| source.own_location(&location)).transpose()?.flatten();
        let elsewhere = elsewhere.filter(|other| other.data.is_none() || other.data != location.data);
        let elsewhere = elsewhere.as_ref().map(Cluster::open_existing).transpose()?;

        let resources = &self.job.resources;
        let (folder, device) = (RunFolder::lock(&self.out, kept.as_ref())?, resources.device.device());
        let mut cluster = Cluster::open(&location)?;
        let train = async |client: &Client| {
            // A mistyped --server or --from must fail before it becomes the run's own.
            if client.cluster().await?.workers.is_empty() && location.server.is_some() {
                note("The run is waiting for a worker: none is connected.");
            }
            let holder = elsewhere.as_ref().map_or(client, |cluster| &cluster.client);
            let stored = match &source {
                Some(source) => Some((holder, source.stretches(holder).await?)),
                None => None,
            };
            if let (Some(GameSource::Job(_)), Some((_, stretches))) = (&source, &stored) {
                record.from = stretches[0].job.as_ref().map(|job| job.id.to_string());
            }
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
            let session = Session::new(client, &self.job, &record, &learner, stored)?;
            learner.folder.save(&record)?;
            session.run(learner).await
        };
        // With a server, --threads is for the learner alone.
        let outcome = cluster.run(location.server.is_none().then_some(resources), train).await;
        if let Err(Exit::Interrupted) = outcome {
            note("Interrupted. The same command continues the run.");
        }
        cluster.close(elsewhere.map_or(Ok(()), |cluster| cluster.close(Ok(()))).and(outcome))
    }

    /// The record that was kept, with what the flags say in place of its own.
    fn asked(&self, kept: Option<&Record>, init: Option<&NetworkFile>) -> Result<Record, Exit> {
        let given = init.map(|init| init.weights.architecture());
        let settings = self.settings.settings(kept.map(|kept| &kept.settings), given)?;
        let mut record = kept.cloned().unwrap_or_else(|| Record::new(settings.clone()));
        record.settings = settings;
        record.home = record.home.or_flags(&self.job.location)?;
        record.init = init.map(|init| init.hash.clone()).or(record.init);
        record.keep_games |= self.keep_games;
        match &self.from {
            Some(folder) if folder.is_dir() => {
                record.from = run_folder::absolute(folder)?.to_str().map(Into::into)
            }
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
        let differences = kept.map(|kept| differences::between(&kept.fields(), &record.fields()));
        differences::refuse(&self.out, &differences.unwrap_or_default())?;
        Ok(record)
    }
}
