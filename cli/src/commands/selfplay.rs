//! `plymill selfplay`

use std::path::{Path, PathBuf};
use std::time::Instant;

use clap::Args;
use plymill_client::selfplay::{Record, SelfPlayRun};
use plymill_client::{BUILT_IN, Client, NetworkFile, Openings, RunFolder, RunRecord};
use plymill_job_api::{Job, JobId, words};
use plymill_job_games::{MOST_GAMES, NO_NETWORK, selfplay};
use tokio::time::timeout;

use crate::exit::{Exit, note, print};
use crate::flags::{JobFlags, OpeningFlags, SettingsFlags};
use crate::follow;
use crate::help;
use crate::session::Session;
use crate::submit::FAREWELL;

/// Have a network play many games against itself, as training data
#[derive(Args)]
#[command(mut_args = help::hide(help::NOT_FOR_SELF_PLAY))]
#[command(after_help = "\
The same command continues a run, and a larger --games extends it.
A flag that is left out then keeps the value that the run has.

Examples:
  plymill selfplay --games 1000 --out run
  plymill selfplay --games 100000 --out big --net my.safetensors --preset recipe --server localhost")]
pub(crate) struct SelfPlay {
    /// How many games the run is to have in all
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..=MOST_GAMES))]
    games: Option<u64>,
    /// The folder that keeps the run's settings and games
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// The network that plays: a file, builtin, or none to play without one [default: builtin]
    #[arg(long, value_name = "NET")]
    net: Option<PathBuf>,
    #[command(flatten)]
    openings: OpeningFlags,
    #[command(flatten)]
    settings: SettingsFlags,
    #[command(flatten)]
    job: JobFlags,
}

/// What becomes of a run on a server when its command is stopped.
#[derive(Clone, Copy)]
pub(super) enum OnStop {
    GoOn,
    Pause,
}

impl SelfPlay {
    pub(super) async fn run(self, on_stop: OnStop) -> Result<(), Exit> {
        let (mut run, games) = self.prepare()?;
        let location = run.record.location(&self.out)?;
        let setup = self.job.cluster.setup();
        let has_jobs = run.record.jobs.iter().any(|part| part.id.is_some());
        let mut session = if has_jobs {
            Session::open_existing(&location, &setup)
        } else {
            Session::open(&location, &setup)
        }?;
        let outcome = session
            .run(Some(&self.job.resources), async |client| self.play(client, &mut run, games).await)
            .await;
        if let Err(Exit::Interrupted) = outcome {
            match (location.server(), run.record.jobs.last().and_then(|part| part.id), on_stop) {
                (Some(_), Some(_), OnStop::Pause) => {
                    for job in run.record.jobs.iter().rev().filter_map(|part| part.id) {
                        // One that has ended refuses.
                        timeout(FAREWELL, session.client().pause(JobId(job))).await.ok();
                    }
                }
                (Some(server), Some(job), OnStop::GoOn) => note(format_args!(
                    "The run goes on.\n  watch it:  the same command\n  cancel it: plymill job cancel {job} --server {server}"
                )),
                _ => note("Interrupted. The same command continues the run."),
            }
        }
        session.close(outcome)
    }

    /// Checks every input before it touches the folder. Also gives the number of games that the run is to have.
    fn prepare(&self) -> Result<(SelfPlayRun, u64), Exit> {
        let kept = Record::read(&self.out)?;
        let name = match &kept {
            Some(kept) => self.net.as_deref().filter(|name| !NetworkFile::was_named(name, &kept.network)),
            None => Some(self.net.as_deref().unwrap_or(Path::new(BUILT_IN))),
        };
        let network = name.map(NetworkFile::of_player).transpose()?;
        let openings = self.openings.given()?.or_else(|| kept.is_none().then(Openings::default));
        let asked = self.asked(kept.clone().unwrap_or_default(), network.as_ref(), openings.as_ref())?;
        let network = network.flatten();
        if let (Some((name, file)), None) = (name.zip(network.as_ref()), asked.location(&self.out)?.server())
        {
            self.job.resources.inference.try_model(name, file)?;
        }
        let games = self.games.unwrap_or(asked.games());
        if games == 0 {
            return Err(Exit::usage("a new run needs --games"));
        }
        if let Some(kept) = &kept {
            asked.check_continues(kept, games, &self.out)?;
        }
        let run = SelfPlayRun { folder: RunFolder::lock(&self.out, kept.as_ref())?, record: asked };
        run.keep(network.as_ref(), openings.as_ref())?;
        Ok((run, games))
    }

    /// `record`, with what the flags say in place of its own. A `network` that is given may be the plain evaluator.
    fn asked(
        &self,
        mut record: Record,
        network: Option<&Option<NetworkFile>>,
        openings: Option<&Openings>,
    ) -> Result<Record, Exit> {
        record.settings = self.settings.apply(record.settings)?;
        if let Some(network) = network {
            record.network = network.as_ref().map_or(NO_NETWORK, |network| &network.hash).into();
        }
        record.openings = openings.map_or(record.openings, Openings::hash);
        record.set_location(&self.job.cluster.location())?;
        Ok(record)
    }

    async fn play(&self, client: &Client, run: &mut SelfPlayRun, games: u64) -> Result<(), Exit> {
        let began = Instant::now();
        // A mistyped --server must fail before it becomes the run's own.
        client.cluster().await?;
        let started = run.start(client, self.job.terms(), games).await?;
        if let Some(job) = started.iter().find(|job| !job.has_ended()) {
            if !client.is_remote() {
                self.job.resources.require(&job.spec)?;
            }
            client.check_for_worker(job).await?;
        }
        if self.job.detach {
            return started.last().map_or(Ok(()), |job| print(job.id));
        }

        let mut ended = Vec::new();
        for before in &started {
            let job = follow::wait(client, before).await?;
            if !before.has_ended() {
                plymill_client::follow::fail_if_unsuccessful(&job)?;
            }
            ended.push(job);
        }
        let seconds = began.elapsed().as_secs_f64();
        let sums = run.sums(client, &ended).await?;
        let described = words::join([selfplay::describe(&sums), words::rechecks(&ended)]);
        note(format_args!("{}: {described}", words::count(games, "game")));
        note(work_done(&started, &ended, seconds));
        match sums.failed {
            0 => Ok(()),
            failed => Err(Exit::Failed(format!(
                "{failed} of the games could not be played; `plymill export` gives the causes"
            ))),
        }
    }
}

/// The pace of this command alone, as the run may have lain idle before it.
fn work_done(started: &[Job], ended: &[Job], seconds: f64) -> String {
    let gain = |count: fn(&Job) -> u64| -> u64 {
        started.iter().zip(ended).map(|(before, after)| count(after).saturating_sub(count(before))).sum()
    };
    match (gain(|job| job.done), gain(|job| selfplay::sums_of(job).simulations)) {
        (0, _) => "The run was complete already.".into(),
        (games, simulations) => {
            format!("Played {games} in {seconds:.2} s: {}", selfplay::pace(games, simulations, seconds))
        }
    }
}
