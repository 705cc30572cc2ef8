//! What the web port serves: the pages, the routes that they call, and health and metrics.

mod assets;
mod attempt;
mod chess;
mod cluster;
mod download;
mod extract;
mod filter;
mod finds;
mod fleeting;
mod games;
mod jobs;
mod metrics;
mod paging;
mod play;
mod problems;
mod proof;
mod refusal;
mod rows;
mod upload;
mod waits;

use std::sync::Arc;

use axum::extract::{FromRequestParts, State};
use axum::routing::{get, post};
use axum::{Json, Router};
use http::request::Parts;
use plymill_coordinator::{Identity, JobService, Role, off_runtime};
use plymill_job_api::{Job, JobId, JobSelector, NewJob, Spec};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::sync::watch;

use self::extract::Query;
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
        .route("/api/me", get(me))
        .route("/api/waits", get(waits::list))
        .route("/api/jobs", post(upload::puzzles::solve))
        .route("/api/mine", post(upload::games::mine))
        .route("/api/problems", post(upload::problems::solve))
        .route("/api/jobs/{job}", get(jobs::show))
        .route("/api/jobs/{job}/pause", post(jobs::pause))
        .route("/api/jobs/{job}/resume", post(jobs::resume))
        .route("/api/jobs/{job}/cancel", post(jobs::cancel))
        .route("/api/jobs/{job}/rows", get(rows::page))
        .route("/api/jobs/{job}/rows/{index}", get(proof::walk))
        .route("/api/jobs/{job}/games", get(games::page))
        .route("/api/jobs/{job}/games/{number}", get(games::replay))
        .route("/api/jobs/{job}/finds", get(finds::page))
        .route("/api/jobs/{job}/finds/{place}", get(finds::one))
        .route("/api/jobs/{job}/problems", get(problems::page))
        .route("/api/jobs/{job}/problems/{index}", get(problems::one))
        .route("/api/jobs/{job}/download/rows", get(rows::download))
        .route("/api/jobs/{job}/download/tree", get(proof::download))
        .route("/api/jobs/{job}/download/games", get(games::download))
        .route("/api/jobs/{job}/download/finds", get(finds::download))
        .route("/api/jobs/{job}/download/problems", get(problems::download))
        .route("/api/themes", get(finds::themes))
        .route("/api/position", get(chess::position))
        .route("/api/setup", get(chess::set_up))
        .route("/api/attempt", post(attempt::judge))
        .route("/api/play", get(play::position).post(play::reply))
        .with_state(Arc::new(site))
}

/// It goes through the engine, so a probe notices if that is stuck.
async fn health(State(site): State<Arc<Site>>) -> Answer<&'static str> {
    site.jobs.ping().await?;
    Ok("ok\n")
}

async fn me(Visit { caller, .. }: Visit) -> Json<Value> {
    Json(json!({ "name": caller.name, "role": caller.role.map(Role::name) }))
}

impl FromRequestParts<Arc<Site>> for Visit {
    type Rejection = Refusal;

    async fn from_request_parts(request: &mut Parts, site: &Arc<Site>) -> Answer<Self> {
        let caller = request.extensions.get::<Identity>().cloned();
        let mut caller = caller.ok_or_else(|| Refusal::internal("the call has no caller"))?;
        if caller.name.is_empty() {
            caller.name = NAMELESS_OWNER.into();
        }
        let Query(Meant { stamp }) = Query::from_request_parts(request, site).await?;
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

    /// `otherwise` tells why a job of another kind will not do, reading on from "job 7".
    async fn job_of_kind<S>(
        &self,
        id: u64,
        settings: fn(&Spec) -> Option<&S>,
        otherwise: &str,
    ) -> Answer<Job> {
        let job = Some(self.job(id).await?).filter(|job| settings(&job.spec).is_some());
        job.ok_or_else(|| Refusal::invalid(format!("job {id} {otherwise}")))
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
