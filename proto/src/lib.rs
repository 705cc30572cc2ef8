//! The `plymill.v1` gRPC protocol: generated code, conversions, the fields that listings show, and how a caller retries.

mod caller;
mod chunks;
pub mod fields;
mod job;
mod matches;
mod moves;
mod questions;
mod retry;
mod reviews;
mod rows;
mod selfplay;
mod trees;

pub use caller::{Caller, Connection, Token};
pub use chunks::Chunks;
pub use matches::{check_engine_name, engine_capability};
pub use retry::{Backoff, is_transient};

/// The code generated from `plymill/v1/*.proto`.
#[allow(clippy::large_enum_variant, unreachable_pub)]
pub mod v1 {
    tonic::include_proto!("plymill.v1");
}

/// The encoded `FileDescriptorSet` of `plymill.v1`.
pub const DESCRIPTORS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/descriptors.bin"));

/// The metadata entry that names a client's user, to a coordinator without tokens.
pub const USER_METADATA: &str = "plymill-user-bin";

/// The revision of the `Work` service. It grows when workers of the one before would give other results.
pub const PROTOCOL: u32 = 1;

/// The kinds of job, as a worker announces those that it can run.
pub const SOLVE: &str = "solve";
pub const SELF_PLAY: &str = "selfplay";
pub const MATCH: &str = "match";
pub const MOVE: &str = "move";

/// Stands for the plain evaluator, wherever a player's network is named.
pub const NO_NETWORK: &str = "none";

/// The most games and openings of one self-play job.
pub const MOST_GAMES: u64 = 1_000_000_000;
pub const MOST_OPENINGS: usize = 100_000;

pub const PRIORITIES: std::ops::RangeInclusive<i32> = -100..=100;

/// The most bytes in a name, title or key.
pub const LONGEST_NAME: usize = 256;

/// What is larger than this is sent in pieces of this size, well within gRPC's 4 MiB.
pub const PIECE_BYTES: usize = 1 << 20;

impl v1::Piece {
    pub fn cut(whole: &[u8]) -> Vec<Self> {
        whole.chunks(PIECE_BYTES).map(|bytes| Self { bytes: bytes.into() }).collect()
    }
}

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
