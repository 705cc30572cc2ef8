//! Reads all of a stopped store, and names what is wrong in it.

mod job;
mod layout;
#[cfg(test)]
mod test_kind;
#[cfg(test)]
mod tests;

use std::path::Path;

use plymill_job_api::{JobId, Kinds, Nouns, Table};

use super::keys::RecordId;
use super::{JobRecord, Store, StoreError, keys};

const MOST_LISTED_FAULTS: usize = 1000;

/// What a check read, and what it found.
#[derive(Debug, Default)]
pub struct Findings {
    pub jobs: u64,
    pub results: u64,
    pub blobs: u64,
    pub files: u64,
    pub fault_count: u64,
    /// The first thousand.
    pub faults: Vec<Fault>,
}

#[derive(Debug)]
pub struct Fault {
    pub job: Option<u64>,
    pub item: Option<u64>,
    pub cause: String,
}

impl Findings {
    fn fault(&mut self, job: Option<JobId>, item: Option<u64>, cause: impl Into<String>) {
        self.fault_count += 1;
        if self.faults.len() < MOST_LISTED_FAULTS {
            self.faults.push(Fault { job: job.map(|job| job.0), item, cause: cause.into() });
        }
    }

    /// Takes damage as a fault that ends part of the check, and passes other errors on.
    fn despite_damage(
        &mut self,
        job: Option<JobId>,
        outcome: Result<(), StoreError>,
    ) -> Result<(), StoreError> {
        match outcome {
            Err(broken @ (StoreError::Broken(_) | StoreError::Lost(_))) => {
                self.fault(job, None, broken.to_string())
            }
            Err(StoreError::Damaged) => self.fault(job, None, "a record cannot be read"),
            other => return other,
        }
        Ok(())
    }
}

/// Fails only if the store cannot be looked at. Damage is among the findings.
pub fn check_store(folder: &Path, kinds: &Kinds) -> Result<Findings, StoreError> {
    let mut findings = Findings::default();
    let outcome = Store::open_existing(folder).and_then(|store| check(&store, kinds, &mut findings));
    findings.despite_damage(None, outcome).map(|()| findings).map_err(|error| error.in_folder(folder, false))
}

fn check(store: &Store, kinds: &Kinds, findings: &mut Findings) -> Result<(), StoreError> {
    let outcome = layout::check(store, kinds, findings);
    findings.despite_damage(None, outcome)?;
    for entry in store.db.scan_prefix([keys::JOBS]) {
        let (key, value) = entry?;
        let Some(keys::StoreKey::Job(id)) = keys::StoreKey::parse(&key) else { continue };
        findings.jobs += 1;
        match JobRecord::decode(&value) {
            Ok(JobRecord { job, .. }) if job.id == id => {
                let outcome = job::check(store, kinds, &job, findings);
                findings.despite_damage(Some(id), outcome)?;
            }
            Ok(JobRecord { job, .. }) => {
                findings.fault(Some(id), None, format!("its record is that of job {}", job.id))
            }
            Err(error) => findings.fault(Some(id), None, format!("its record does not decode: {error}")),
        }
    }
    Ok(())
}

/// What a message calls the record.
fn noun(record: RecordId, nouns: Nouns) -> &'static str {
    match record {
        RecordId::Item(Table::Inputs, _) => "input",
        RecordId::Item(Table::Progress, _) => "progress",
        RecordId::Item(Table::Results, _) => "result",
        RecordId::Item(Table::Blobs, _) => nouns.blob,
        RecordId::File(_) => nouns.file,
    }
}
