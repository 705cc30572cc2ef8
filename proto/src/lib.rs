//! The `plymill.v1` gRPC protocol: the generated code, and the numbers and names that its files state.

use std::ops::RangeInclusive;

/// The code generated from `plymill/v1/*.proto`.
#[allow(clippy::large_enum_variant, unreachable_pub)]
pub mod v1 {
    tonic::include_proto!("plymill.v1");
}

/// The encoded `FileDescriptorSet` of `plymill.v1`.
pub const DESCRIPTORS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/descriptors.bin"));

/// The metadata entry that names a client's user, to a coordinator without tokens.
pub const USER_METADATA: &str = "plymill-user-bin";

/// The metadata entry by which a client says which job it means by an id, as "ID@CREATED_UNIX_MS".
pub const JOB_METADATA: &str = "plymill-job";

/// The revision of the `Work` service. It grows when workers of the one before would give other results.
pub const PROTOCOL: u32 = 1;

pub const PRIORITIES: RangeInclusive<i32> = -100..=100;

/// The most bytes in a name, title or key.
pub const LONGEST_NAME: usize = 256;

/// The most bytes in a job's origin.
pub const LONGEST_ORIGIN: usize = 6 << 10;

/// What is larger than this is sent in pieces of this size, well within gRPC's 4 MiB.
pub const PIECE_BYTES: usize = 1 << 20;
