//! What the web port serves: the pages, the routes that they call, and health and metrics.

mod assets;
mod download;
mod filter;
mod games;
mod hosts;
mod jobs;
mod metrics;
mod play;
mod proof;
mod refusal;
mod rows;
mod upload;

use std::sync::Arc;

use axum::routing::{get, post};
use axum::{Json, Router};
use plymill_proto::v1;
use serde_json::Value;

pub(crate) use self::hosts::Hosts;
pub(crate) use self::refusal::Refusal;
use crate::access::Identity;
use crate::engine::EngineHandle;
use crate::ids::JobId;
use crate::service::{JobLimits, JobsService, off_runtime};
use crate::store::Store;

/// The owner of the jobs that pages start, where no token names one.
const NAMELESS_OWNER: &str = "browser";

struct Site {
    engine: EngineHandle,
    store: Store,
    /// Every change goes through it, and so meets the same checks as a gRPC call.
    jobs: JobsService,
    trees: proof::RecentTrees,
    blocks: filter::KnownBlocks,
}

type State = axum::extract::State<Arc<Site>>;
type Answer<T = Json<Value>> = Result<T, Refusal>;

/// Who may see each is decided by the gate's policy.
pub(crate) fn pages(engine: &EngineHandle, store: &Store, limits: JobLimits) -> Router {
    let jobs = JobsService::new(engine.clone(), store.clone(), limits);
    let (trees, blocks) = Default::default();
    let site = Site { engine: engine.clone(), store: store.clone(), jobs, trees, blocks };
    Router::new()
        .route("/", get(assets::index))
        .route("/assets/{name}", get(assets::file))
        .route("/healthz", get(health))
        .route("/metrics", get(metrics::page))
        .route("/api/cluster", get(jobs::cluster))
        .route("/api/jobs", get(jobs::list).post(upload::solve))
        .route("/api/jobs/{job}", get(jobs::show))
        .route("/api/jobs/{job}/pause", post(jobs::pause))
        .route("/api/jobs/{job}/resume", post(jobs::resume))
        .route("/api/jobs/{job}/cancel", post(jobs::cancel))
        .route("/api/jobs/{job}/rows", get(rows::page))
        .route("/api/jobs/{job}/rows/{index}", get(proof::walk))
        .route("/api/jobs/{job}/games", get(games::page))
        .route("/api/jobs/{job}/games/{number}", get(games::replay))
        .route("/api/jobs/{job}/download/rows", get(download::rows))
        .route("/api/jobs/{job}/download/tree", get(download::tree))
        .route("/api/jobs/{job}/download/games", get(download::games))
        .route("/api/play", get(play::position).post(play::reply))
        .with_state(Arc::new(site))
}

/// It goes through the engine, so a probe notices if that is stuck.
async fn health(site: State) -> Answer<&'static str> {
    Ok(site.engine.ask(|_| Ok("ok\n")).await?)
}

impl Site {
    /// As it stands on disk.
    async fn job(&self, id: u64) -> Answer<v1::Job> {
        Ok(self.watch(id).await?.borrow().clone())
    }

    /// Reads the store on a thread of its own, and answers only once what that saw is on disk.
    async fn read<T: Send + 'static>(&self, read: impl FnOnce() -> Answer<T> + Send + 'static) -> Answer<T> {
        let answer = off_runtime(read).await??;
        Ok(self.engine.commit(|_| Ok(answer)).await?)
    }

    async fn watch(&self, id: u64) -> Answer<tokio::sync::watch::Receiver<v1::Job>> {
        Ok(self.engine.ask(move |engine| engine.watch_job(JobId(id))).await?)
    }
}

/// A page's request, as a call to the service.
fn call<T>(caller: &Identity, message: T) -> tonic::Request<T> {
    let (mut caller, mut request) = (caller.clone(), tonic::Request::new(message));
    if caller.name.is_empty() {
        caller.name = NAMELESS_OWNER.into();
    }
    request.extensions_mut().insert(caller);
    request
}

fn new_job(title: &str, kind: v1::job_spec::Kind) -> v1::CreateJobRequest {
    let (key, spec) = (uuid::Uuid::new_v4().to_string(), Some(v1::JobSpec { kind: Some(kind) }));
    v1::CreateJobRequest { key, title: format!("{title:.60}"), spec, ..Default::default() }
}

/// The moves of a query, which are separated by commas.
fn moves_in(list: &str) -> impl Iterator<Item = &str> {
    list.split(',').filter(|text| !text.is_empty())
}
