//! The calls that bring problems in and rows out.

use std::ops::RangeInclusive;

use plymill_job_api::{Call, Chunk, Finished, Handler, JobId, ReadError, Records, Refusal, Table};
use plymill_problems::{Problem, Row, Verdict};
use plymill_proto::v1;
use plymill_rows::{AppendRequest, Blobs, RowsQuery, StoredRow};
use prost::Message;

use crate::wire::{self, Faulty};

const MOST_PROBLEMS_PER_CHUNK: usize = 10_000;
/// So that any row fits in a message.
const LARGEST_PROBLEM: usize = 256 << 10;
/// A larger one is stored as its item's blob.
const LARGEST_VERDICT_IN_ROW: usize = 256 << 10;
/// Said of a job of another kind.
pub const SOLVES_NONE: &str = "solves no composed problems";

pub(crate) const APPEND_PROBLEMS: Call = Call {
    path: "/plymill.v1.Jobs/AppendProblems",
    handler: Handler::Append { read: |request| chunk_of(Message::decode(request)?), other_kind: SOLVES_NONE },
};

pub(crate) const STREAM_ROWS: Call = Call {
    path: "/plymill.v1.Jobs/StreamProblemRows",
    handler: Handler::Results {
        read: |request| {
            let request = v1::StreamRowsRequest { trees: true, ..Message::decode(request)? };
            Ok(Box::new(RowsQuery::new(request, encode_batch)))
        },
        other_kind: SOLVES_NONE,
    },
};

/// An item's result.
#[derive(Message)]
struct Stored {
    /// Unset if it is the item's blob.
    #[prost(message, optional, tag = 1)]
    verdict: Option<v1::ProblemVerdict>,
    #[prost(uint64, tag = 2)]
    blob_bytes: u64,
}

pub fn chunk_of(AppendRequest { job, chunk, records }: AppendRequest) -> Result<Chunk, Refusal> {
    if records.len() > MOST_PROBLEMS_PER_CHUNK {
        return Err(Refusal::Input(format!("a chunk holds at most {MOST_PROBLEMS_PER_CHUNK} problems")));
    }
    for record in &records {
        let v1::Problem { source, .. } = Message::decode(&**record)?;
        if record.len() > LARGEST_PROBLEM {
            return Err(Refusal::Input(format!(
                "{source:.200}: a problem holds at most {LARGEST_PROBLEM} bytes"
            )));
        }
    }
    Ok(Chunk { job: JobId(job), number: chunk, inputs: records })
}

pub(crate) fn records_of(verdict: Verdict) -> Finished {
    let verdict = wire::encode_verdict(verdict);
    let blob = (verdict.encoded_len() > LARGEST_VERDICT_IN_ROW).then(|| verdict.encode_to_vec());
    let blob_bytes = blob.as_ref().map_or(0, |blob| blob.len() as u64);
    Finished {
        result: Stored { verdict: blob.is_none().then_some(verdict), blob_bytes }.encode_to_vec(),
        blob,
    }
}

pub(crate) fn verdict_in(result: &[u8], blob: Option<&[u8]>) -> Result<Verdict, Faulty> {
    let Stored { verdict, blob_bytes } = Message::decode(result)?;
    wire::require(
        blob.map_or(0, |blob| blob.len() as u64) == blob_bytes,
        "its verdict is not of the stated size",
    )?;
    whole_verdict(verdict, blob)
}

/// Those of these items that are finished.
pub fn stored_rows(
    records: &dyn Records,
    items: RangeInclusive<u64>,
) -> impl Iterator<Item = Result<Row, ReadError>> {
    records.range(Table::Results, items).map(|record| {
        let (index, result) = record?;
        let blob = records.get(Table::Blobs, index)?;
        let verdict = verdict_in(&result, blob.as_deref()).map_err(|_| ReadError::Damaged)?;
        Ok(Row { index, problem: stored_problem(records, index)?.ok_or(ReadError::Damaged)?, verdict })
    })
}

pub fn stored_problem(records: &dyn Records, index: u64) -> Result<Option<Problem>, ReadError> {
    let input = records.get(Table::Inputs, index)?;
    Ok(input.as_deref().map(Message::decode).transpose()?.map(wire::decode_problem))
}

fn whole_verdict(in_row: Option<v1::ProblemVerdict>, blob: Option<&[u8]>) -> Result<Verdict, Faulty> {
    let verdict = in_row.or(blob.map(Message::decode).transpose()?);
    wire::decode_verdict(verdict.ok_or(Faulty("a row has no verdict"))?)
}

fn encode_batch(rows: Vec<StoredRow>, verdicts: Vec<v1::TreePiece>) -> Result<Vec<u8>, ReadError> {
    let mut batch = v1::ProblemRowBatch { rows: Vec::new(), verdicts };
    for StoredRow { index, input, result } in rows {
        let Stored { verdict, .. } = Message::decode(&*result)?;
        batch.rows.push(v1::ProblemRow { index, problem: Some(Message::decode(&*input)?), verdict });
    }
    Ok(batch.encode_to_vec())
}

/// Puts a stream of batches back together as rows.
#[derive(Default)]
pub struct RowDecoder {
    verdicts: Blobs,
}

impl RowDecoder {
    pub fn take(&mut self, batch: v1::ProblemRowBatch) -> impl Iterator<Item = Result<Row, Faulty>> {
        self.verdicts.add(batch.verdicts);
        batch.rows.into_iter().map(|v1::ProblemRow { index, problem, verdict }| {
            let verdict = whole_verdict(verdict, self.verdicts.take(index).as_deref())?;
            Ok(Row { index, problem: wire::decode_problem(problem.unwrap_or_default()), verdict })
        })
    }
}

#[cfg(test)]
mod tests {
    use std::ops::Range;

    use plymill_job_api::RecordIter;

    use super::*;

    /// Items from 1, whose inputs are empty.
    struct Store(Vec<Finished>);

    impl Records for Store {
        fn range(&self, table: Table, items: RangeInclusive<u64>) -> RecordIter {
            let record = |item| {
                if table == Table::Results { self.0[item as usize - 1].result.clone() } else { Vec::new() }
            };
            Box::new(Vec::from_iter(items.map(|item| Ok((item, record(item))))).into_iter())
        }

        fn part_of_blob(&self, item: u64, bytes: Range<usize>) -> Result<Vec<u8>, ReadError> {
            let blob = self.0[item as usize - 1].blob.as_deref().unwrap_or_default();
            Ok(blob[bytes.start..bytes.end.min(blob.len())].into())
        }
    }

    #[test]
    fn a_row_of_any_size_arrives_whole_in_messages_that_grpc_takes() {
        let verdicts = [9, 5 << 20, LARGEST_VERDICT_IN_ROW, 0]
            .map(|bytes| Verdict { message: Some("x".repeat(bytes)), ..Verdict::default() });
        let store = Store(verdicts.iter().cloned().map(records_of).collect());
        let Handler::Results { read, .. } = STREAM_ROWS.handler else { panic!("it streams results") };
        let (mut query, mut decoder) = (read(&[]).unwrap(), RowDecoder::default());
        let (mut sent, mut rows) = (0, Vec::new());
        while let Some(batch) = query.read(&store, sent + 1..=4).unwrap() {
            sent = batch.last;
            for message in batch.messages {
                assert!(message.len() < 2 << 20);
                rows.extend(
                    decoder.take(Message::decode(&*message).unwrap()).map(|row| row.unwrap().verdict),
                );
            }
        }
        assert!(rows == verdicts);
    }
}
