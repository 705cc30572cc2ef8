//! The `plymill.v1` gRPC protocol: generated code, conversions, and how a caller retries.

mod job;
mod questions;
mod retry;
mod rows;
mod trees;

pub use retry::{Backoff, is_transient};

/// The code generated from `plymill/v1/*.proto`.
#[allow(clippy::large_enum_variant, unreachable_pub)]
pub mod v1 {
    tonic::include_proto!("plymill.v1");
}

/// The metadata entry that names a client's user.
pub const USER_METADATA: &str = "plymill-user-bin";

/// The capability that a worker announces to be given units of solve jobs.
pub const SOLVE_CAPABILITY: &str = "solve";

/// The most bytes in a name, title or key.
pub const LONGEST_NAME: usize = 256;

/// What is larger than this is sent in pieces of this size, well within gRPC's 4 MiB.
pub const PIECE_BYTES: usize = 1 << 20;

/// A message that does not mean anything.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Malformed(String);

fn malformed(cause: impl ToString) -> Malformed {
    Malformed(cause.to_string())
}

fn distance(moves: u32) -> Result<u8, Malformed> {
    let fits = u8::try_from(moves).ok().filter(|moves| *moves <= plymill_mate::MAX_DISTANCE);
    fits.ok_or_else(|| malformed(format!("the distance {moves} is out of range")))
}
