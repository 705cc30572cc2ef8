//! A coordinator and a worker inside this process, joined by an in-memory transport.

use std::path::Path;
use std::time::{Duration, Instant};
use std::{fs, io, thread};

use hyper_util::rt::TokioIo;
use plymill_coordinator::{Coordinator, JobLimits, StoreError};
use plymill_job_api::Kinds;
use plymill_transport::Connection;
use plymill_worker::{Directive, WorkerError};
use tempfile::TempDir;
use tokio::sync::{mpsc, watch};
use tokio::task::AbortHandle;
use tokio_stream::wrappers::UnboundedReceiverStream;
use tonic::transport::{Channel, Endpoint, Server};

use crate::Error;

const PIPE_BYTES: usize = 256 << 10;
/// Its only worker cannot die alone, so a lease need only outlast a machine under heavy load.
const LEASE: Duration = Duration::from_secs(120);
const CLOSING: Duration = Duration::from_millis(500);

pub struct Embedded {
    pub coordinator: Coordinator,
    channel: Channel,
    server: AbortHandle,
    /// Removed when dropped.
    scratch: Option<TempDir>,
}

impl Embedded {
    /// Without `data`, the store is temporary.
    pub fn start(data: Option<&Path>, kinds: Kinds) -> Result<Self, Error> {
        let (data, scratch) = match data {
            Some(data) => (data.to_owned(), None),
            None => {
                let scratch = TempDir::with_prefix("plymill-").map_err(Error::TemporaryStore)?;
                (scratch.path().to_owned(), Some(scratch))
            }
        };
        let options = plymill_coordinator::Options {
            kinds,
            data,
            temporary: scratch.is_some(),
            resume_jobs: false,
            lease: LEASE,
            limits: JobLimits::NONE,
        };
        let coordinator = Coordinator::start(&options)?;

        let (dial, incoming) = mpsc::unbounded_channel();
        let router = Server::builder().add_routes(coordinator.routes());
        let server =
            tokio::spawn(router.serve_with_incoming(UnboundedReceiverStream::new(incoming))).abort_handle();
        let connector = tower::service_fn(move |_| {
            let (near, far) = tokio::io::duplex(PIPE_BYTES);
            let sent = dial.send(Ok::<_, io::Error>(far));
            std::future::ready(
                sent.map(|()| TokioIo::new(near)).map_err(|_| io::Error::other("it has stopped")),
            )
        });
        let channel = Endpoint::from_static("http://embedded").connect_with_connector_lazy(connector);
        Ok(Self { coordinator, channel, server, scratch })
    }

    pub(crate) fn connection(&self) -> Connection {
        Connection::new(self.channel.clone(), None)
    }

    /// Runs the worker, if there is to be one. Returns only if it or the store fails.
    pub async fn work(&self, worker: Option<plymill_worker::Options>) -> Result<(), WorkerError> {
        let (_operator, directives) = watch::channel(Directive::Work);
        let work = async {
            match worker {
                Some(options) => plymill_worker::run(self.connection(), &options, directives).await,
                None => std::future::pending().await,
            }
        };
        tokio::select! {
            biased;
            () = self.coordinator.failed() => Ok(()),
            outcome = work => outcome,
        }
    }

    pub fn stop(self) -> Result<(), StoreError> {
        let Self { coordinator, channel, server, scratch } = self;
        let outcome = coordinator.stop();
        server.abort();
        drop(channel);
        if let Some(scratch) = scratch {
            remove_once_closed(scratch.path());
        }
        outcome
    }
}

/// Some file systems keep a folder for as long as a file in it is open, and other threads close the store's.
fn remove_once_closed(folder: &Path) {
    let began = Instant::now();
    while fs::remove_dir_all(folder).is_err() && folder.exists() && began.elapsed() < CLOSING {
        thread::sleep(Duration::from_millis(5));
    }
}
