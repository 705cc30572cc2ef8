//! What the web port serves: the pages, the routes that they call, and health and metrics.

mod assets;
mod cluster;
mod download;
mod extract;
mod filter;
mod games;
mod jobs;
mod metrics;
mod play;
mod proof;
mod refusal;
mod rows;
mod upload;

use std::sync::Arc;

use axum::extract::{FromRequestParts, Query, State};
use axum::routing::{get, post};
use axum::{Json, Router};
use http::request::Parts;
use plymill_coordinator::{Identity, JobService, off_runtime};
use plymill_job_api::{Job, JobId, JobSelector, NewJob, Spec};
use serde::Deserialize;
use serde_json::Value;
use tokio::sync::watch;

use self::refusal::Refusal;

/// The owner of the jobs that pages start, where no token names one.
const NAMELESS_OWNER: &str = "browser";

struct Site {
    jobs: JobService,
    trees: proof::RecentTrees,
    blocks: filter::KnownBlocks,
}

/// The site, and who is asking.
#[derive(Clone)]
struct Visit {
    site: Arc<Site>,
    caller: Identity,
}

/// A page that stays open says which job it means, since a restored store gives ids out again.
#[derive(Deserialize)]
struct Meant {
    stamp: Option<String>,
}

type Answer<T = Json<Value>> = Result<T, Refusal>;

/// They must be served on a coordinator's web port, which decides who may see each.
pub fn pages(jobs: JobService) -> Router {
    let site = Site { jobs, trees: Default::default(), blocks: Default::default() };
    Router::new()
        .route("/", get(assets::index))
        .route("/assets/{name}", get(assets::file))
        .route("/healthz", get(health))
        .route("/metrics", get(metrics::page))
        .merge(cluster::routes())
        .route("/api/jobs", post(upload::solve))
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
async fn health(State(site): State<Arc<Site>>) -> Answer<&'static str> {
    site.jobs.ping().await?;
    Ok("ok\n")
}

impl FromRequestParts<Arc<Site>> for Visit {
    type Rejection = Refusal;

    async fn from_request_parts(request: &mut Parts, site: &Arc<Site>) -> Answer<Self> {
        let caller = request.extensions.get::<Identity>().cloned();
        let mut caller = caller.ok_or_else(|| Refusal::internal("the call has no caller"))?;
        if caller.name.is_empty() {
            caller.name = NAMELESS_OWNER.into();
        }
        let Query(Meant { stamp }) = Query::try_from_uri(&request.uri).map_err(Refusal::invalid)?;
        caller.meant_job = stamp.map(|stamp| stamp.parse()).transpose().map_err(Refusal::invalid)?;
        Ok(Self { site: site.clone(), caller })
    }
}

impl Visit {
    fn jobs(&self) -> &JobService {
        &self.site.jobs
    }

    /// As it stands on disk.
    async fn job(&self, id: u64) -> Answer<Job> {
        Ok(self.watch(JobId(id)).await?.borrow().clone())
    }

    async fn watch(&self, id: JobId) -> Answer<watch::Receiver<Job>> {
        Ok(self.jobs().watch(&self.caller, JobSelector::Id(id)).await?)
    }

    /// Reads the store on a thread of its own, and answers only once what that saw is on disk.
    async fn read<T: Send + 'static>(&self, read: impl FnOnce() -> Answer<T> + Send + 'static) -> Answer<T> {
        let answer = off_runtime(read).await??;
        self.jobs().synced().await?;
        Ok(answer)
    }
}

fn new_job(title: &str, spec: Spec) -> NewJob {
    NewJob { key: uuid::Uuid::new_v4().to_string(), title: format!("{title:.60}"), spec, ..NewJob::default() }
}

/// The moves of a query, which are separated by commas.
fn moves_in(list: &str) -> impl Iterator<Item = &str> {
    list.split(',').filter(|text| !text.is_empty())
}
