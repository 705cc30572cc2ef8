//! The cluster's figures, for Prometheus.

use axum::response::IntoResponse;
use http::header;
use plymill_proto::v1;
use prometheus_client::encoding::text;
use prometheus_client::metrics::counter::ConstCounter;
use prometheus_client::metrics::gauge::ConstGauge;
use prometheus_client::registry::Registry;

use crate::{Answer, Refusal, Visit};

const OPEN_METRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

pub(crate) async fn page(visit: Visit) -> Answer<impl IntoResponse> {
    let cluster = visit.jobs().cluster().await?.into();
    let mut page = String::new();
    text::encode(&mut page, &registry(&cluster)).map_err(Refusal::internal)?;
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
