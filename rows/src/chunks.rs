//! Cuts a stream of records into the chunks that a job is filled with.

use std::thread::{self, JoinHandle};

use plymill_job_api::JobId;
use prost::Message;
use tokio::sync::mpsc;

const CHUNK_RECORDS: usize = 2048;
const CHUNK_BYTES: usize = 1 << 20;

/// An `AppendPuzzlesRequest` or an `AppendProblemsRequest`, whose records stay encoded from their reader to the store.
#[derive(Clone, Message)]
pub struct AppendRequest {
    #[prost(uint64, tag = 1)]
    pub job: u64,
    #[prost(uint64, tag = 2)]
    pub chunk: u64,
    #[prost(bytes = "vec", repeated, tag = 3)]
    pub records: Vec<Vec<u8>>,
}

/// The records are read and encoded on a thread of their own.
pub struct Chunks {
    job: JobId,
    sent: u64,
    records: mpsc::Receiver<Vec<u8>>,
    reader: JoinHandle<Option<()>>,
}

impl Chunks {
    /// The job has so many chunks already.
    pub fn new(job: JobId, sent: u64, mut records: impl Iterator<Item: Message> + Send + 'static) -> Self {
        let (sender, receiver) = mpsc::channel(CHUNK_RECORDS);
        let reader = thread::spawn(move || {
            records.try_for_each(|record| sender.blocking_send(record.encode_to_vec()).ok())
        });
        Self { job, sent, records: receiver, reader }
    }

    /// It waits for one record, and takes with it those that have been read, so that a slow input is solved as it comes.
    pub async fn next(&mut self) -> Option<AppendRequest> {
        let first = self.records.recv().await?;
        let mut bytes = first.len();
        let mut records = vec![first];
        while records.len() < CHUNK_RECORDS
            && bytes < CHUNK_BYTES
            && let Ok(next) = self.records.try_recv()
        {
            bytes += next.len();
            records.push(next);
        }
        self.sent += 1;
        Some(AppendRequest { job: self.job.0, chunk: self.sent - 1, records })
    }

    /// After the last chunk: whether the reader broke off.
    pub fn are_incomplete(self) -> bool {
        self.reader.join().is_err()
    }
}
