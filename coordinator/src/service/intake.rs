//! Bounds the bytes of answers that are being verified or are waiting for the disk, over all workers and jobs.

use std::io::{self, SeekFrom};
use std::path::PathBuf;
use std::sync::OnceLock;
use std::thread;

use crossbeam_channel::Sender;
use plymill_proto::v1;
use plymill_system::heap;
use tokio::fs::File;
use tokio::io::{AsyncReadExt, AsyncSeekExt, AsyncWriteExt};
use tokio::sync::{Semaphore, SemaphorePermit, oneshot};
use tonic::{Status, Streaming};

/// Verifying an answer may take twenty times its size.
const LANE_BYTES: usize = 4 << 20;
const LARGEST_SMALL: usize = 256 << 10;
/// Several times the largest answer.
const LARGEST_COMPLETION_MIB: usize = 256;

/// Small answers have a lane of their own, so that none waits behind a large one.
pub(super) struct AnswerIntake {
    small: Semaphore,
    large: Semaphore,
    /// Where an answer that comes in pieces waits its turn.
    folder: PathBuf,
    /// One thread verifies those answers. Each of many would keep the memory that its largest had taken.
    verifier: OnceLock<Sender<Box<dyn FnOnce() + Send>>>,
}

impl AnswerIntake {
    pub(super) fn new(folder: PathBuf) -> Self {
        Self {
            small: Semaphore::new(LANE_BYTES),
            large: Semaphore::new(LANE_BYTES),
            folder,
            verifier: OnceLock::new(),
        }
    }

    /// Waits for room. An answer that is larger than its lane has it to itself.
    pub(super) async fn admit(&self, bytes: usize) -> SemaphorePermit<'_> {
        let lane = if bytes > LARGEST_SMALL { &self.large } else { &self.small };
        lane.acquire_many(bytes.min(LANE_BYTES) as u32).await.expect("a lane is never closed")
    }

    /// Runs the work on an answer that came in pieces.
    pub(super) async fn on_verifier<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T, Status> {
        let verifier = self.verifier.get_or_init(|| {
            let (queue, queued) = crossbeam_channel::unbounded::<Box<dyn FnOnce() + Send>>();
            thread::spawn(move || {
                queued.into_iter().for_each(|work| {
                    work();
                    heap::trim();
                })
            });
            queue
        });
        let (reply, replied) = oneshot::channel();
        verifier.send(Box::new(move || drop(reply.send(work())))).ok();
        replied.await.map_err(|_| Status::unavailable("the coordinator cannot verify large answers"))
    }

    /// Joins the pieces in a file without a name, so that a slow sender holds neither memory nor a lane.
    pub(super) async fn admit_pieces(
        &self,
        mut pieces: Streaming<v1::Piece>,
    ) -> Result<(Vec<u8>, SemaphorePermit<'_>), Status> {
        let unkept = |error: io::Error| {
            tracing::warn!(folder = %self.folder.display(), cause = %error.kind(), "cannot keep a large answer");
            Status::unavailable(format!("the coordinator cannot keep a large answer: {}", error.kind()))
        };
        let mut file = File::from_std(tempfile::tempfile_in(&self.folder).map_err(unkept)?);
        let mut bytes = 0;
        while let Some(piece) = pieces.message().await? {
            bytes += piece.bytes.len();
            if bytes > LARGEST_COMPLETION_MIB << 20 {
                return Err(Status::invalid_argument(format!(
                    "a worker sends at most {LARGEST_COMPLETION_MIB} MiB at once"
                )));
            }
            file.write_all(&piece.bytes).await.map_err(unkept)?;
        }
        file.flush().await.and(file.seek(SeekFrom::Start(0)).await).map_err(unkept)?;
        let permit = self.admit(bytes).await;
        let mut whole = Vec::with_capacity(bytes);
        file.read_to_end(&mut whole).await.map_err(unkept)?;
        Ok((whole, permit))
    }
}
