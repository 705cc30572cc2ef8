//! Cuts a stream of records into the chunks that a job is filled with.

use std::thread::{self, JoinHandle};

use prost::Message;
use tokio::sync::mpsc;

const CHUNK_RECORDS: usize = 2048;
const CHUNK_BYTES: usize = 1 << 20;

/// The records are read on a thread of their own.
pub struct Chunks<T> {
    sent: u64,
    records: mpsc::Receiver<T>,
    reader: JoinHandle<Option<()>>,
}

impl<T: Message + 'static> Chunks<T> {
    /// The job has so many chunks already.
    pub fn new(sent: u64, mut records: impl Iterator<Item = T> + Send + 'static) -> Self {
        let (sender, receiver) = mpsc::channel(CHUNK_RECORDS);
        let reader = thread::spawn(move || records.try_for_each(|record| sender.blocking_send(record).ok()));
        Self { sent, records: receiver, reader }
    }

    /// The next chunk, with its number. It waits for one record, and takes with it those that have been read, so
    /// that a slow input is solved as it comes.
    pub async fn next(&mut self) -> Option<(u64, Vec<T>)> {
        let first = self.records.recv().await?;
        let mut bytes = first.encoded_len();
        let mut records = vec![first];
        while records.len() < CHUNK_RECORDS
            && bytes < CHUNK_BYTES
            && let Ok(next) = self.records.try_recv()
        {
            bytes += next.encoded_len();
            records.push(next);
        }
        self.sent += 1;
        Some((self.sent - 1, records))
    }

    /// After the last chunk: whether the reader broke off.
    pub fn are_incomplete(self) -> bool {
        self.reader.join().is_err()
    }
}
