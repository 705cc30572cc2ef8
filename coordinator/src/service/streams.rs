//! Streams that follow a job. They read the store at their reader's pace, away from the engine.

use std::time::Duration;

use plymill_job_api::{Batch, Job, ResultsQuery};
use plymill_proto::v1;
use tokio::sync::{mpsc, watch};
use tokio_stream::wrappers::ReceiverStream;
use tonic::Status;
use tonic::codegen::BoxStream;

use super::{off_runtime, status_of_reading};
use crate::store::Store;

const SHORTEST_UPDATE_GAP: Duration = Duration::from_millis(100);

pub(super) fn listed<T: Send + 'static>(messages: Vec<T>) -> BoxStream<T> {
    Box::pin(tokio_stream::iter(messages.into_iter().map(Ok)))
}

struct Sink<T>(mpsc::Sender<Result<T, Status>>);

impl<T> Sink<T> {
    async fn send(&self, message: T) -> Result<(), Status> {
        self.0.send(Ok(message)).await.map_err(|_| Status::cancelled("the reader has gone"))
    }
}

/// Runs `produce` until it ends or its reader goes away.
fn stream<T: Send + 'static, F>(produce: impl FnOnce(Sink<T>) -> F) -> BoxStream<T>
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
    Box::pin(ReceiverStream::new(receiver))
}

pub(super) fn of_job(mut job: watch::Receiver<Job>) -> BoxStream<v1::Job> {
    stream(|sink| async move {
        loop {
            let now = job.borrow_and_update().clone();
            sink.send(now.clone().into()).await?;
            if now.has_ended() {
                return Ok(());
            }
            // Changes are gathered for a moment, but the end is reported at once.
            tokio::time::timeout(SHORTEST_UPDATE_GAP, job.wait_for(Job::has_ended)).await.map(drop).ok();
            job.wait_for(|later| *later != now).await.map_err(|_| gone())?;
        }
    })
}

/// Sends the results in order, once they are durable.
pub(super) fn of_results(
    store: Store,
    mut job: watch::Receiver<Job>,
    mut query: Box<dyn ResultsQuery>,
) -> BoxStream<Vec<u8>> {
    let mut sent = query.after(&job.borrow());
    stream(|sink| async move {
        loop {
            let (has_ended, last) = {
                let job = job.borrow_and_update();
                (job.has_ended(), job.last_readable())
            };
            while sent < last {
                let records = store.records_of(query.job());
                let batch;
                (batch, query) = off_runtime(move || (query.read(&records, sent + 1..=last), query)).await?;
                // Results may be missing if the job was deleted meanwhile.
                job.has_changed().map_err(|_| gone())?;
                let Some(Batch { messages, last }) = batch.map_err(status_of_reading)? else { break };
                sent = last;
                for message in messages {
                    sink.send(message).await?;
                }
            }
            if has_ended || !query.waits() {
                return Ok(());
            }
            job.changed().await.map_err(|_| gone())?;
        }
    })
}

/// A retry tells the caller which it is.
fn gone() -> Status {
    Status::unavailable("the job was deleted, or the coordinator is stopping")
}
