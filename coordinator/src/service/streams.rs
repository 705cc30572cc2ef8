//! Streams that follow a job. They read the store at their reader's pace, away from the engine.

use std::ops::RangeInclusive;
use std::time::Duration;

use plymill_proto::{PIECE_BYTES, v1};
use prost::Message;
use tokio::sync::{mpsc, watch};
use tokio_stream::wrappers::ReceiverStream;
use tonic::Status;

use crate::ids::JobId;
use crate::store::{Store, StoreError, Table};

const BATCH_BYTES: usize = 256 << 10;
const SHORTEST_UPDATE_GAP: Duration = Duration::from_millis(100);

pub(super) type Stream<T> = ReceiverStream<Result<T, Status>>;

struct Sink<T>(mpsc::Sender<Result<T, Status>>);

impl<T> Sink<T> {
    async fn send(&self, message: T) -> Result<(), Status> {
        self.0.send(Ok(message)).await.map_err(|_| Status::cancelled("the reader has gone"))
    }
}

/// Runs `produce` until it ends or its reader goes away.
fn stream<T: Send + 'static, F>(produce: impl FnOnce(Sink<T>) -> F) -> Stream<T>
where
    F: Future<Output = Result<(), Status>> + Send + 'static,
{
    let (sender, receiver) = mpsc::channel(1);
    let producer = produce(Sink(sender.clone()));
    tokio::spawn(async move {
        tokio::select! {
            () = sender.closed() => {}
            outcome = producer => if let Err(status) = outcome {
                sender.send(Err(status)).await.ok();
            },
        }
    });
    ReceiverStream::new(receiver)
}

pub(super) fn of_job(mut job: watch::Receiver<v1::Job>) -> Stream<v1::Job> {
    stream(|sink| async move {
        loop {
            let now = job.borrow_and_update().clone();
            sink.send(now.clone()).await?;
            if now.has_ended() {
                return Ok(());
            }
            // Changes are gathered for a moment, but the end is reported at once.
            tokio::time::timeout(SHORTEST_UPDATE_GAP, job.wait_for(v1::Job::has_ended)).await.map(drop).ok();
            job.wait_for(|later| *later != now).await.map_err(|_| gone())?;
        }
    })
}

pub(super) fn of_rows(
    store: Store,
    mut job: watch::Receiver<v1::Job>,
    request: v1::StreamRowsRequest,
) -> Stream<v1::RowBatch> {
    stream(|sink| async move {
        let mut sent = request.after;
        loop {
            let (ended, last) = {
                let job = job.borrow_and_update();
                (job.has_ended(), if job.has_ended() { job.total } else { job.ready })
            };
            while sent < last {
                let store = store.clone();
                let read = tokio::task::spawn_blocking(move || {
                    read_rows(&store, JobId(request.job), sent + 1..=last, request.trees)
                });
                let batch = read.await.map_err(|_| gone())?;
                // Rows may be missing if the job was deleted meanwhile.
                job.has_changed().map_err(|_| gone())?;
                let mut batch = batch.map_err(|error| Status::data_loss(error.to_string()))?;
                let Some(row) = batch.rows.last() else { break };
                sent = row.index;
                // A large tree goes ahead of its row, piece by piece.
                if batch.trees.iter().any(|piece| piece.offset > 0) {
                    for piece in batch.trees.drain(..) {
                        sink.send(v1::RowBatch { rows: Vec::new(), trees: vec![piece] }).await?;
                    }
                }
                sink.send(batch).await?;
            }
            if ended || request.no_wait {
                return Ok(());
            }
            job.changed().await.map_err(|_| gone())?;
        }
    })
}

/// The first of these items' rows, as many as fill a batch.
fn read_rows(
    store: &Store,
    job: JobId,
    items: RangeInclusive<u64>,
    with_trees: bool,
) -> Result<v1::RowBatch, StoreError> {
    let mut puzzles = store.records(job, Table::Inputs, items.clone());
    let (mut batch, mut bytes) = (v1::RowBatch::default(), 0);
    for verdict in store.records(job, Table::Results, items) {
        let (index, verdict) = verdict?;
        let puzzle = puzzles.find(|puzzle| !matches!(puzzle, Ok((earlier, _)) if *earlier != index));
        let (_, puzzle) = puzzle.ok_or(StoreError::Damaged)??;
        batch.rows.push(v1::Row {
            index,
            puzzle: Some(Message::decode(&*puzzle)?),
            verdict: Some(Message::decode(&*verdict)?),
        });
        bytes += puzzle.len() + verdict.len();
        if with_trees
            && let Some((_, tree)) = store.records(job, Table::Blobs, index..=index).next().transpose()?
        {
            let pieces = (0..).step_by(PIECE_BYTES).zip(tree.chunks(PIECE_BYTES));
            batch.trees.extend(pieces.map(|(offset, bytes)| v1::TreePiece {
                index,
                offset,
                bytes: bytes.into(),
            }));
            bytes += tree.len();
        }
        if bytes >= BATCH_BYTES {
            break;
        }
    }
    Ok(batch)
}

/// A retry tells the caller which it is.
fn gone() -> Status {
    Status::unavailable("the job was deleted, or the coordinator is stopping")
}
