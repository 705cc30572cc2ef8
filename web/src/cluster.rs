//! What the Cluster page shows: the workers and the list of jobs.

use std::sync::Arc;

use axum::routing::get;
use axum::{Json, Router};
use plymill_coordinator::ListedJob;
use plymill_job_api::fields;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::extract::Query;
use crate::{Answer, Site, Visit};

pub(crate) fn routes() -> Router<Arc<Site>> {
    Router::new().route("/api/cluster", get(cluster)).route("/api/jobs", get(list))
}

const JOBS_PER_PAGE: usize = 50;

#[derive(Deserialize)]
struct Page {
    #[serde(default)]
    skip: usize,
}

async fn cluster(visit: Visit) -> Answer {
    Ok(Json(fields::of_cluster(visit.jobs().cluster().await?.into())))
}

async fn list(visit: Visit, Query(Page { skip }): Query<Page>) -> Answer {
    let (page, count) = visit.jobs().page(skip, JOBS_PER_PAGE).await?;
    let outline = |listed: &ListedJob| fields::outline(visit.jobs().kinds(), &listed.job, listed.is_served);
    Ok(Json(json!({ "count": count, "jobs": page.iter().map(outline).collect::<Value>() })))
}
