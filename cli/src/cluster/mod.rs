//! Gives a command a coordinator to talk to: a remote one, or one of its own.

mod access;
mod client;
mod embedded;
mod job_flags;
mod location;
mod resources;
mod url;

use plymill_proto::v1;

pub(crate) use self::access::Access;
pub(crate) use self::client::{Client, Jobs};
pub(crate) use self::embedded::Embedded;
pub(crate) use self::job_flags::JobFlags;
pub(crate) use self::location::{Location, Remote};
pub(crate) use self::resources::Resources;
pub(crate) use self::url::{DEFAULT_PORT, ServerUrl};
use crate::exit::{Exit, note};
use crate::signals::Signals;

pub(crate) struct Cluster {
    pub client: Client,
    embedded: Option<Embedded>,
    signals: Signals,
}

impl Cluster {
    /// For a command that starts a job.
    pub(crate) fn open(location: &Location) -> Result<Self, Exit> {
        let signals = Signals::catch()?;
        let (client, embedded) = match &location.server {
            Some(server) => (Client::new(location.access.connect(server)?, server.to_string()), None),
            None => {
                let embedded = Embedded::start(location.data.as_deref())?;
                (Client::new(embedded.connection(), "this process".into()), Some(embedded))
            }
        };
        Ok(Self { client, embedded, signals })
    }

    /// For a command about jobs that exist already.
    pub(crate) fn open_existing(location: &Location) -> Result<Self, Exit> {
        match (&location.server, &location.data) {
            (None, None) => {
                Err(Exit::usage("name a coordinator with --server or PLYMILL_SERVER, or a store with --data"))
            }
            (None, Some(data)) if !plymill_coordinator::holds_store(data) => {
                Err(Exit::Usage(format!("there is no store in {}", data.display())))
            }
            _ => Self::open(location),
        }
    }

    /// Runs `command` until it ends or is interrupted. With `resources`, an embedded cluster has a worker.
    pub(crate) async fn run<T>(
        &mut self,
        resources: Option<&Resources>,
        command: impl AsyncFnOnce(&Client) -> Result<T, Exit>,
    ) -> Result<T, Exit> {
        if self.embedded.is_none() && resources.is_some_and(Resources::are_set) {
            note("note: --threads and --memory do nothing with --server; give them to its workers");
        }
        let worker =
            resources.filter(|_| self.embedded.is_some()).map(Resources::worker_options).transpose()?;
        let work = async {
            match &self.embedded {
                Some(embedded) => embedded.work(worker).await,
                None => std::future::pending().await,
            }
        };
        tokio::select! {
            outcome = command(&self.client) => outcome,
            _ = self.signals.next() => Err(Exit::Interrupted),
            stopped = work => Err(stopped.map_or_else(Exit::failed, |()| Exit::failed("the coordinator stopped"))),
        }
    }

    /// Passes on a command's outcome, unless the store has failed.
    pub(crate) fn close<T>(self, outcome: Result<T, Exit>) -> Result<T, Exit> {
        self.embedded.map_or(Ok(()), Embedded::stop).and(outcome)
    }
}

pub(crate) fn job_selector(text: &str) -> Result<v1::JobSelector, &'static str> {
    if text.eq_ignore_ascii_case("last") {
        return Ok(v1::JobSelector::last());
    }
    text.parse().map(v1::JobSelector::id).map_err(|_| "expected a job's id, or \"last\"")
}

impl Location {
    /// Tells a user who stopped following a job how to get back to it.
    pub(crate) fn explain_interruption(&self, job: &v1::Job) {
        let read = match job.game_numbers() {
            Some(_) => "export it:     plymill export --output games.pgn",
            None => "read its rows: plymill job results",
        };
        let engines = job.match_spec().into_iter().flat_map(v1::MatchSpec::engines);
        let engines: std::collections::BTreeSet<_> =
            engines.map(|name| format!(" --engine {name}=PROGRAM")).collect();
        let engines = String::from_iter(engines);
        let job = job.id;
        match (&self.server, &self.data) {
            (Some(server), _) => note(format_args!(
                "Job {job} goes on.\n  watch it:      plymill job watch {job} --server {server}\n  \
                 {read} {job} --server {server}\n  \
                 cancel it:     plymill job cancel {job} --server {server}"
            )),
            (None, Some(data)) => {
                note(format_args!("To continue: plymill job resume {job} --data {data:?}{engines}"))
            }
            (None, None) => note("Interrupted. With --data DIR, a job can be resumed."),
        }
    }
}
