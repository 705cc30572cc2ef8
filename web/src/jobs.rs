//! One job, and pausing, resuming and cancelling it.

use axum::Json;
use plymill_coordinator::ListedJob;
use plymill_job_api::{JobId, JobSelector, JobState, fields};

use crate::extract::Path;
use crate::{Answer, Refusal, Visit};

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
