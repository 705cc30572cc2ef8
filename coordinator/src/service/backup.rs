//! The operators' service, which sends a backup at its reader's pace.

use std::io::{self, BufWriter, ErrorKind, Write};
use std::sync::Arc;

use plymill_proto::v1::backup_part::Part;
use plymill_proto::v1::{self, store_server};
use tokio::sync::{Semaphore, mpsc};
use tokio_stream::wrappers::ReceiverStream;
use tonic::codegen::BoxStream;
use tonic::{Request, Response, Status};

use super::{Reply, off_runtime, status_of_reading};
use crate::store::{BackupError, Store};

/// Each holds a thread, a compressor and one item's progress for as long as its reader likes.
const MOST_AT_ONCE: usize = 4;
const PART_BYTES: usize = 128 << 10;

pub(super) struct StoreCalls {
    store: Store,
    places: Arc<Semaphore>,
}

impl StoreCalls {
    pub(super) fn new(store: Store) -> Self {
        Self { store, places: Arc::new(Semaphore::new(MOST_AT_ONCE)) }
    }
}

#[tonic::async_trait]
impl store_server::Store for StoreCalls {
    async fn backup(&self, _: Request<v1::BackupRequest>) -> Reply<BoxStream<v1::BackupPart>> {
        let place = self.places.clone().try_acquire_owned().map_err(|_| {
            Status::resource_exhausted(format!("{MOST_AT_ONCE} backups are under way; wait for one to end"))
        })?;
        let store = self.store.clone();
        let snapshot = off_runtime(move || store.snapshot()).await?;
        let snapshot = snapshot.map_err(|error| status_of_reading(error.into()))?;
        let (sender, parts) = mpsc::channel(1);
        tokio::task::spawn_blocking(move || {
            let end = match snapshot.back_up(BufWriter::with_capacity(PART_BYTES, Parts(&sender))) {
                Ok(jobs) => Ok(v1::BackupPart { part: Some(Part::End(v1::BackupEnd { jobs })) }),
                Err(BackupError::Store(error)) => Err(status_of_reading(error.into())),
                Err(error) => Err(Status::internal(error.to_string())),
            };
            drop(place);
            sender.blocking_send(end).ok();
        });
        Ok(Response::new(Box::pin(ReceiverStream::new(parts))))
    }
}

/// A write waits for the reader, and fails once that has gone.
struct Parts<'a>(&'a mpsc::Sender<Result<v1::BackupPart, Status>>);

impl Write for Parts<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let bytes = &bytes[..bytes.len().min(PART_BYTES)];
        let part = v1::BackupPart { part: Some(Part::Bytes(bytes.to_vec())) };
        self.0.blocking_send(Ok(part)).map_err(|_| ErrorKind::BrokenPipe)?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
