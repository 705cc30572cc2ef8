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
        read: |request| Ok(Box::new(RowsQuery { request: Message::decode(request)?, sent_of_tree: 0 })),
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

struct RowsQuery {
    request: v1::StreamRowsRequest,
    /// The bytes of the next row's tree that have gone ahead of it.
    sent_of_tree: usize,
}

impl ResultsQuery for RowsQuery {
    fn job(&self) -> JobId {
        JobId(self.request.job)
    }

    fn after(&self, _: &Job) -> u64 {
        self.request.after
    }

    fn waits(&self) -> bool {
        !self.request.no_wait
    }

    fn read(
        &mut self,
        records: &dyn Records,
        items: RangeInclusive<u64>,
    ) -> Result<Option<Batch>, ReadError> {
        let mut puzzles = records.range(Table::Inputs, items.clone());
        let mut batch = v1::RowBatch::default();
        let mut last = None;
        let mut bytes = 0;
        for verdict in records.range(Table::Results, items) {
            let (index, verdict) = verdict?;
            if self.request.trees {
                let offset = self.sent_of_tree;
                let piece = records.part_of_blob(index, offset..offset + PIECE_BYTES)?;
                let goes_on = piece.len() == PIECE_BYTES;
                self.sent_of_tree = if goes_on { offset + PIECE_BYTES } else { 0 };
                bytes += piece.len();
                let piece = v1::TreePiece { index, offset: offset as u64, bytes: piece };
                batch.trees.extend(Some(piece).filter(|piece| !piece.bytes.is_empty()));
                if goes_on {
                    last = Some(index - 1);
                    break;
                }
            }
            let puzzle = puzzles.find(|puzzle| !matches!(puzzle, Ok((earlier, _)) if *earlier != index));
            let (_, puzzle) = puzzle.ok_or(ReadError::Damaged)??;
            batch.rows.push(v1::Row {
                index,
                puzzle: Some(Message::decode(&*puzzle)?),
                verdict: Some(Message::decode(&*verdict)?),
            });
            last = Some(index);
            bytes += puzzle.len() + verdict.len();
            if bytes >= Batch::BYTES {
                break;
            }
        }
        Ok(last.map(|last| Batch { messages: vec![batch.encode_to_vec()], last }))
    }
}
