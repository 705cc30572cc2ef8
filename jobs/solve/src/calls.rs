//! The calls that bring puzzles in and rows out.

use plymill_job_api::{Call, Chunk, Handler, JobId, ReadError, Refusal};
use plymill_proto::v1;
use plymill_rows::{RowsQuery, StoredRow};
use prost::Message;

const MOST_PUZZLES_PER_CHUNK: usize = 10_000;
/// So that any row fits in a message.
const LARGEST_PUZZLE: usize = 256 << 10;
const LARGEST_ORIGINAL: usize = 1536 << 10;

/// Said of a job of another kind.
pub const NO_ROWS: &str = "has no rows, as it solves no puzzles";

pub(crate) const APPEND_PUZZLES: Call = Call {
    path: "/plymill.v1.Jobs/AppendPuzzles",
    handler: Handler::Append {
        read: |request| chunk_of(Message::decode(request)?),
        other_kind: "takes no puzzles",
    },
};

pub(crate) const STREAM_ROWS: Call = Call {
    path: "/plymill.v1.Jobs/StreamRows",
    handler: Handler::Results {
        read: |request| Ok(Box::new(RowsQuery::new(Message::decode(request)?, encode_batch))),
        other_kind: NO_ROWS,
    },
};

pub fn chunk_of(
    v1::AppendPuzzlesRequest { job, chunk, puzzles }: v1::AppendPuzzlesRequest,
) -> Result<Chunk, Refusal> {
    if puzzles.len() > MOST_PUZZLES_PER_CHUNK {
        return Err(Refusal::Input(format!("a chunk holds at most {MOST_PUZZLES_PER_CHUNK} puzzles")));
    }
    if let Some(v1::Puzzle { source, .. }) = puzzles.iter().find(|puzzle| is_too_large(puzzle)) {
        return Err(Refusal::Input(format!(
            "{source:.200}: a puzzle holds at most {LARGEST_PUZZLE} bytes, and {LARGEST_ORIGINAL} as its original"
        )));
    }
    Ok(Chunk { job: JobId(job), number: chunk, inputs: puzzles.iter().map(Message::encode_to_vec).collect() })
}

pub(crate) fn is_too_large(puzzle: &v1::Puzzle) -> bool {
    let original = puzzle.original.as_ref().map_or(0, Message::encoded_len);
    original > LARGEST_ORIGINAL || puzzle.encoded_len() - original > LARGEST_PUZZLE
}

fn encode_batch(rows: Vec<StoredRow>, trees: Vec<v1::TreePiece>) -> Result<Vec<u8>, ReadError> {
    let row = |StoredRow { index, input, result }| {
        Ok(v1::Row {
            index,
            puzzle: Some(Message::decode(&*input)?),
            verdict: Some(Message::decode(&*result)?),
        })
    };
    Ok(v1::RowBatch { rows: rows.into_iter().map(row).collect::<Result<_, ReadError>>()?, trees }
        .encode_to_vec())
}
