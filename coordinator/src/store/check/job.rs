//! Checks one job of any kind: that its records are all there, and that its counts agree with them.

use plymill_net::content_hash;
use plymill_proto::v1::{self, JobState, job_spec::Kind};

use super::Findings;
use super::kinds::{self, Contents, Finished};
use crate::ids::JobId;
use crate::planner;
use crate::store::{NETWORK_BLOBS, Store, StoreError, Table};

pub(super) fn check(store: &Store, job: &v1::Job, findings: &mut Findings) -> Result<(), StoreError> {
    let id = JobId(job.id);
    let (planner, contents) = match planner::for_job(job).and_then(|planner| Ok((planner, kinds::of(job)?))) {
        Ok(both) => both,
        Err(cause) => {
            findings.fault(Some(id), None, format!("its settings are impossible: {cause}"));
            return Ok(());
        }
    };
    let mut check = JobCheck { store, job, id, planner, contents, findings };
    check.inputs()?;
    check.results()?;
    check.progress()?;
    check.blobs()
}

struct JobCheck<'a> {
    store: &'a Store,
    job: &'a v1::Job,
    id: JobId,
    planner: Box<dyn planner::Planner>,
    contents: Box<dyn Contents + 'a>,
    findings: &'a mut Findings,
}

impl JobCheck<'_> {
    fn inputs(&mut self) -> Result<(), StoreError> {
        let (expected, mut next) = (self.contents.inputs(), 1);
        for record in self.all(Table::Inputs) {
            let (item, input) = record?;
            if !(1..=expected).contains(&item) {
                self.fault(item, format!("it has an input, but the job has only {expected}"));
                continue;
            }
            self.missing_inputs(next, item - 1);
            next = item.saturating_add(1);
            if let Err(cause) = self.contents.input(&input) {
                self.fault(item, format!("the input does not decode: {cause}"));
            }
        }
        self.missing_inputs(next, expected);
        Ok(())
    }

    fn missing_inputs(&mut self, first: u64, last: u64) {
        if first == last {
            self.fault(first, "the input is missing");
        } else if first < last {
            self.fault(first, format!("the inputs from here to {last} are missing"));
        }
    }

    fn results(&mut self) -> Result<(), StoreError> {
        let (job, faults_before) = (self.job, self.findings.fault_count);
        // Every item up to `unbroken` has a result.
        let (mut done, mut unbroken) = (0, 0);
        for record in self.all(Table::Results) {
            let (item, result) = record?;
            if !self.is_item(item, Table::Results) {
                continue;
            }
            done += 1;
            unbroken += u64::from(item == unbroken + 1);
            let (input, blob) = (self.input_of(item)?, self.store.record(self.id, Table::Blobs, item)?);
            self.findings.results += 1;
            self.findings.trees += u64::from(blob.is_some());
            let finished = Finished { item, input: input.as_deref(), result: &result, blob: blob.as_deref() };
            if let Err(cause) = self.contents.result(finished) {
                self.fault(item, cause);
            }
        }
        if job.ready > unbroken {
            self.fault(
                unbroken + 1,
                format!("the result is missing, but the job is ready up to {}", job.ready),
            );
        }
        if job.done != done {
            self.job_fault(format!("it counts {} items as done, but holds {done} results", job.done));
        }
        if job.state() == JobState::Done && !(job.sealed && [job.done, job.ready] == [job.total; 2]) {
            self.job_fault(format!("it is called done, with {} of {} items ready", job.ready, job.total));
        }
        // After any other fault, the sums are bound to differ.
        if self.findings.fault_count == faults_before && !self.contents.summary_agrees() {
            self.job_fault("its summary is not the sum of its results");
        }
        Ok(())
    }

    fn progress(&mut self) -> Result<(), StoreError> {
        for record in self.all(Table::Progress) {
            let (item, progress) = record?;
            if !self.is_item(item, Table::Progress) {
                continue;
            }
            if self.has_result(item)? {
                self.fault(item, "it is finished, but still has progress");
            } else if let Some(input) = self.input_of(item)? {
                // A planner keeps what it opens, so each item gets its own.
                let mut planner = planner::for_job(self.job).map_err(|_| StoreError::Damaged)?;
                if planner.open(item, &input, Some(&progress)).is_err() {
                    self.fault(item, "it cannot be resumed from its progress");
                }
            }
        }
        Ok(())
    }

    fn blobs(&mut self) -> Result<(), StoreError> {
        // A move job only borrows its network.
        let hashes =
            self.job.kind().filter(|_| self.job.move_spec().is_none()).map_or_else(Vec::new, Kind::networks);
        for (at, blob) in NETWORK_BLOBS.into_iter().enumerate() {
            let network = self.store.record(self.id, Table::Blobs, blob)?.filter(|file| !file.is_empty());
            self.findings.networks += u64::from(network.is_some());
            match (network, hashes.get(at)) {
                (None, None) => {}
                (None, Some(_)) => self.job_fault("its network is missing"),
                (Some(file), Some(hash)) if content_hash(&file) == *hash => {}
                (Some(_), _) => self.job_fault("its network does not match the hash in its settings"),
            }
        }
        for record in self.store.records(self.id, Table::Blobs, NETWORK_BLOBS[0] + 1..=NETWORK_BLOBS[1] - 1) {
            let (item, _) = record?;
            if self.is_item(item, Table::Blobs) && !self.has_result(item)? {
                self.fault(item, "it has a tree, but no result");
            }
        }
        Ok(())
    }

    fn all(&self, table: Table) -> impl Iterator<Item = Result<(u64, Vec<u8>), StoreError>> + use<> {
        self.store.records(self.id, table, 0..=u64::MAX)
    }

    fn input_of(&self, item: u64) -> Result<Option<Vec<u8>>, StoreError> {
        self.store.record(self.id, Table::Inputs, self.planner.input_of(item))
    }

    fn has_result(&self, item: u64) -> Result<bool, StoreError> {
        Ok(self.store.record(self.id, Table::Results, item)?.is_some())
    }

    /// It is a fault if it is not.
    fn is_item(&mut self, item: u64, table: Table) -> bool {
        let exists = (1..=self.job.total).contains(&item);
        if !exists {
            self.fault(
                item,
                format!(
                    "the job has only {} items, so this {} belongs to none",
                    self.job.total,
                    table.noun()
                ),
            );
        }
        exists
    }

    fn fault(&mut self, item: u64, cause: impl Into<String>) {
        self.findings.fault(Some(self.id), Some(item), cause);
    }

    fn job_fault(&mut self, cause: impl Into<String>) {
        self.findings.fault(Some(self.id), None, cause);
    }
}
