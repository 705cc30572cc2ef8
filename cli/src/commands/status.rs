//! `plymill status`

use clap::Args;
use plymill_proto::v1;
use serde_json::{Value, json};

use crate::cluster::{Cluster, Location};
use crate::exit::Exit;
use crate::listing::Listing;

/// Show a coordinator's workers and how much work it has
#[derive(Args)]
#[command(after_help = "Example:\n  plymill status --server localhost")]
pub(crate) struct Status {
    #[command(flatten)]
    location: Location,
    #[command(flatten)]
    listing: Listing,
}

impl Status {
    pub(super) async fn run(self) -> Result<(), Exit> {
        let mut cluster = Cluster::open_existing(&self.location)?;
        let status = cluster.run(None, async |client| client.cluster().await).await;
        self.listing.print(&fields(cluster.close(status)?))
    }
}

fn fields(mut cluster: v1::Cluster) -> Value {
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
