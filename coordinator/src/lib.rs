//! The coordinator: it plans jobs, leases their units to workers, and stores what comes back.

mod engine;
mod ids;
mod planner;
mod report;
mod scheduler;
mod selfplay;
mod service;
mod solve;
mod store;

use std::path::PathBuf;
use std::thread::JoinHandle;
use std::time::Duration;

use plymill_proto::v1::jobs_server::JobsServer;
use plymill_proto::v1::work_server::WorkServer;
use tonic::service::Routes;

use crate::engine::EngineHandle;
use crate::service::{JobsService, WorkService};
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

/// A running coordinator. Whoever starts it serves its [`routes`](Self::routes).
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

    pub fn routes(&self) -> Routes {
        let jobs = JobsService::new(self.engine.clone(), self.store.clone());
        Routes::new(JobsServer::new(jobs))
            .add_service(WorkServer::new(WorkService::new(self.engine.clone(), self.store.clone())))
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
