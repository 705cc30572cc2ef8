//! `plymill status`

use clap::Args;
use plymill_job_api::fields;

use crate::exit::Exit;
use crate::flags::ClusterFlags;
use crate::listing::Listing;
use crate::session::Session;

/// Show a coordinator's workers, its training runs and how much work it has
#[derive(Args)]
#[command(after_help = "Example:\n  plymill status --server localhost")]
pub(crate) struct Status {
    #[command(flatten)]
    cluster: ClusterFlags,
    #[command(flatten)]
    listing: Listing,
}

impl Status {
    pub(super) async fn run(self) -> Result<(), Exit> {
        let mut session = Session::open_existing(&self.cluster.location(), &self.cluster.setup())?;
        let status = session.run(None, async |client| Ok(client.cluster().await?)).await;
        self.listing.print(&fields::of_cluster(session.close(status)?))
    }
}
