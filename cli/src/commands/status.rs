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
        })
    };
    json!({
        "version": cluster.version,
        "running_jobs": cluster.running_jobs,
        "queued_units": cluster.queued_units,
        "leased_units": cluster.leased_units,
        "threads": cluster.workers.iter().map(|worker| u64::from(worker.threads)).sum::<u64>(),
        "workers": cluster.workers.iter().map(worker).collect::<Value>(),
    })
}
