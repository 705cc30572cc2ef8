//! Jobs and the cluster as JSON. The command's listings and the web routes show these same fields.

mod spec;
mod summary;

use std::time::{Duration, SystemTime};

use serde_json::{Value, json};

pub use self::spec::{of_settings, of_spec};
pub use self::summary::of_summary;
use crate::v1::{self, JobState, job_spec::Kind};

/// Unless it is `served`, nothing works on a running job.
pub fn outline(job: &v1::Job, served: bool) -> Value {
    let kind = job.kind().map(Kind::name);
    let state = if job.state() == JobState::Running && !served { "interrupted" } else { job.state().name() };
    json!({
        "id": job.id, "kind": kind, "state": state, "done": job.done, "total": job.total,
        "created": timestamp(job.created_unix_ms), "owner": job.owner, "title": job.title,
    })
}

pub fn details(job: &v1::Job, served: bool) -> Value {
    let mut fields = outline(job, served);
    fields["ended"] = job.ended_unix_ms.map(timestamp).into();
    fields["sealed"] = job.sealed.into();
    fields["failure"] = job.failure.clone().into();
    let v1::Rechecks { agreed, contradicted, unchecked } = job.rechecks.unwrap_or_default();
    fields["priority"] = job.priority.into();
    fields["recheck"] = job.recheck.into();
    fields["rechecks"] = json!({ "agreed": agreed, "contradicted": contradicted, "unchecked": unchecked });
    fields["settings"] = of_spec(job);
    fields["summary"] = of_summary(job);
    fields
}

fn timestamp(unix_ms: u64) -> String {
    humantime::format_rfc3339_seconds(SystemTime::UNIX_EPOCH + Duration::from_millis(unix_ms)).to_string()
}

pub fn of_cluster(mut cluster: v1::Cluster) -> Value {
    cluster.workers.sort_by(|one, other| one.name.cmp(&other.name));
    let worker = |worker: &v1::WorkerStatus| {
        json!({
            "name": worker.name, "version": worker.version, "threads": worker.threads,
            "leases": worker.leases, "units_done": worker.units_done,
            "units_per_second": (worker.units_per_second * 10.0).round() / 10.0,
            "nodes_per_second": worker.nodes_per_second as u64,
        })
    };
    let shut_out = |worker: &v1::ShutOutWorker| json!({ "name": worker.name, "cause": worker.cause });
    let counts = cluster.counts.unwrap_or_default();
    json!({
        "version": cluster.version,
        "running_jobs": cluster.running_jobs,
        "queued_units": cluster.queued_units,
        "leased_units": cluster.leased_units,
        "unfinished_items": cluster.unfinished_items,
        "units_done": counts.units_done,
        "leases_lost": counts.leases_lost,
        "workers_lost": counts.workers_lost,
        "bad_results": counts.bad_results,
        "threads": cluster.workers.iter().map(|worker| u64::from(worker.threads)).sum::<u64>(),
        "workers": cluster.workers.iter().map(worker).collect::<Value>(),
        "shut_out": cluster.shut_out.iter().map(shut_out).collect::<Value>(),
    })
}
