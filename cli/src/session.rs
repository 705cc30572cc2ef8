//! A command's time with a cluster, which a signal may cut short.

use plymill_client::{Client, Cluster, GameSource, Location, Setup};

use crate::exit::{Exit, note};
use crate::flags::{ClusterFlags, Resources};
use crate::signals::Signals;

pub(crate) struct Session {
    cluster: Cluster,
    signals: Signals,
}

impl Session {
    /// For a command that starts a job.
    pub(crate) fn open(location: &Location, setup: &Setup) -> Result<Self, Exit> {
        Ok(Self { signals: Signals::catch()?, cluster: Cluster::open(location, setup)? })
    }

    /// For a command about jobs that exist already.
    pub(crate) fn open_existing(location: &Location, setup: &Setup) -> Result<Self, Exit> {
        if *location == Location::Temporary {
            return Err(Exit::usage(
                "name a coordinator with --server or PLYMILL_SERVER, or a store with --data",
            ));
        }
        Ok(Self { signals: Signals::catch()?, cluster: Cluster::open_existing(location, setup)? })
    }

    /// For a command that reads stored games. A run knows where its own are, whatever the flags say.
    pub(crate) fn open_for_games(source: &GameSource, cluster: &ClusterFlags) -> Result<Self, Exit> {
        let location = source.own_location()?.unwrap_or_else(|| cluster.location());
        Self::open_existing(&location, &cluster.setup())
    }

    pub(crate) fn client(&self) -> &Client {
        &self.cluster.client
    }

    /// Runs `command` until it ends or is interrupted. With `resources`, an embedded cluster has a worker.
    pub(crate) async fn run<T>(
        &mut self,
        resources: Option<&Resources>,
        command: impl AsyncFnOnce(&Client) -> Result<T, Exit>,
    ) -> Result<T, Exit> {
        let client = &self.cluster.client;
        if client.is_remote() && resources.is_some_and(Resources::are_set) {
            note("note: --threads and --memory do nothing with --server; give them to its workers");
        }
        let worker = resources.filter(|_| !client.is_remote()).map(Resources::worker_options).transpose()?;
        tokio::select! {
            outcome = command(client) => outcome,
            _ = self.signals.next() => Err(Exit::Interrupted),
            failure = self.cluster.work(worker) => Err(failure.into()),
        }
    }

    /// Passes on a command's outcome, unless the store has failed.
    pub(crate) fn close<T>(self, outcome: Result<T, Exit>) -> Result<T, Exit> {
        self.cluster.close()?;
        outcome
    }
}
