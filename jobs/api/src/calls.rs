//! The gRPC calls that carry a kind's own messages. The kind reads and writes those messages, and the
//! coordinator sees to the rest: tokens, owners, limits, order and syncing.

use std::ops::RangeInclusive;

use crate::{Contents, Job, JobId, NewJob, ReadError, Records, Refusal};

#[derive(Clone, Copy)]
pub struct Call {
    /// Such as "/plymill.v1.Jobs/StreamRows". Several kinds may share one.
    pub path: &'static str,
    pub handler: Handler,
}

/// Each is given encoded requests. `other_kind` tells why the call is not for a job, reading on from "job 7".
#[derive(Clone, Copy)]
pub enum Handler {
    /// A stream of requests makes a job that is whole from the start. The reply is the `Job`.
    Create { begin: fn() -> Box<dyn Upload> },
    /// One request adds a chunk of items to a job. The reply is the `Job`.
    Append { read: fn(&[u8]) -> Result<Chunk, Refusal>, other_kind: &'static str },
    /// One request is answered with a stream of the job's results.
    Results { read: ReadQuery, other_kind: &'static str },
}

type ReadQuery = fn(&[u8]) -> Result<Box<dyn ResultsQuery>, Refusal>;

pub trait Upload: Send {
    /// It must refuse what is too large as soon as that shows.
    fn take(&mut self, request: &[u8]) -> Result<(), Refusal>;

    /// It has a thread of its own, for slow checks.
    fn finish(self: Box<Self>) -> Result<(NewJob, Contents), Refusal>;
}

pub struct Chunk {
    pub job: JobId,
    /// Counts from 0. A chunk that has arrived before is ignored.
    pub number: u64,
    /// One for each item, as they are to be stored.
    pub inputs: Vec<Vec<u8>>,
}

pub trait ResultsQuery: Send {
    fn job(&self) -> JobId;

    /// The stream starts after this item.
    fn after(&self, job: &Job) -> u64;

    /// Whether to wait for an item that is not ready, or end there.
    fn waits(&self) -> bool;

    /// The first results among these items, up to about [`Batch::BYTES`]. `None` if there are none.
    /// A result that is larger takes several calls, so that no reader holds much memory.
    fn read(&mut self, records: &dyn Records, items: RangeInclusive<u64>)
    -> Result<Option<Batch>, ReadError>;
}

pub struct Batch {
    /// Encoded replies, each within gRPC's 4 MiB.
    pub messages: Vec<Vec<u8>>,
    /// The last item that has now been sent whole.
    pub last: u64,
}

impl Batch {
    pub const BYTES: usize = 256 << 10;
}
