//! What the Cluster page shows: the workers, the runs and the list of jobs.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use axum::routing::get;
use axum::{Json, Router};
use plymill_coordinator::ListedJob;
use plymill_job_api::{Job, fields};
use plymill_proto::v1::{Curve, Run};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::extract::{Path, Query};
use crate::{Answer, Refusal, Site, Visit};

pub(crate) fn routes() -> Router<Arc<Site>> {
    Router::new()
        .route("/api/cluster", get(cluster))
        .route("/api/jobs", get(list))
        .route("/api/runs", get(list_runs))
        .route("/api/runs/{run}", get(show_run))
}

const JOBS_PER_PAGE: usize = 50;
const LISTED_RUNS: usize = 50;
/// Of each run in the list.
const LISTED_CURVES: usize = 2;
const LISTED_POINTS: usize = 60;
/// In place of a run's id, it asks for the jobs that belong to no run.
const NO_RUN: &str = "none";

#[derive(Deserialize)]
struct Page {
    #[serde(default)]
    skip: usize,
    run: Option<String>,
}

async fn cluster(visit: Visit) -> Answer {
    Ok(Json(fields::of_cluster(visit.jobs().cluster().await?)))
}

async fn list(visit: Visit, Query(Page { skip, run }): Query<Page>) -> Answer {
    let (runs, wants_theirs) = match run.as_deref() {
        None => (Vec::new(), false),
        Some(NO_RUN) => (visit.jobs().runs().all().await, false),
        Some(id) => (vec![find_run(&visit, id).await?], true),
    };
    let is_theirs = belongs_to(&runs);
    let (page, count) =
        visit.jobs().page(skip, JOBS_PER_PAGE, move |job| is_theirs(job) == wants_theirs).await?;
    let outline = |listed: &ListedJob| fields::outline(visit.jobs().kinds(), &listed.job, listed.is_served);
    Ok(Json(json!({ "count": count, "jobs": page.iter().map(outline).collect::<Value>() })))
}

/// Tells whether a job belongs to one of these runs.
fn belongs_to(runs: &[Arc<Run>]) -> impl Fn(&Job) -> bool + use<> {
    let mut titles: BTreeMap<String, BTreeSet<String>> = BTreeMap::new();
    for run in runs {
        titles.entry(run.owner.clone()).or_default().extend(run.job_title.clone());
    }
    move |job| titles.get(&job.owner).is_some_and(|titles| titles.contains(&job.title))
}

async fn list_runs(visit: Visit) -> Answer {
    let outline = |run: &Arc<Run>| with_curves(run, run.curves.iter().take(LISTED_CURVES), LISTED_POINTS);
    let runs = visit.jobs().runs().all().await;
    Ok(Json(json!({ "runs": runs.iter().take(LISTED_RUNS).map(outline).collect::<Value>() })))
}

async fn show_run(visit: Visit, Path(id): Path<String>) -> Answer {
    let run = find_run(&visit, &id).await?;
    Ok(Json(with_curves(&run, run.curves.iter(), usize::MAX)))
}

async fn find_run(visit: &Visit, id: &str) -> Answer<Arc<Run>> {
    let run = visit.jobs().runs().all().await.into_iter().find(|run| run.id == id);
    run.ok_or_else(|| Refusal::missing(format_args!("there is no run {id:.64}")))
}

fn with_curves<'a>(run: &Run, curves: impl Iterator<Item = &'a Curve>, most_points: usize) -> Value {
    let mut fields = fields::of_run(run);
    fields["curves"] = curves.map(|curve| fields::of_curve(curve, most_points)).collect();
    fields
}
