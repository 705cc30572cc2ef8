//! The coordinator: it has jobs planned, leases their units to workers, and stores what comes back.
//! All that it knows of a kind of job is [`plymill_job_api::Kind`].

mod access;
mod credentials;
mod engine;
mod jobs;
mod listener;
mod refusal;
mod runs;
mod service;
mod serving;
mod store;

use std::convert::Infallible;
use std::path::PathBuf;
use std::thread::JoinHandle;
use std::time::Duration;

use plymill_job_api::Kinds;
use tonic::service::Routes;

use crate::access::Gate;
pub use crate::access::Identity;
pub use crate::credentials::{
    Credentials, CredentialsError, CredentialsFolder, Holder, Role, Signer, Validity,
};
pub use crate::engine::{EngineError, JobLimits};
pub use crate::jobs::{JobService, ListedJob};
pub use crate::refusal::refusal_page;
pub use crate::runs::RunService;
pub use crate::service::{off_runtime, status_of_reading};
pub use crate::serving::{Serving, WebPort};
use crate::store::Store;
pub use crate::store::{
    BackupError, Findings, StoreError, back_up_store, check_store, holds_store, restore_store,
};

pub struct Options {
    pub kinds: Kinds,
    /// The store's folder. It is made if it is missing.
    pub data: PathBuf,
    /// The store will be thrown away, so nothing need reach the disk.
    pub temporary: bool,
    /// Run the unfinished jobs in the store without being asked to resume them.
    pub resume_jobs: bool,
    /// How long a lease, or a worker, lasts without a heartbeat.
    pub lease: Duration,
    pub limits: JobLimits,
}

/// A running coordinator. Whoever starts it has it [`serve`](Self::serve), or serves its [`routes`](Self::routes).
pub struct Coordinator {
    jobs: JobService,
    temporary: bool,
    thread: JoinHandle<Result<(), StoreError>>,
}

impl Coordinator {
    pub fn start(options: &Options) -> Result<Self, StoreError> {
        let store = Store::open(&options.data, options.temporary)?;
        let (engine, thread) = engine::start(store.clone(), options)
            .map_err(|error| error.in_folder(&options.data, options.temporary))?;
        Ok(Self {
            jobs: JobService {
                engine,
                store,
                runs: RunService::open(&options.data, options.lease),
                kinds: options.kinds.clone(),
                folder: options.data.as_path().into(),
            },
            temporary: options.temporary,
            thread,
        })
    }

    pub fn jobs(&self) -> &JobService {
        &self.jobs
    }

    /// The services without tokens, for callers in this process.
    pub fn routes(&self) -> Routes {
        Gate::open().guard_calls(service::routes(&self.jobs), &self.jobs.kinds).into()
    }

    /// Answers on the network until it is dropped.
    pub async fn serve(&self, serving: Serving) -> Infallible {
        serving.serve(&self.jobs).await
    }

    /// Waits until the store has failed. [`stop`](Self::stop) then gives the cause.
    pub async fn failed(&self) {
        self.jobs.engine.stopped().await;
    }

    /// Commits what is pending, and stops.
    pub fn stop(self) -> Result<(), StoreError> {
        self.jobs.engine.stop();
        let outcome = self.thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        outcome.map_err(|error| error.in_folder(&self.jobs.folder, self.temporary))
    }
}
