//! The jobs' files that this worker has fetched, by content hash.

use std::collections::VecDeque;
use std::sync::Arc;

use plymill_job_api::{Files, JobFile, Kind, Kinds, LoadedFile, RunError};
use plymill_proto::v1::{self, work_client::WorkClient};
use plymill_transport::Connection;
use tonic::{Response, Status};

use crate::session::retry;

const KEPT: usize = 8;

pub(crate) struct FileCache {
    kinds: Kinds,
    /// The most recently used first.
    kept: VecDeque<(String, LoadedFile)>,
}

impl FileCache {
    pub(crate) fn new(kinds: Kinds) -> Self {
        Self { kinds, kept: VecDeque::new() }
    }

    /// The files of the lease's job.
    pub(crate) async fn of_lease(
        &mut self,
        client: &WorkClient<Connection>,
        lease: &v1::Lease,
    ) -> Result<Files, RunError> {
        let mut files = Files::new();
        let Some(spec) = &lease.spec else { return Ok(files) };
        let Some(kind) = self.kinds.of(spec) else { return Ok(files) };
        for (index, file) in (0..).zip(kind.files(spec)) {
            let hash = file.hash.clone();
            let place = self.kept.iter().position(|(kept, _)| *kept == hash);
            let loaded = match place.and_then(|place| self.kept.remove(place)) {
                Some((_, loaded)) => loaded,
                None => {
                    fetch(client, v1::FetchNetworkRequest { job: lease.job, index }, file, kind.clone())
                        .await?
                }
            };
            self.kept.push_front((hash.clone(), loaded.clone()));
            self.kept.truncate(KEPT);
            files.insert(hash, loaded);
        }
        Ok(files)
    }
}

async fn fetch(
    client: &WorkClient<Connection>,
    request: v1::FetchNetworkRequest,
    file: JobFile,
    kind: Arc<dyn Kind>,
) -> Result<LoadedFile, RunError> {
    let largest = file.most_bytes;
    let download = async |mut client: WorkClient<Connection>, request| {
        let mut pieces = client.fetch_network(request).await?.into_inner();
        let mut bytes = Vec::new();
        while let Some(piece) = pieces.message().await?.filter(|_| bytes.len() <= largest) {
            bytes.extend(piece.bytes);
        }
        Ok::<_, Status>(Response::new(bytes))
    };
    let bytes =
        retry(client, &request, download).await.map_err(|refusal| RunError::new(refusal.message()))?;
    let noun = kind.nouns().file;
    tracing::info!(hash = file.hash, bytes = bytes.len(), "fetched a {noun}");
    let load = move || {
        if !file.matches(&bytes) {
            return Err(RunError::new(format!("the {noun} that arrived is not the one that the job names")));
        }
        kind.load_file(bytes)
    };
    tokio::task::spawn_blocking(load).await.map_err(RunError::new)?
}
