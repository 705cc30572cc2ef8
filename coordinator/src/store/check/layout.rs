//! Checks the keys: each means something, belongs to a job, and follows the piece before it.

use super::Findings;
use crate::store::changes::PIECE_BYTES;
use crate::store::keys::{self, Key};
use crate::store::{NETWORK_BLOBS, Store, StoreError, Table};

pub(super) fn check(store: &Store, findings: &mut Findings) -> Result<(), StoreError> {
    let last_job = store.last_job()?;
    // The job whose records are being read, and whether it exists.
    let mut owner = None;
    // The record that the last piece belonged to, and the number of its next piece if it can have one.
    let mut previous = None;
    for entry in store.db.iter() {
        let (key, value) = entry?;
        match Key::parse(&key) {
            None => findings.fault(
                None,
                None,
                format!("the key {:.100} means nothing", key.escape_ascii().to_string()),
            ),
            Some(Key::Job(job)) if job > last_job => {
                findings.fault(
                    Some(job),
                    None,
                    format!("its id would be used again: the last is given as {}", last_job.0),
                );
            }
            Some(Key::Job(job)) if store.is_deleted(job)? => {
                findings.fault(Some(job), None, "it is also marked as deleted");
            }
            Some(Key::Version | Key::LastJob | Key::Commits | Key::Job(_) | Key::Deleted) => {}
            Some(Key::Piece { job, table, item, piece }) => {
                if owner.is_none_or(|(known, _)| known != job) {
                    let exists = store.db.contains_key(keys::of_job(keys::JOBS, job))?;
                    if !exists && !store.is_deleted(job)? {
                        findings.fault(
                            Some(job),
                            Some(item),
                            "there is no such job, but it has records from this item on",
                        );
                    }
                    owner = Some((job, exists));
                }
                let record = (job, table, item);
                let expected =
                    previous.filter(|(earlier, _)| *earlier == record).map_or(Some(0), |(_, next)| next);
                let too_long = value.len() > PIECE_BYTES && table != Table::Progress;
                if owner == Some((job, true)) && (expected != Some(piece) || too_long) {
                    let is_network = table == Table::Blobs && NETWORK_BLOBS.contains(&item);
                    let (item, noun) =
                        if is_network { (None, "network") } else { (Some(item), table.noun()) };
                    findings.fault(Some(job), item, format!("the {noun} is not whole at piece {piece}"));
                }
                previous = Some((record, piece.checked_add(1).filter(|_| value.len() >= PIECE_BYTES)));
            }
        }
    }
    Ok(())
}
