//! Checks the keys: each means something, belongs to a job, and follows the piece before it.

use plymill_job_api::{Kinds, Nouns, Table};

use super::{Findings, noun};
use crate::store::changes::PIECE_BYTES;
use crate::store::keys::{self, RecordId, StoreKey};
use crate::store::{JobRecord, Store, StoreError};

pub(super) fn check(store: &Store, kinds: &Kinds, findings: &mut Findings) -> Result<(), StoreError> {
    let last_job = store.last_job()?;
    // The job whose records are being read, and its nouns if it exists.
    let mut owner = None;
    // The record that the last piece belonged to, and the number of its next piece if it can have one.
    let mut previous = None;
    for entry in store.db.iter() {
        let (key, value) = entry?;
        match StoreKey::parse(&key) {
            None => findings.fault(
                None,
                None,
                format!("the key {:.100} means nothing", key.escape_ascii().to_string()),
            ),
            Some(StoreKey::Job(job)) if job > last_job => {
                findings.fault(
                    Some(job),
                    None,
                    format!("its id would be used again: the last is given as {}", last_job.0),
                );
            }
            Some(StoreKey::Job(job)) if store.is_deleted(job)? => {
                findings.fault(Some(job), None, "it is also marked as deleted");
            }
            Some(
                StoreKey::Version
                | StoreKey::LastJob
                | StoreKey::Commits
                | StoreKey::Job(_)
                | StoreKey::Deleted,
            ) => {}
            Some(StoreKey::Piece { job, record, piece }) => {
                let item = if let RecordId::Item(_, item) = record { Some(item) } else { None };
                if owner.is_none_or(|(known, _)| known != job) {
                    let stored = store.db.get(keys::of_job(keys::JOBS, job))?;
                    if stored.is_none() && !store.is_deleted(job)? {
                        findings.fault(
                            Some(job),
                            item,
                            "there is no such job, but it has records from this item on",
                        );
                    }
                    let nouns = |stored: sled::IVec| {
                        JobRecord::decode(&stored)
                            .map_or(Nouns::PLAIN, |stored| kinds.nouns(&stored.job.spec))
                    };
                    owner = Some((job, stored.map(nouns)));
                }
                let expected = previous
                    .filter(|(earlier, _)| *earlier == (job, record))
                    .map_or(Some(0), |(_, next)| next);
                // Progress grows by appending, and the first release kept it in one piece.
                let is_progress = matches!(record, RecordId::Item(Table::Progress, _));
                let too_long = value.len() > PIECE_BYTES && !is_progress;
                if let Some((_, Some(nouns))) = owner
                    && (expected != Some(piece) || too_long)
                {
                    findings.fault(
                        Some(job),
                        item,
                        format!("the {} is not whole at piece {piece}", noun(record, nouns)),
                    );
                }
                previous = Some((
                    (job, record),
                    piece.checked_add(1).filter(|_| is_progress || value.len() >= PIECE_BYTES),
                ));
            }
        }
    }
    Ok(())
}
