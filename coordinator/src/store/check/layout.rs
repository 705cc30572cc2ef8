//! Checks the keys: each means something, belongs to a job, and follows the piece before it.

use std::ops::RangeInclusive;

use plymill_job_api::{JobId, Kinds, Nouns, Table};

use super::{Findings, noun};
use crate::store::changes::PIECE_BYTES;
use crate::store::keys::{self, RecordId, StoreKey};
use crate::store::{JobRecord, Store, StoreError, packs};

pub(super) fn check(store: &Store, kinds: &Kinds, findings: &mut Findings) -> Result<(), StoreError> {
    let last_job = store.last_job()?;
    let mut check = RecordCheck { store, kinds, findings, owner: None, previous: None };
    for entry in store.db.iter() {
        let (key, value) = entry?;
        match StoreKey::parse(&key) {
            None => check.findings.fault(
                None,
                None,
                format!("the key {:.100} means nothing", key.escape_ascii().to_string()),
            ),
            Some(StoreKey::Job(job)) if job > last_job => {
                check.findings.fault(
                    Some(job),
                    None,
                    format!("its id would be used again: the last is given as {}", last_job.0),
                );
            }
            Some(StoreKey::Job(job)) if store.is_deleted(job)? => {
                check.findings.fault(Some(job), None, "it is also marked as deleted");
            }
            Some(
                StoreKey::Version
                | StoreKey::LastJob
                | StoreKey::Commits
                | StoreKey::Job(_)
                | StoreKey::Deleted,
            ) => {}
            Some(StoreKey::Piece { job, record, piece }) => check.piece(job, record, piece, &value)?,
            Some(StoreKey::Pack { job, table, items }) => check.pack(job, table, items, &value)?,
        }
    }
    Ok(())
}

struct RecordCheck<'a> {
    store: &'a Store,
    kinds: &'a Kinds,
    findings: &'a mut Findings,
    /// The job whose records are being read, and its nouns if it exists.
    owner: Option<(JobId, Option<Nouns>)>,
    /// The record that the last piece belonged to, and the number of its next piece if it can have one.
    previous: Option<((JobId, RecordId), Option<u32>)>,
}

impl RecordCheck<'_> {
    fn piece(&mut self, job: JobId, record: RecordId, piece: u32, value: &[u8]) -> Result<(), StoreError> {
        let item = if let RecordId::Item(_, item) = record { Some(item) } else { None };
        let expected =
            self.previous.filter(|(earlier, _)| *earlier == (job, record)).map_or(Some(0), |(_, next)| next);
        // Progress grows by appending, and the first release kept it in one piece.
        let is_progress = matches!(record, RecordId::Item(Table::Progress, _));
        let too_long = value.len() > PIECE_BYTES && !is_progress;
        if let Some(nouns) = self.nouns(job, item)?
            && (expected != Some(piece) || too_long)
        {
            let cause = format!("the {} is not whole at piece {piece}", noun(record, nouns));
            self.findings.fault(Some(job), item, cause);
        }
        self.previous =
            Some(((job, record), piece.checked_add(1).filter(|_| is_progress || value.len() >= PIECE_BYTES)));
        Ok(())
    }

    fn pack(
        &mut self,
        job: JobId,
        table: Table,
        items: RangeInclusive<u64>,
        value: &[u8],
    ) -> Result<(), StoreError> {
        let (first, last) = items.clone().into_inner();
        if let Some(nouns) = self.nouns(job, Some(first))? {
            let noun = noun(RecordId::Item(table, first), nouns);
            if let Some(((earlier_job, RecordId::Item(earlier_table, earlier)), _)) = self.previous
                && (earlier_job, earlier_table) == (job, table)
                && items.contains(&earlier)
            {
                self.findings.fault(Some(job), Some(earlier), format!("the {noun} is stored twice"));
            }
            if packs::unpack(items, value).is_err() {
                let cause = format!("the {noun}s from here to {last} are not whole");
                self.findings.fault(Some(job), Some(first), cause);
            }
        }
        self.previous = Some(((job, RecordId::Item(table, last)), None));
        Ok(())
    }

    /// `None` if there is no such job, which is a fault of its first record unless it is being deleted.
    fn nouns(&mut self, job: JobId, item: Option<u64>) -> Result<Option<Nouns>, StoreError> {
        if self.owner.is_none_or(|(known, _)| known != job) {
            let stored = self.store.db.get(keys::of_job(keys::JOBS, job))?;
            if stored.is_none() && !self.store.is_deleted(job)? {
                self.findings.fault(
                    Some(job),
                    item,
                    "there is no such job, but it has records from this item on",
                );
            }
            let nouns = |stored: sled::IVec| {
                JobRecord::decode(&stored).map_or(Nouns::PLAIN, |stored| self.kinds.nouns(&stored.job.spec))
            };
            self.owner = Some((job, stored.map(nouns)));
        }
        Ok(self.owner.and_then(|(_, nouns)| nouns))
    }
}
