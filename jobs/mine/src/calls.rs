//! The calls that bring games in and finds out.

use std::ops::RangeInclusive;

use plymill_job_api::{
    Batch, Call, Chunk, Handler, Job, JobId, ReadError, Records, Refusal, ResultsQuery, Table,
};
use plymill_proto::v1;
use prost::Message;

use crate::packing::unpack;

const MOST_BLOCKS_PER_CHUNK: usize = 1000;
/// So that a lease fits in a message.
const LARGEST_BLOCK: usize = 2 << 20;
/// Said of a job of another kind.
pub const MINES_NOTHING: &str = "mines no games";

pub(crate) const APPEND_GAMES: Call = Call {
    path: "/plymill.v1.Jobs/AppendGames",
    handler: Handler::Append {
        read: |request| chunk_of(Message::decode(request)?),
        other_kind: MINES_NOTHING,
    },
};

pub(crate) const STREAM_FINDS: Call = Call {
    path: "/plymill.v1.Jobs/StreamFinds",
    handler: Handler::Results {
        read: |request| Ok(Box::new(FindsQuery { request: Message::decode(request)?, begun: None })),
        other_kind: MINES_NOTHING,
    },
};

pub fn chunk_of(
    v1::AppendGamesRequest { job, chunk, blocks }: v1::AppendGamesRequest,
) -> Result<Chunk, Refusal> {
    let inputs = Vec::from_iter(blocks.iter().map(Message::encode_to_vec));
    if inputs.len() > MOST_BLOCKS_PER_CHUNK || inputs.iter().any(|input| input.len() > LARGEST_BLOCK) {
        return Err(Refusal::Input(format!(
            "a chunk holds at most {MOST_BLOCKS_PER_CHUNK} blocks, each of at most {LARGEST_BLOCK} bytes"
        )));
    }
    Ok(Chunk { job: JobId(job), number: chunk, inputs })
}

/// All the rows in a block's result. Their `index` is left to the reader to count.
pub fn rows_in(result: &[u8]) -> Result<Vec<v1::Row>, ReadError> {
    let slices = v1::MinedBlock::decode(result)?.slices;
    Ok(slices.iter().map(rows_of_slice).collect::<Result<Vec<_>, _>>()?.into_iter().flatten().collect())
}

fn rows_of_slice(slice: &v1::mined_block::Slice) -> Result<Vec<v1::Row>, ReadError> {
    unpack(&slice.packed).map(|batch: v1::RowBatch| batch.rows).map_err(|_| ReadError::Damaged)
}

struct FindsQuery {
    request: v1::StreamFindsRequest,
    begun: Option<Begun>,
}

/// A block that is being sent.
struct Begun {
    block: u64,
    offset: u64,
    slices: std::vec::IntoIter<v1::mined_block::Slice>,
}

impl ResultsQuery for FindsQuery {
    fn job(&self) -> JobId {
        JobId(self.request.job)
    }

    fn after(&self, _: &Job) -> u64 {
        self.request.after
    }

    fn waits(&self) -> bool {
        !self.request.no_wait
    }

    /// One slice at a time.
    fn read(
        &mut self,
        records: &dyn Records,
        items: RangeInclusive<u64>,
    ) -> Result<Option<Batch>, ReadError> {
        let Begun { block, offset, mut slices } = match self.begun.take() {
            Some(begun) => begun,
            None => {
                let Some((block, result)) = records.range(Table::Results, items).next().transpose()? else {
                    return Ok(None);
                };
                Begun { block, offset: 0, slices: v1::MinedBlock::decode(&*result)?.slices.into_iter() }
            }
        };
        let rows = rows_of_slice(&slices.next().ok_or(ReadError::Damaged)?)?;
        self.begun = (slices.len() > 0).then(|| Begun { block, offset: offset + rows.len() as u64, slices });
        let message = (!rows.is_empty()).then(|| v1::FindBatch { block, offset, rows }.encode_to_vec());
        Ok(Some(Batch { messages: Vec::from_iter(message), last: block - u64::from(self.begun.is_some()) }))
    }
}
