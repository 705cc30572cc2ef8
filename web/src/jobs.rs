//! The cluster and its jobs, and pausing, resuming and cancelling one.

use axum::Json;
use axum::extract::{Path, Query};
use plymill_coordinator::ListedJob;
use plymill_job_api::{JobId, JobSelector, JobState, fields};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::{Answer, Refusal, Visit};

const JOBS_PER_PAGE: usize = 50;

#[derive(Deserialize)]
pub(crate) struct Page {
    #[serde(default)]
    skip: usize,
}

pub(crate) async fn cluster(visit: Visit) -> Answer {
    Ok(Json(fields::of_cluster(visit.jobs().cluster().await?.into())))
}

pub(crate) async fn list(visit: Visit, Query(Page { skip }): Query<Page>) -> Answer {
    let (page, count) = visit.jobs().page(skip, JOBS_PER_PAGE).await?;
    let outline = |listed: &ListedJob| fields::outline(visit.jobs().kinds(), &listed.job, listed.is_served);
    Ok(Json(json!({ "count": count, "jobs": page.iter().map(outline).collect::<Value>() })))
}

pub(crate) async fn show(visit: Visit, Path(id): Path<u64>) -> Answer {
    let ListedJob { job, is_served } = visit.jobs().show(&visit.caller, selector(id)).await?;
    Ok(Json(fields::details(visit.jobs().kinds(), &job, is_served)))
}

pub(crate) async fn pause(visit: Visit, Path(id): Path<u64>) -> Answer {
    visit.jobs().pause(&visit.caller, selector(id)).await?;
    show(visit, Path(id)).await
}

pub(crate) async fn cancel(visit: Visit, Path(id): Path<u64>) -> Answer {
    visit.jobs().cancel(&visit.caller, selector(id)).await?;
    show(visit, Path(id)).await
}

pub(crate) async fn resume(visit: Visit, Path(id): Path<u64>) -> Answer {
    let ListedJob { job, is_served } = visit.jobs().show(&visit.caller, selector(id)).await?;
    if job.state == JobState::Running && !is_served {
        if job.origin.is_some() {
            return Err(Refusal::invalid(format!(
                "only part of its input has arrived; close this program, and send the rest with `plymill job resume {id}`"
            )));
        }
        // Its command is gone, so no more of its input will come.
        visit.jobs().seal(&visit.caller, job.id, true).await?;
    }
    visit.jobs().resume(&visit.caller, selector(id)).await?;
    show(visit, Path(id)).await
}

fn selector(id: u64) -> JobSelector {
    JobSelector::Id(JobId(id))
}
