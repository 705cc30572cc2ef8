//! The cluster's figures, for Prometheus.

use std::sync::Arc;
use std::sync::atomic::AtomicU64;

use axum::response::IntoResponse;
use http::header;
use plymill_job_api::run::state_name;
use plymill_proto::v1;
use prometheus_client::encoding::text;
use prometheus_client::metrics::counter::ConstCounter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::{ConstGauge, Gauge};
use prometheus_client::registry::Registry;

use crate::{Answer, Refusal, Visit};

const OPEN_METRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

pub(crate) async fn page(visit: Visit) -> Answer<impl IntoResponse> {
    let mut registry = registry(&visit.jobs().cluster().await?);
    add_runs(&mut registry, &visit.jobs().runs().all().await);
    let mut page = String::new();
    text::encode(&mut page, &registry).map_err(Refusal::internal)?;
    Ok(([(header::CONTENT_TYPE, OPEN_METRICS)], page))
}

fn registry(cluster: &v1::Cluster) -> Registry {
    let mut registry = Registry::with_prefix("plymill");
    let threads = cluster.workers.iter().map(|worker| u64::from(worker.threads)).sum();
    for (name, help, value) in [
        ("queued_units", "Units in the scheduler's window that wait for a worker", cluster.queued_units),
        ("leased_units", "Units that workers hold", cluster.leased_units),
        (
            "unfinished_items",
            "Puzzles and games that running jobs have yet to finish",
            cluster.unfinished_items,
        ),
        ("running_jobs", "Jobs that are neither paused nor ended", cluster.running_jobs),
        ("running_runs", "Training runs that are running", cluster.runs.len() as u64),
        ("workers", "Registered workers", cluster.workers.len() as u64),
        ("worker_threads", "Threads of all registered workers", threads),
        ("shut_out_workers", "Workers that are refused until a restart", cluster.shut_out.len() as u64),
    ] {
        registry.register(name, help, ConstGauge::new(value as i64));
    }
    let v1::ClusterCounts { units_done, leases_lost, bad_results, workers_lost } =
        cluster.counts.unwrap_or_default();
    for (name, help, value) in [
        ("units_done", "Units answered", units_done),
        ("leases_lost", "Leases that a silent or hung worker lost, or whose delivery was lost", leases_lost),
        ("bad_results", "Results that could not be true, or that lost a recheck", bad_results),
        ("workers_lost", "Workers that fell silent", workers_lost),
    ] {
        registry.register(name, help, ConstCounter::new(value));
    }
    registry
}

/// Owners are left out, since a worker's token may read this page.
fn add_runs(registry: &mut Registry, runs: &[Arc<v1::Run>]) {
    type Gauges = Family<Vec<(&'static str, String)>, Gauge<f64, AtomicU64>>;

    let [states, progress, figures] = std::array::from_fn(|_| Gauges::default());
    for run in runs {
        let set = |gauges: &Gauges, own_label: Option<(&'static str, &str)>, value| {
            let labels = [("run", run.id.as_str()), ("title", &run.title)].into_iter().chain(own_label);
            gauges.get_or_create(&labels.map(|(name, text)| (name, escaped(text))).collect()).set(value);
        };
        set(&states, Some(("state", state_name(run.state()))), 1.0);
        set(&progress, None, run.progress);
        for figure in &run.figures {
            set(&figures, Some(("figure", &figure.name)), figure.value);
        }
    }
    registry.register("run_state", "1 for the state that a training run is in", states);
    registry.register("run_progress", "How far a training run has come, from 0 to 1", progress);
    registry.register("run_figure", "A training run's latest figures, such as games and elo", figures);
}

/// The library writes a label's value as it is.
fn escaped(text: &str) -> String {
    text.replace('\\', r"\\").replace('"', r#"\""#).replace(char::is_control, "\u{fffd}")
}
