//! The coordinator: it plans jobs, leases their units to workers, and stores what comes back.

mod access;
mod best_move;
mod credentials;
mod engine;
mod games;
mod ids;
mod listener;
mod planner;
mod report;
mod run;
mod scheduler;
mod service;
mod serving;
#[cfg(test)]
mod simulation;
mod solve;
mod store;
mod web;

use std::convert::Infallible;
use std::path::PathBuf;
use std::thread::JoinHandle;
use std::time::Duration;

use tokio::net::TcpListener;
use tonic::service::Routes;

use crate::access::Gate;
pub use crate::credentials::{Credentials, CredentialsError, CredentialsFolder, Holder, Role};
use crate::engine::EngineHandle;
pub use crate::service::JobLimits;
pub use crate::serving::Serving;
use crate::store::Store;
pub use crate::store::{
    BackupError, Findings, StoreError, back_up_store, check_store, holds_store, restore_store,
};

pub struct Options {
    /// The store's folder. It is made if it is missing.
    pub data: PathBuf,
    /// The store will be thrown away, so nothing need reach the disk.
    pub temporary: bool,
    /// Run the unfinished jobs in the store without being asked to resume them.
    pub resume_jobs: bool,
    /// How long a lease, or a worker, lasts without a heartbeat.
    pub lease: Duration,
}

/// A running coordinator. Whoever starts it has it [`serve`](Self::serve), or serves its [`routes`](Self::routes).
pub struct Coordinator {
    engine: EngineHandle,
    store: Store,
    thread: JoinHandle<Result<(), StoreError>>,
}

impl Coordinator {
    pub fn start(options: &Options) -> Result<Self, StoreError> {
        let store = Store::open(&options.data, options.temporary)?;
        let (engine, thread) = engine::start(store.clone(), options)?;
        Ok(Self { engine, store, thread })
    }

    /// The services without tokens or limits, for callers in this process.
    pub fn routes(&self) -> Routes {
        let routes = service::routes(&self.engine, &self.store, JobLimits::NONE);
        Gate::open().guard_calls(routes).into()
    }

    /// Answers on the network until it is dropped.
    pub async fn serve(&self, serving: Serving) -> Infallible {
        serving.run(&self.engine, &self.store).await
    }

    /// Serves only the web pages, without tokens or limits, until it is dropped.
    pub async fn serve_pages(&self, listener: TcpListener) -> Infallible {
        serving::pages_alone(listener, &self.engine, &self.store).await
    }

    /// Waits until the store has failed. [`stop`](Self::stop) then gives the cause.
    pub async fn failed(&self) {
        self.engine.stopped().await;
    }

    /// Commits what is pending, and stops.
    pub fn stop(self) -> Result<(), StoreError> {
        self.engine.stop();
        self.thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }
}
