//! The calls that bring puzzles in and rows out.

use plymill_job_api::{Call, Chunk, Handler, JobId, ReadError, Refusal};
use plymill_proto::v1;
use plymill_rows::{AppendRequest, RowsQuery, StoredRow};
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

pub fn chunk_of(AppendRequest { job, chunk, records }: AppendRequest) -> Result<Chunk, Refusal> {
    if records.len() > MOST_PUZZLES_PER_CHUNK {
        return Err(Refusal::Input(format!("a chunk holds at most {MOST_PUZZLES_PER_CHUNK} puzzles")));
    }
    Ok(Chunk {
        job: JobId(job),
        number: chunk,
        inputs: records.into_iter().map(checked).collect::<Result<_, _>>()?,
    })
}

/// The record as it is to be stored.
fn checked(record: Vec<u8>) -> Result<Vec<u8>, Refusal> {
    let puzzle = v1::Puzzle::decode(&*record)?;
    if record.len() <= LARGEST_PUZZLE {
        Ok(record)
    } else if is_too_large(&puzzle) {
        Err(Refusal::Input(format!(
            "{:.200}: a puzzle holds at most {LARGEST_PUZZLE} bytes, and {LARGEST_ORIGINAL} as its original",
            puzzle.source
        )))
    } else {
        // Fields that this release does not know could be what makes it large.
        Ok(puzzle.encode_to_vec())
    }
}

pub(crate) fn is_too_large(puzzle: &v1::Puzzle) -> bool {
    let original = puzzle.original.as_ref().map_or(0, Message::encoded_len);
    original > LARGEST_ORIGINAL || puzzle.encoded_len() - original > LARGEST_PUZZLE
}

/// It encodes as a `RowBatch` does, and spares encoding again what is stored.
#[derive(Message)]
struct StoredBatch {
    #[prost(message, repeated, tag = 1)]
    rows: Vec<EncodedRow>,
    #[prost(message, repeated, tag = 2)]
    trees: Vec<v1::TreePiece>,
}

/// Its parts are optional so that empty ones are sent too.
#[derive(Message)]
struct EncodedRow {
    #[prost(uint64, tag = 1)]
    index: u64,
    #[prost(bytes = "vec", optional, tag = 2)]
    puzzle: Option<Vec<u8>>,
    #[prost(bytes = "vec", optional, tag = 3)]
    verdict: Option<Vec<u8>>,
}

fn encode_batch(rows: Vec<StoredRow>, trees: Vec<v1::TreePiece>) -> Result<Vec<u8>, ReadError> {
    let row = |StoredRow { index, input, result }| {
        // A client could not tell a damaged record from a broken stream.
        v1::Puzzle::decode(&*input)?;
        v1::Verdict::decode(&*result)?;
        Ok(EncodedRow { index, puzzle: Some(input), verdict: Some(result) })
    };
    Ok(StoredBatch { rows: rows.into_iter().map(row).collect::<Result<_, ReadError>>()?, trees }
        .encode_to_vec())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn puzzles() -> Vec<v1::Puzzle> {
        let puzzle = v1::Puzzle { fen: "a FEN".into(), claimed: Some(-2), ..Default::default() };
        vec![puzzle, v1::Puzzle::default()]
    }

    #[test]
    fn a_chunk_keeps_its_puzzles_as_they_are_encoded_and_refuses_what_is_none() {
        let request = v1::AppendPuzzlesRequest { job: 3, chunk: 4, puzzles: puzzles() }.encode_to_vec();
        let request = AppendRequest::decode(&*request).unwrap();
        let chunk = chunk_of(request.clone()).unwrap();
        assert_eq!((chunk.job, chunk.number), (JobId(3), 4));
        assert_eq!(chunk.inputs, Vec::from_iter(puzzles().iter().map(Message::encode_to_vec)));
        assert!(chunk_of(AppendRequest { records: vec![vec![0xff]], ..request }).is_err());
    }

    #[test]
    fn unknown_fields_cannot_make_a_stored_puzzle_too_large() {
        let known = puzzles()[0].encode_to_vec();
        let mut record = known.clone();
        prost::encoding::bytes::encode(1000, &vec![0_u8; LARGEST_PUZZLE], &mut record);
        assert_eq!(checked(record).unwrap(), known);
    }

    #[test]
    fn a_batch_encodes_as_its_message_does_unless_a_record_is_damaged() {
        let verdict = v1::Verdict { nodes: 7, ..Default::default() };
        let trees = vec![v1::TreePiece { index: 1, offset: 0, bytes: vec![1] }];
        let stored = |(index, puzzle): (u64, v1::Puzzle)| StoredRow {
            index,
            input: puzzle.encode_to_vec(),
            result: verdict.encode_to_vec(),
        };
        let row = |(index, puzzle)| v1::Row { index, puzzle: Some(puzzle), verdict: Some(verdict.clone()) };
        let plain = v1::RowBatch { rows: (1..).zip(puzzles()).map(row).collect(), trees: trees.clone() };
        assert_eq!(
            encode_batch((1..).zip(puzzles()).map(stored).collect(), trees).unwrap(),
            plain.encode_to_vec()
        );
        for (input, result) in [(vec![0xff], Vec::new()), (Vec::new(), vec![0xff])] {
            let damaged = encode_batch(vec![StoredRow { index: 1, input, result }], Vec::new());
            assert!(matches!(damaged, Err(ReadError::Damaged)));
        }
    }
}
