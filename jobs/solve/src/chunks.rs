//! Cuts a stream of puzzles into the chunks that a job is filled with.

use std::thread::{self, JoinHandle};

use plymill_job_api::JobId;
use plymill_proto::v1;
use prost::Message;
use tokio::sync::mpsc;

const CHUNK_PUZZLES: usize = 2048;
const CHUNK_BYTES: usize = 1 << 20;

/// The puzzles are read on a thread of their own.
pub struct Chunks {
    job: JobId,
    sent: u64,
    puzzles: mpsc::Receiver<v1::Puzzle>,
    reader: JoinHandle<Option<()>>,
}

impl Chunks {
    /// The job has so many chunks already.
    pub fn new(
        job: JobId,
        sent: u64,
        mut puzzles: impl Iterator<Item = v1::Puzzle> + Send + 'static,
    ) -> Self {
        let (sender, receiver) = mpsc::channel(CHUNK_PUZZLES);
        let reader = thread::spawn(move || puzzles.try_for_each(|puzzle| sender.blocking_send(puzzle).ok()));
        Self { job, sent, puzzles: receiver, reader }
    }

    /// Waits for one puzzle, and takes with it those that have been read, so that a slow input is solved as it comes.
    pub async fn next(&mut self) -> Option<v1::AppendPuzzlesRequest> {
        let first = self.puzzles.recv().await?;
        let mut bytes = first.encoded_len();
        let mut puzzles = vec![first];
        while puzzles.len() < CHUNK_PUZZLES
            && bytes < CHUNK_BYTES
            && let Ok(next) = self.puzzles.try_recv()
        {
            bytes += next.encoded_len();
            puzzles.push(next);
        }
        self.sent += 1;
        Some(v1::AppendPuzzlesRequest { job: self.job.0, chunk: self.sent - 1, puzzles })
    }

    /// After the last chunk: whether the reader broke off.
    pub fn are_incomplete(self) -> bool {
        self.reader.join().is_err()
    }
}
