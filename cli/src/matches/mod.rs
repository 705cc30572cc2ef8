//! The client's side of a match: its job and its score.

pub(crate) mod job;
pub(crate) mod score;

use plymill_proto::v1::{self, job_spec::Kind};

use crate::cluster::Client;
use crate::exit::{Exit, note};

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
