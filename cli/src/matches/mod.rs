//! The client's side of a match: its job, its score, and its settings in words.

pub(crate) mod job;
pub(crate) mod score;

use plymill_export::Players;
use plymill_proto::v1::{self, job_spec::Kind, match_side::Limit};
use serde_json::{Value, json};

use crate::cluster::Client;
use crate::exit::{Exit, note};

/// Each side's name with its limit, which tells apart two sides that are otherwise the same.
pub(crate) fn players(spec: &v1::MatchSpec) -> Players {
    Players::Match([&spec.a, &spec.b].map(|side| side.as_ref().map(label).unwrap_or_default()))
}

fn label(side: &v1::MatchSide) -> String {
    let name = &side.name;
    match side.limit {
        Some(Limit::Nodes(nodes)) if side.engine().is_some() => format!("{name} ({nodes} nodes)"),
        Some(Limit::Nodes(simulations)) => format!("{name} ({simulations} simulations)"),
        Some(Limit::Milliseconds(time)) => format!("{name} ({time} ms)"),
        None => name.clone(),
    }
}

pub(crate) fn spec_fields(spec: &v1::MatchSpec) -> Value {
    let side = |side: &v1::MatchSide| {
        let (nodes, milliseconds) = match side.limit {
            Some(Limit::Nodes(nodes)) => (Some(nodes), None),
            Some(Limit::Milliseconds(time)) => (None, Some(time)),
            None => (None, None),
        };
        json!({
            "name": side.name, "network": side.network(), "engine": side.engine(),
            "nodes": nodes, "milliseconds": milliseconds,
        })
    };
    json!({ "a": spec.a.as_ref().map(side), "b": spec.b.as_ref().map(side), "seed": spec.seed })
}

/// For a remote coordinator, where a match that no worker can play would seem to hang.
pub(crate) async fn note_if_unequipped(client: &Client, job: &v1::Job) -> Result<(), Exit> {
    let Some(spec) = job.match_spec().filter(|_| !job.has_ended()) else { return Ok(()) };
    let needed = job.kind().map_or_else(Vec::new, Kind::capabilities);
    let is_equipped =
        |worker: &v1::WorkerStatus| needed.iter().all(|need| worker.capabilities.contains(need));
    let mut flags: Vec<_> = spec.engines().map(|name| format!("--engine {name}=PROGRAM")).collect();
    flags.dedup();
    if flags.is_empty() {
        return client.note_if_unattended(job.id).await;
    }
    if !client.cluster().await?.workers.iter().any(is_equipped) {
        note(format_args!(
            "Job {} is waiting for a worker with {}: none is connected.",
            job.id,
            flags.join(" ")
        ));
    }
    Ok(())
}
