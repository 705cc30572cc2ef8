//! The answers of finished leases. Each lease is encoded by the thread that ran it, so that the thread which
//! sends them, and may have to send them again, copies nothing but bytes.

use plymill_proto::v1;
use prost::Message;
use prost::bytes::Bytes;

pub(crate) const COMPLETE: &str = "/plymill.v1.Work/Complete";

pub(crate) struct Completion {
    pub lease: u64,
    /// A `CompletedLease`.
    pub encoded: Bytes,
}

impl Completion {
    pub(crate) fn new(lease: u64, results: Vec<v1::UnitResult>) -> Self {
        Self { lease, encoded: v1::CompletedLease { id: lease, results }.encode_to_vec().into() }
    }
}

/// It encodes as a `CompleteRequest` does.
#[derive(Clone, Message)]
pub(crate) struct Completions {
    #[prost(uint64, tag = 1)]
    pub worker: u64,
    #[prost(bytes = "bytes", repeated, tag = 2)]
    pub leases: Vec<Bytes>,
}
