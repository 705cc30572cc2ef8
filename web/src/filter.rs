//! Reads the rows that match a filter, and passes over the blocks that are known to have none.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::sync::{Mutex, MutexGuard, PoisonError};

use plymill_job_api::{JobId, ReadError, Records, Table};
use plymill_puzzles::{Row, Selectable, Selector, SelectorOf};
use prost::Message;
use serde::Deserialize;

use crate::paging::stretches;
use crate::{Answer, Refusal};

pub(crate) const ROWS_PER_BLOCK: u64 = 256;
/// A hundred million rows, in about 20 MB.
const MOST_KNOWN_BLOCKS: usize = 400_000;

/// Each is a list as for `--only`, and a row must match both.
#[derive(Deserialize)]
pub(crate) struct Lists {
    status: Option<String>,
    finding: Option<String>,
}

#[derive(Default)]
pub(crate) struct Filter(Vec<Selector>);

impl Lists {
    pub(crate) fn selectors<S: Selectable>(&self) -> Answer<Vec<SelectorOf<S>>> {
        let lists = self.status.iter().chain(&self.finding).filter(|list| !list.is_empty());
        lists.map(|list| list.parse()).collect::<Result<_, _>>().map_err(Refusal::invalid)
    }

    pub(crate) fn filter(&self) -> Answer<Filter> {
        self.selectors().map(Filter)
    }
}

impl Filter {
    fn could_match(&self, present: Selector) -> bool {
        self.0.iter().all(|selector| selector.overlaps(present))
    }
}

/// Indices that lie in one block.
pub(crate) struct Block(pub RangeInclusive<u64>);

pub(crate) fn blocks(items: RangeInclusive<u64>) -> impl DoubleEndedIterator<Item = Block> {
    stretches(items, ROWS_PER_BLOCK).map(Block)
}

/// The statuses and findings of each block that has been read with all its rows. A result never changes.
#[derive(Default)]
pub(crate) struct KnownBlocks(Mutex<BTreeMap<(JobId, u64), Selector>>);

impl KnownBlocks {
    pub(crate) fn rows(
        &self,
        stored: impl Records,
        job: JobId,
        Block(items): Block,
        filter: &Filter,
    ) -> impl Iterator<Item = Result<Row, ReadError>> {
        let block = (job, items.start() / ROWS_PER_BLOCK);
        let could_match = self.known().get(&block).is_none_or(|present| filter.could_match(*present));
        let records = could_match.then(|| stored.range(Table::Results, items));
        let mut present = Selector::default();
        let mut finished = 0;
        let row = move |record: Result<(u64, Vec<u8>), ReadError>| {
            let (index, verdict) = record?;
            let verdict = plymill_rows::decode_verdict(Message::decode(&*verdict)?);
            present = present.with(&verdict);
            finished += 1;
            if finished == ROWS_PER_BLOCK {
                self.remember(block, present);
            }
            if !filter.0.iter().all(|selector| selector.matches(&verdict)) {
                return Ok(None);
            }
            let puzzle = stored.get(Table::Inputs, index)?.ok_or(ReadError::Damaged)?;
            Ok(Some(Row { index, puzzle: plymill_rows::decode_puzzle(Message::decode(&*puzzle)?), verdict }))
        };
        records.into_iter().flatten().map(row).filter_map(Result::transpose)
    }

    fn remember(&self, block: (JobId, u64), present: Selector) {
        let mut known = self.known();
        if known.len() >= MOST_KNOWN_BLOCKS {
            known.clear();
        }
        known.insert(block, present);
    }

    fn known(&self) -> MutexGuard<'_, BTreeMap<(JobId, u64), Selector>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[cfg(test)]
mod tests {
    use plymill_job_api::RecordIter;
    use plymill_puzzles::{Finding, FindingKind, Status, Verdict};

    use super::*;

    const ROWS: u64 = 1500;

    struct Stored<'a>(&'a BTreeMap<(JobId, u64), Verdict>, JobId);

    impl Records for Stored<'_> {
        fn range(&self, table: Table, items: RangeInclusive<u64>) -> RecordIter {
            let record = |(&(_, index), verdict): (_, &Verdict)| match table {
                Table::Results => Ok((index, plymill_rows::encode_verdict(verdict.clone()).encode_to_vec())),
                _ => Ok((index, Vec::new())),
            };
            let found = self.0.range((self.1, *items.start())..=(self.1, *items.end()));
            Box::new(found.map(record).collect::<Vec<_>>().into_iter())
        }

        fn part_of_blob(&self, _: u64, _: std::ops::Range<usize>) -> Result<Vec<u8>, ReadError> {
            unreachable!("a filter reads no tree")
        }
    }

    fn rare_verdict(rng: &mut fastrand::Rng) -> Verdict {
        let status = if rng.u32(..200) == 0 { rng.choice(Status::ALL).unwrap() } else { Status::Mate };
        let kinds = FindingKind::ALL.into_iter().filter(|_| rng.u32(..500) == 0);
        let findings =
            kinds.map(|kind| Finding { kind, message: String::new(), ply: None, moves: Vec::new() });
        Verdict { status, findings: findings.collect(), ..Verdict::default() }
    }

    #[test]
    fn known_blocks_hide_no_row_while_jobs_fill_in_any_order() {
        let mut rng = fastrand::Rng::with_seed(1);
        let known = KnownBlocks::default();
        let mut waiting: Vec<_> =
            (1..=ROWS).flat_map(|index| [(JobId(1), index), (JobId(2), index)]).collect();
        rng.shuffle(&mut waiting);
        let mut stored = BTreeMap::new();
        for round in waiting.chunks(ROWS as usize - 5) {
            for &row in round {
                let is_last = waiting.len() - stored.len() <= 10;
                let mut verdict = rare_verdict(&mut rng);
                verdict.status = if is_last { Status::Unknown } else { verdict.status };
                stored.insert(row, verdict);
            }
            for _ in 0..60 {
                let job = JobId(rng.u64(1..=2));
                let items = rng.u64(..600)..=rng.u64(500..ROWS + 500);
                let status = rng.choice(Status::ALL).filter(|_| rng.bool());
                let kind = rng.choice(FindingKind::ALL).filter(|_| rng.bool());
                let names = status.map(Status::name).into_iter().chain(kind.map(FindingKind::name));
                let filter = Filter(names.map(|name| name.parse().unwrap()).collect());
                let found = blocks(items.clone())
                    .flat_map(|block| known.rows(Stored(&stored, job), job, block, &filter));
                let expected = stored.iter().filter(|((of, index), verdict)| {
                    (*of == job && items.contains(index))
                        && status.is_none_or(|status| verdict.status == status)
                        && kind.is_none_or(|kind| verdict.kinds().contains(&kind))
                });
                assert_eq!(
                    found.map(|row| row.unwrap().index).collect::<Vec<_>>(),
                    expected.map(|((_, index), _)| *index).collect::<Vec<_>>()
                );
            }
        }
        assert_eq!(known.known().len(), 8, "each job has four whole blocks");
    }
}
