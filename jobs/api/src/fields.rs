//! Jobs, runs and the cluster as JSON. The command's listings and the web routes show these same fields.

use std::time::{Duration, SystemTime};

use plymill_proto::v1;
use serde::Serialize;
use serde_json::{Value, json};

use crate::run::{state_name, thinned};
use crate::{Headway, Job, JobState, Kinds, Rechecks};

/// Unless it is `served`, nothing works on a running job.
pub fn outline(kinds: &Kinds, job: &Job, served: bool) -> Value {
    let kind = kinds.of(&job.spec).map(|kind| kind.name());
    let state = if job.state == JobState::Running && !served { "interrupted" } else { job.state.name() };
    let Headway { done, total, .. } = kinds.headway(job);
    json!({
        "id": job.id.0, "kind": kind, "state": state, "done": done, "total": total,
        "created": timestamp(job.created_unix_ms), "owner": job.owner, "title": job.title,
    })
}

pub fn details(kinds: &Kinds, job: &Job, served: bool) -> Value {
    let mut fields = outline(kinds, job, served);
    fields["ended"] = job.ended_unix_ms.map(timestamp).into();
    fields["stamp"] = job.stamp().to_string().into();
    fields["sealed"] = job.sealed.into();
    fields["failure"] = job.failure.clone().into();
    let Rechecks { agreed, contradicted, unchecked } = job.rechecks;
    fields["priority"] = job.priority.into();
    fields["recheck"] = job.recheck.into();
    fields["rechecks"] = json!({ "agreed": agreed, "contradicted": contradicted, "unchecked": unchecked });
    let kind = kinds.of(&job.spec);
    fields["settings"] = kind.map(|kind| kind.settings_fields(&job.spec)).into();
    fields["summary"] =
        kind.zip(job.summary.as_ref()).map(|(kind, summary)| kind.summary_fields(summary)).into();
    fields
}

/// By way of text, where an `f32` such as 0.3 does not grow digits.
pub fn of_settings(settings: &impl Serialize) -> Value {
    serde_json::to_string(settings).and_then(|text| serde_json::from_str(&text)).unwrap_or_default()
}

pub fn round(number: f64, decimals: u32) -> f64 {
    let scale = f64::from(10u32.pow(decimals));
    (number * scale).round() / scale
}

fn timestamp(unix_ms: u64) -> String {
    humantime::format_rfc3339_seconds(SystemTime::UNIX_EPOCH + Duration::from_millis(unix_ms)).to_string()
}

/// Without its curves.
pub fn of_run(run: &v1::Run) -> Value {
    let figure = |figure: &v1::Figure| json!({ "name": figure.name, "value": figure.value });
    json!({
        "id": run.id, "title": run.title, "owner": run.owner, "state": state_name(run.state()),
        "failure": run.failure, "created": timestamp(run.created_unix_ms), "progress": run.progress,
        "figures": run.figures.iter().map(figure).collect::<Value>(),
    })
}

pub fn of_curve(curve: &v1::Curve, most_points: usize) -> Value {
    let line = |line: &v1::CurveLine| {
        let points = Vec::from_iter(line.x.iter().zip(&line.y));
        json!({ "name": line.name, "points": of_settings(&Vec::from_iter(thinned(&points, most_points))) })
    };
    json!({ "name": curve.name, "x_label": curve.x_label, "lines": curve.lines.iter().map(line).collect::<Value>() })
}

pub fn of_cluster(mut cluster: v1::Cluster) -> Value {
    cluster.workers.sort_by(|one, other| one.name.cmp(&other.name));
    let worker = |worker: &v1::WorkerStatus| {
        json!({
            "name": worker.name, "version": worker.version, "threads": worker.threads,
            "leases": worker.leases, "units_done": worker.units_done,
            "units_per_second": round(worker.units_per_second, 1),
            "nodes_per_second": worker.nodes_per_second as u64,
        })
    };
    let shut_out = |worker: &v1::ShutOutWorker| json!({ "name": worker.name, "cause": worker.cause });
    let run = |run: &v1::Run| {
        let progress = round(run.progress, 3);
        json!({ "id": run.id, "title": run.title, "owner": run.owner, "progress": progress })
    };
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
        "runs": cluster.runs.iter().map(run).collect::<Value>(),
    })
}
