//! `plymill status`

use clap::Args;
use plymill_proto::fields;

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
        self.listing.print(&fields::of_cluster(cluster.close(status)?))
    }
}
