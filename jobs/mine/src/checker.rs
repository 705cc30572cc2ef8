//! What the stored blocks and finds of a job must be.

use plymill_job_api::{BadRecord, Checker, FinishedItem, Job};
use plymill_proto::v1;
use prost::Message;

use crate::packing::unpack;
use crate::{counts, report};

pub(crate) struct BlockChecker<'a> {
    job: &'a Job,
    counted: v1::MineCounts,
}

impl<'a> BlockChecker<'a> {
    pub(crate) fn new(job: &'a Job) -> Self {
        Self { job, counted: v1::MineCounts::default() }
    }
}

impl Checker for BlockChecker<'_> {
    fn inputs(&self) -> u64 {
        self.job.total
    }

    fn input(&self, input: &[u8]) -> Result<(), BadRecord> {
        unpack::<v1::GameTexts>(&v1::GameBlock::decode(input)?.packed).map(drop)
    }

    fn result(&mut self, FinishedItem { result, blob, .. }: FinishedItem) -> Result<(), BadRecord> {
        let v1::MinedBlock { slices } = Message::decode(result)?;
        if blob.is_some() || slices.last().is_none_or(|last| last.next.is_some()) {
            return Err(BadRecord::new("it is not the finds of a whole block"));
        }
        for slice in slices {
            let v1::RowBatch { rows, .. } = unpack(&slice.packed)?;
            report::check_rows(&rows).map_err(BadRecord::new)?;
            self.counted =
                counts::sum([self.counted, counts::with_rows(slice.counts.unwrap_or_default(), &rows)]);
        }
        Ok(())
    }

    fn summary_agrees(&self) -> bool {
        self.counted == counts::counts_in(self.job.summary.as_ref())
    }
}
