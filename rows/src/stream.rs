//! Streams a job's rows, one for each item. An item's blob goes ahead of its row, in pieces.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use plymill_job_api::{Batch, Job, JobId, ReadError, Records, ResultsQuery, Table};
use plymill_proto::{PIECE_BYTES, v1};

pub struct StoredRow {
    pub index: u64,
    pub input: Vec<u8>,
    pub result: Vec<u8>,
}

/// Makes a kind's own message of them.
type EncodeBatch = fn(Vec<StoredRow>, Vec<v1::TreePiece>) -> Result<Vec<u8>, ReadError>;

pub struct RowsQuery {
    request: v1::StreamRowsRequest,
    encode: EncodeBatch,
    /// The bytes of the next row's blob that have gone ahead of it.
    sent_of_blob: usize,
}

impl RowsQuery {
    /// Blobs are sent if the request asks for `trees`.
    pub fn new(request: v1::StreamRowsRequest, encode: EncodeBatch) -> Self {
        Self { request, encode, sent_of_blob: 0 }
    }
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
        let mut inputs = records.range(Table::Inputs, items.clone());
        let (mut rows, mut pieces) = (Vec::new(), Vec::new());
        let mut last = None;
        let mut bytes = 0;
        for result in records.range(Table::Results, items) {
            let (index, result) = result?;
            if self.request.trees {
                let offset = self.sent_of_blob;
                let piece = records.part_of_blob(index, offset..offset + PIECE_BYTES)?;
                let goes_on = piece.len() == PIECE_BYTES;
                self.sent_of_blob = if goes_on { offset + PIECE_BYTES } else { 0 };
                bytes += piece.len();
                let piece = v1::TreePiece { index, offset: offset as u64, bytes: piece };
                pieces.extend(Some(piece).filter(|piece| !piece.bytes.is_empty()));
                if goes_on {
                    last = Some(index - 1);
                    break;
                }
            }
            let input = inputs.find(|input| !matches!(input, Ok((earlier, _)) if *earlier != index));
            let (_, input) = input.ok_or(ReadError::Damaged)??;
            bytes += input.len() + result.len();
            rows.push(StoredRow { index, input, result });
            last = Some(index);
            if bytes >= Batch::BYTES {
                break;
            }
        }
        last.map(|last| Ok(Batch { messages: vec![(self.encode)(rows, pieces)?], last })).transpose()
    }
}

/// The blobs of rows that are still to come.
#[derive(Default)]
pub struct Blobs(BTreeMap<u64, Vec<u8>>);

impl Blobs {
    pub fn add(&mut self, pieces: Vec<v1::TreePiece>) {
        for piece in pieces {
            let blob = self.0.entry(piece.index).or_default();
            // A stream that broke starts the blob again.
            blob.truncate(piece.offset as usize);
            blob.extend(piece.bytes);
        }
    }

    pub fn take(&mut self, index: u64) -> Option<Vec<u8>> {
        self.0.remove(&index)
    }
}
