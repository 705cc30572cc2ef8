//! The networks that this worker has fetched, by content hash.

use std::collections::VecDeque;
use std::sync::Arc;

use plymill_net::{LARGEST_FILE, Network, Weights, content_hash};
use plymill_proto::Connection;
use plymill_proto::v1::work_client::WorkClient;
use plymill_proto::v1::{self, job_spec::Kind};
use tonic::{Response, Status};

use crate::LoadNetwork;
use crate::session::retry;

const KEPT: usize = 8;

pub(crate) struct Networks {
    load: LoadNetwork,
    /// The most recently used first.
    kept: VecDeque<(String, Arc<Network>)>,
}

impl Networks {
    pub(crate) fn new(load: LoadNetwork) -> Self {
        Self { load, kept: VecDeque::new() }
    }

    pub(crate) async fn of_lease(
        &mut self,
        client: &WorkClient<Connection>,
        lease: &v1::Lease,
    ) -> Result<Option<Arc<Network>>, String> {
        let hash = match lease.spec.as_ref().and_then(|spec| spec.kind.as_ref()) {
            Some(Kind::SelfPlay(spec)) if !spec.network.is_empty() => spec.network.clone(),
            _ => return Ok(None),
        };
        let network =
            match self.kept.iter().position(|(kept, _)| *kept == hash).and_then(|at| self.kept.remove(at)) {
                Some((_, network)) => network,
                None => Arc::new(fetch(client, lease.job, hash.clone(), self.load).await?),
            };
        self.kept.push_front((hash, network.clone()));
        self.kept.truncate(KEPT);
        Ok(Some(network))
    }
}

async fn fetch(
    client: &WorkClient<Connection>,
    job: u64,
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
    let file = retry(client, &v1::FetchNetworkRequest { job }, download)
        .await
        .map_err(|refusal| refusal.message().to_owned())?;
    tracing::info!(network = hash, bytes = file.len(), "fetched a network");
    let pack = move || {
        if content_hash(&file) != hash {
            return Err("the network that arrived is not the one that the job names".to_owned());
        }
        load(&Weights::from_bytes(&file).map_err(|error| format!("the network: {error}"))?)
    };
    tokio::task::spawn_blocking(pack).await.map_err(|error| error.to_string())?
}
