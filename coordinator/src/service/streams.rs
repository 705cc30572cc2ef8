//! Streams that follow a job. They read the store at their reader's pace, away from the engine.

use std::ops::RangeInclusive;
use std::time::Duration;

use plymill_proto::{PIECE_BYTES, v1};
use prost::Message;
use tokio::sync::{mpsc, watch};
use tokio_stream::wrappers::ReceiverStream;
use tonic::Status;

use super::off_runtime;
use crate::ids::JobId;
use crate::store::{Store, StoreError, Table};

const BATCH_BYTES: usize = 256 << 10;
const SHORTEST_UPDATE_GAP: Duration = Duration::from_millis(100);

pub(crate) type Stream<T> = ReceiverStream<Result<T, Status>>;

pub(crate) type Listed<T> = tokio_stream::Iter<std::vec::IntoIter<Result<T, Status>>>;

pub(super) fn listed<T>(messages: Vec<T>) -> Listed<T> {
    tokio_stream::iter(messages.into_iter().map(Ok).collect::<Vec<_>>())
}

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
    job: watch::Receiver<v1::Job>,
    request: v1::StreamRowsRequest,
) -> Stream<v1::RowBatch> {
    of_results(job, request.after, request.no_wait, move |items| {
        read_rows(&store, JobId(request.job), items, request.trees)
    })
}

pub(super) fn of_games(
    store: Store,
    job: watch::Receiver<v1::Job>,
    first_game: u64,
    request: v1::StreamGamesRequest,
) -> Stream<v1::GameBatch> {
    let after = request.after.saturating_sub(first_game - 1);
    of_results(job, after, request.no_wait, move |items| read_games(&store, JobId(request.job), items))
}

/// The first results of some items, as many as fill a batch.
struct Read<T> {
    messages: Vec<T>,
    /// The last item among them, if there is any.
    last: Option<u64>,
}

/// Sends the results after item `sent`, in order, once they are durable.
fn of_results<T: Send + 'static>(
    mut job: watch::Receiver<v1::Job>,
    mut sent: u64,
    no_wait: bool,
    read: impl FnOnce(RangeInclusive<u64>) -> Result<Read<T>, StoreError> + Clone + Send + 'static,
) -> Stream<T> {
    stream(|sink| async move {
        loop {
            let (ended, last) = {
                let job = job.borrow_and_update();
                (job.has_ended(), if job.has_ended() { job.total } else { job.ready })
            };
            while sent < last {
                let read = read.clone();
                let read = off_runtime(move || read(sent + 1..=last)).await?;
                // Results may be missing if the job was deleted meanwhile.
                job.has_changed().map_err(|_| gone())?;
                let Read { messages, last: Some(item) } = read? else { break };
                sent = item;
                for message in messages {
                    sink.send(message).await?;
                }
            }
            if ended || no_wait {
                return Ok(());
            }
            job.changed().await.map_err(|_| gone())?;
        }
    })
}

fn read_rows(
    store: &Store,
    job: JobId,
    items: RangeInclusive<u64>,
    with_trees: bool,
) -> Result<Read<v1::RowBatch>, StoreError> {
    let mut puzzles = store.records(job, Table::Inputs, items.clone());
    let (mut rows, mut trees, mut bytes) = (Vec::new(), Vec::new(), 0);
    for verdict in store.records(job, Table::Results, items) {
        let (index, verdict) = verdict?;
        let puzzle = puzzles.find(|puzzle| !matches!(puzzle, Ok((earlier, _)) if *earlier != index));
        let (_, puzzle) = puzzle.ok_or(StoreError::Damaged)??;
        rows.push(v1::Row {
            index,
            puzzle: Some(Message::decode(&*puzzle)?),
            verdict: Some(Message::decode(&*verdict)?),
        });
        bytes += puzzle.len() + verdict.len();
        if with_trees && let Some(tree) = store.record(job, Table::Blobs, index)? {
            let pieces = (0..).step_by(PIECE_BYTES).zip(tree.chunks(PIECE_BYTES));
            trees.extend(pieces.map(|(offset, bytes)| v1::TreePiece { index, offset, bytes: bytes.into() }));
            bytes += tree.len();
        }
        if bytes >= BATCH_BYTES {
            break;
        }
    }
    let (last, mut messages) = (rows.last().map(|row| row.index), Vec::new());
    // A large tree goes ahead of its row, piece by piece.
    if bytes > PIECE_BYTES {
        messages.extend(trees.drain(..).map(|piece| v1::RowBatch { rows: Vec::new(), trees: vec![piece] }));
    }
    messages.push(v1::RowBatch { rows, trees });
    Ok(Read { messages, last })
}

fn read_games(
    store: &Store,
    job: JobId,
    items: RangeInclusive<u64>,
) -> Result<Read<v1::GameBatch>, StoreError> {
    let (mut games, mut last, mut bytes) = (Vec::new(), None, 0);
    for game in store.records(job, Table::Results, items) {
        let (item, game) = game?;
        games.push(Message::decode(&*game)?);
        (last, bytes) = (Some(item), bytes + game.len());
        if bytes >= BATCH_BYTES {
            break;
        }
    }
    Ok(Read { messages: vec![v1::GameBatch { games }], last })
}

/// A retry tells the caller which it is.
fn gone() -> Status {
    Status::unavailable("the job was deleted, or the coordinator is stopping")
}
