//! The calls that bring puzzles in and rows out.

use std::ops::RangeInclusive;

use plymill_job_api::{
    Batch, Call, Chunk, Handler, Job, JobId, ReadError, Records, Refusal, ResultsQuery, Table,
};
use plymill_proto::{PIECE_BYTES, v1};
use prost::Message;

const MOST_PUZZLES_PER_CHUNK: usize = 10_000;
/// So that any row fits in a message.
const LARGEST_PUZZLE: usize = 256 << 10;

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
        read: |request| Ok(Box::new(RowsQuery(Message::decode(request)?))),
        other_kind: NO_ROWS,
    },
};

pub fn chunk_of(
    v1::AppendPuzzlesRequest { job, chunk, puzzles }: v1::AppendPuzzlesRequest,
) -> Result<Chunk, Refusal> {
    if puzzles.len() > MOST_PUZZLES_PER_CHUNK {
        return Err(Refusal::Input(format!("a chunk holds at most {MOST_PUZZLES_PER_CHUNK} puzzles")));
    }
    let inputs: Vec<Vec<u8>> = puzzles.iter().map(Message::encode_to_vec).collect();
    if let Some(at) = inputs.iter().position(|input| input.len() > LARGEST_PUZZLE) {
        let cause = format!("{:.200}: a puzzle holds at most {LARGEST_PUZZLE} bytes", puzzles[at].source);
        return Err(Refusal::Input(cause));
    }
    Ok(Chunk { job: JobId(job), number: chunk, inputs })
}

struct RowsQuery(v1::StreamRowsRequest);

impl ResultsQuery for RowsQuery {
    fn job(&self) -> JobId {
        JobId(self.0.job)
    }

    fn after(&self, _: &Job) -> u64 {
        self.0.after
    }

    fn waits(&self) -> bool {
        !self.0.no_wait
    }

    fn read(&self, records: &dyn Records, items: RangeInclusive<u64>) -> Result<Option<Batch>, ReadError> {
        let mut puzzles = records.range(Table::Inputs, items.clone());
        let mut batch = v1::RowBatch::default();
        let mut bytes = 0;
        for verdict in records.range(Table::Results, items) {
            let (index, verdict) = verdict?;
            let puzzle = puzzles.find(|puzzle| !matches!(puzzle, Ok((earlier, _)) if *earlier != index));
            let (_, puzzle) = puzzle.ok_or(ReadError::Damaged)??;
            batch.rows.push(v1::Row {
                index,
                puzzle: Some(Message::decode(&*puzzle)?),
                verdict: Some(Message::decode(&*verdict)?),
            });
            bytes += puzzle.len() + verdict.len();
            if self.0.trees
                && let Some(tree) = records.get(Table::Blobs, index)?
            {
                let pieces = (0..).step_by(PIECE_BYTES).zip(tree.chunks(PIECE_BYTES));
                batch.trees.extend(pieces.map(|(offset, bytes)| v1::TreePiece {
                    index,
                    offset,
                    bytes: bytes.into(),
                }));
                bytes += tree.len();
            }
            if bytes >= Batch::BYTES {
                break;
            }
        }
        let Some(last) = batch.rows.last().map(|row| row.index) else { return Ok(None) };
        let mut messages = Vec::new();
        // A large tree goes ahead of its row, piece by piece.
        if bytes > PIECE_BYTES {
            let alone = |piece| v1::RowBatch { rows: Vec::new(), trees: vec![piece] }.encode_to_vec();
            messages.extend(batch.trees.drain(..).map(alone));
        }
        messages.push(batch.encode_to_vec());
        Ok(Some(Batch { messages, last }))
    }
}
