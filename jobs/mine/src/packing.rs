//! Messages that travel and are stored compressed.

use plymill_job_api::BadRecord;
use prost::Message;

/// As much as a gRPC message holds.
const LARGEST_UNPACKED: usize = 4 << 20;
/// The fastest level that still packs well, since one client packs for the whole cluster.
const LEVEL: i32 = 1;

pub(crate) fn pack(message: &impl Message) -> Vec<u8> {
    zstd::bulk::compress(&message.encode_to_vec(), LEVEL).expect("any bytes can be compressed")
}

pub(crate) fn unpack<M: Message + Default>(packed: &[u8]) -> Result<M, BadRecord> {
    let bytes = zstd::bulk::decompress(packed, LARGEST_UNPACKED).map_err(BadRecord::new)?;
    Ok(M::decode(&*bytes)?)
}
