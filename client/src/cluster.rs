//! Gives a program a coordinator to talk to: a remote one, or one of its own.

use std::path::PathBuf;

use plymill_job_api::{JobId, JobSelector, Kinds};
use plymill_transport::ServerUrl;

use crate::{Access, Client, Embedded, Error, InputError, Notice};

/// Where jobs are kept.
#[derive(Clone, Debug, PartialEq)]
pub enum Location {
    Server(ServerUrl),
    /// In this folder, by a coordinator inside this process.
    Store(PathBuf),
    /// The same, in a store that is gone afterwards.
    Temporary,
}

impl Location {
    pub fn server(&self) -> Option<&ServerUrl> {
        if let Self::Server(server) = self { Some(server) } else { None }
    }
}

/// What a program brings to any cluster.
pub struct Setup {
    pub kinds: Kinds,
    /// For a server.
    pub access: Access,
    pub on_notice: fn(Notice),
}

pub struct Cluster {
    pub client: Client,
    embedded: Option<Embedded>,
}

impl Cluster {
    /// A store that is missing is made.
    pub fn open(location: &Location, setup: &Setup) -> Result<Self, Error> {
        let data = match location {
            Location::Server(server) => {
                let client = Client::new(setup.access.connect(server)?, Some(server.clone()), setup);
                return Ok(Self { client, embedded: None });
            }
            Location::Store(data) => Some(data.as_path()),
            Location::Temporary => None,
        };
        let embedded = Embedded::start(data, setup.kinds.clone())?;
        Ok(Self { client: Client::new(embedded.connection(), None, setup), embedded: Some(embedded) })
    }

    /// For jobs that exist already.
    pub fn open_existing(location: &Location, setup: &Setup) -> Result<Self, Error> {
        match location {
            Location::Store(data) if !plymill_coordinator::holds_store(data) => {
                Err(InputError::NoStore(data.clone()).into())
            }
            _ => Self::open(location, setup),
        }
    }

    /// Runs an embedded cluster's worker, if it is to have one. It returns only if that or the store fails.
    pub async fn work(&self, worker: Option<plymill_worker::Options>) -> Error {
        let Some(embedded) = &self.embedded else { return std::future::pending().await };
        embedded.work(worker).await.map_or_else(Error::Worker, |()| Error::CoordinatorStopped)
    }

    /// Fails if an embedded store has.
    pub fn close(self) -> Result<(), Error> {
        drop(self.client);
        Ok(self.embedded.map_or(Ok(()), Embedded::stop)?)
    }
}

/// Reads a job's id, or "last".
pub fn job_selector(text: &str) -> Option<JobSelector> {
    if text.eq_ignore_ascii_case("last") {
        return Some(JobSelector::Last);
    }
    text.parse().ok().map(|id| JobSelector::Id(JobId(id)))
}
