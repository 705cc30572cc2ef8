//! The cluster and its jobs, and pausing, resuming and cancelling one.

use axum::extract::{Path, Query};
use axum::{Extension, Json};
use plymill_proto::fields;
use plymill_proto::v1::{self, JobSelector, JobState, jobs_server::Jobs};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Answer, State, call};
use crate::access::Identity;
use crate::engine::Engine;
use crate::ids::JobId;

const JOBS_PER_PAGE: usize = 50;

#[derive(Deserialize)]
pub(super) struct Page {
    #[serde(default)]
    skip: usize,
}

pub(super) async fn cluster(site: State) -> Answer {
    Ok(Json(fields::of_cluster(site.engine.ask(|engine| Ok(engine.cluster())).await?)))
}

/// The unfinished jobs first, and then the newest.
pub(super) async fn list(site: State, Query(Page { skip }): Query<Page>) -> Answer {
    let list = move |engine: &mut Engine| {
        let all = engine.jobs().rev();
        let sorted =
            all.clone().filter(|job| !job.has_ended()).chain(all.clone().filter(|job| job.has_ended()));
        let page = sorted.skip(skip).take(JOBS_PER_PAGE).map(|job| fields::outline(job, engine.serves(job)));
        Ok(json!({ "count": all.count(), "jobs": page.collect::<Value>() }))
    };
    Ok(Json(site.engine.ask(list).await?))
}

pub(super) async fn show(site: State, Path(id): Path<u64>) -> Answer {
    let details =
        move |engine: &mut Engine| engine.job(JobId(id)).map(|job| fields::details(job, engine.serves(job)));
    Ok(Json(site.engine.commit(details).await?))
}

pub(super) async fn pause(site: State, Path(id): Path<u64>, caller: Extension<Identity>) -> Answer {
    site.jobs.pause_job(call(&caller, JobSelector::id(id))).await?;
    show(site, Path(id)).await
}

pub(super) async fn cancel(site: State, Path(id): Path<u64>, caller: Extension<Identity>) -> Answer {
    site.jobs.cancel_job(call(&caller, JobSelector::id(id))).await?;
    show(site, Path(id)).await
}

pub(super) async fn resume(site: State, Path(id): Path<u64>, caller: Extension<Identity>) -> Answer {
    let is_interrupted = move |engine: &mut Engine| {
        engine.job(JobId(id)).map(|job| job.state() == JobState::Running && !engine.serves(job))
    };
    // Its command is gone, so no more of its input will come.
    if site.engine.ask(is_interrupted).await? {
        site.jobs.seal_job(call(&caller, v1::SealJobRequest { job: id, incomplete: true })).await?;
    }
    site.jobs.resume_job(call(&caller, JobSelector::id(id))).await?;
    show(site, Path(id)).await
}
