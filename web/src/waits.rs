//! Why running jobs do not go on.

use std::collections::BTreeSet;

use axum::Json;
use plymill_coordinator::ListedJob;
use plymill_job_api::{Job, JobState, Kinds};
use plymill_job_games::{ONNX, matches};
use serde_json::{Value, json};

use crate::{Answer, Visit};

/// The newest of the unfinished jobs.
const MOST_JOBS: usize = 1000;

pub(crate) async fn list(visit: Visit) -> Answer {
    let (jobs, _) = visit.jobs().page(0, MOST_JOBS, |_| true).await?;
    let cluster = visit.jobs().cluster().await?;
    // Of thousands of workers, most are alike.
    let workers = BTreeSet::from_iter(cluster.workers.into_iter().map(|worker| worker.capabilities));
    let kinds = visit.jobs().kinds();
    let wait = |ListedJob { job, is_served }: &ListedJob| {
        let reason =
            (job.state == JobState::Running && *is_served).then(|| reason(kinds, job, &workers))??;
        let is_fleeting = kinds.of(&job.spec)?.is_fleeting(job);
        Some(json!({ "job": job.id.0, "fleeting": is_fleeting, "reason": reason }))
    };
    Ok(Json(json!({ "waits": Value::from_iter(jobs.iter().filter_map(wait)) })))
}

fn reason(kinds: &Kinds, job: &Job, workers: &BTreeSet<Vec<String>>) -> Option<String> {
    let needed = kinds.capabilities_for(&job.spec);
    if workers.iter().any(|has| needed.iter().all(|need| has.contains(need))) {
        return (!job.sealed && job.done == job.total)
            .then(|| "the rest of its input has not arrived".into());
    }
    let engines = BTreeSet::from_iter(matches::engines(&job.spec));
    let engines = engines.into_iter().map(|name| format!("the engine {name}"));
    let lacking =
        Vec::from_iter(engines.chain(needed.iter().any(|need| need == ONNX).then(|| "ONNX Runtime".into())));
    Some(match (lacking.is_empty(), workers.is_empty()) {
        (false, _) => format!("no connected worker has {}", lacking.join(" and ")),
        (true, true) => "no worker is connected".into(),
        (true, false) => "the connected workers are of a release that is too old for it".into(),
    })
}
