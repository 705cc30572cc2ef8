//! The networks that this worker has fetched, by content hash.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use plymill_net::{LARGEST_FILE, Network, Weights, content_hash};
use plymill_proto::Connection;
use plymill_proto::v1::work_client::WorkClient;
use plymill_proto::v1::{self, job_spec::Kind};
use tonic::{Response, Status};

use crate::LoadNetwork;
use crate::session::retry;

const KEPT: usize = 8;

pub(crate) type ByHash = BTreeMap<String, Arc<Network>>;

pub(crate) struct Networks {
    load: LoadNetwork,
    /// The most recently used first.
    kept: VecDeque<(String, Arc<Network>)>,
}

impl Networks {
    pub(crate) fn new(load: LoadNetwork) -> Self {
        Self { load, kept: VecDeque::new() }
    }

    /// The networks of the lease's job.
    pub(crate) async fn of_lease(
        &mut self,
        client: &WorkClient<Connection>,
        lease: &v1::Lease,
    ) -> Result<ByHash, String> {
        let kind = lease.spec.as_ref().and_then(|spec| spec.kind.as_ref());
        let mut networks = ByHash::new();
        for (index, hash) in (0..).zip(kind.map_or_else(Vec::new, Kind::networks)) {
            let request = v1::FetchNetworkRequest { job: lease.job, index };
            let network =
                match self.kept.iter().position(|(kept, _)| kept == hash).and_then(|at| self.kept.remove(at))
                {
                    Some((_, network)) => network,
                    None => Arc::new(fetch(client, request, hash.into(), self.load).await?),
                };
            self.kept.push_front((hash.into(), network.clone()));
            self.kept.truncate(KEPT);
            networks.insert(hash.into(), network);
        }
        Ok(networks)
    }
}

async fn fetch(
    client: &WorkClient<Connection>,
    request: v1::FetchNetworkRequest,
    hash: String,
    load: LoadNetwork,
) -> Result<Network, String> {
    let download = async |mut client: WorkClient<Connection>, request| {
        let (mut pieces, mut file) = (client.fetch_network(request).await?.into_inner(), Vec::new());
        while let Some(piece) = pieces.message().await?.filter(|_| file.len() <= LARGEST_FILE) {
            file.extend(piece.bytes);
        }
        Ok::<_, Status>(Response::new(file))
    };
    let file = retry(client, &request, download).await.map_err(|refusal| refusal.message().to_owned())?;
    tracing::info!(network = hash, bytes = file.len(), "fetched a network");
    let pack = move || {
        if content_hash(&file) != hash {
            return Err("the network that arrived is not the one that the job names".to_owned());
        }
        load(&Weights::from_bytes(&file).map_err(|error| format!("the network: {error}"))?)
    };
    tokio::task::spawn_blocking(pack).await.map_err(|error| error.to_string())?
}
