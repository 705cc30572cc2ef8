//! Checks one job of any kind: that its records are all there, and that its counts agree with them.

use plymill_job_api::{
    BadSettings, Checker, FileSource, FinishedItem, Job, JobId, JobState, Kind, Kinds, Planner, Table,
    guarded,
};

use super::{Findings, noun};
use crate::EngineError;
use crate::store::keys::RecordId;
use crate::store::{FileSlot, Store, StoreError};

pub(super) fn check(
    store: &Store,
    kinds: &Kinds,
    job: &Job,
    findings: &mut Findings,
) -> Result<(), StoreError> {
    let prepare = || {
        let kind = kinds.of(&job.spec).ok_or_else(|| BadSettings::new(EngineError::UnknownKind))?;
        Ok::<_, BadSettings>((&**kind, kind.planner(&job.spec, None)?, kind.checker(job)?))
    };
    let (kind, planner, checker) = match prepare() {
        Ok(prepared) => prepared,
        Err(cause) => {
            findings.fault(Some(job.id), None, format!("its settings are impossible: {cause}"));
            return Ok(());
        }
    };
    let mut check = JobCheck { store, job, id: job.id, kind, planner, checker, findings };
    check.inputs()?;
    check.results()?;
    check.progress()?;
    check.files()?;
    check.blobs()
}

struct JobCheck<'a> {
    store: &'a Store,
    job: &'a Job,
    id: JobId,
    kind: &'a dyn Kind,
    planner: Box<dyn Planner>,
    checker: Box<dyn Checker + 'a>,
    findings: &'a mut Findings,
}

impl JobCheck<'_> {
    fn inputs(&mut self) -> Result<(), StoreError> {
        let expected = self.checker.inputs();
        let mut next = 1;
        for record in self.store.inputs(self.id)? {
            let (item, input) = record?;
            if !(1..=expected).contains(&item) {
                self.fault(item, format!("it has an input, but the job has only {expected}"));
                continue;
            }
            self.absent_inputs(next, item - 1)?;
            next = item.saturating_add(1);
            if let Err(cause) = self.checker.input(&input) {
                self.fault(item, format!("the input does not decode: {cause}"));
            }
        }
        self.absent_inputs(next, expected)
    }

    /// A kind may let go of the inputs of finished items.
    fn absent_inputs(&mut self, mut first: u64, last: u64) -> Result<(), StoreError> {
        if !self.kind.keeps_inputs() && first <= last {
            for finished in self.store.records(self.id, Table::Results, first..=last) {
                let (item, _) = finished?;
                self.missing_inputs(first, item - 1);
                first = item.saturating_add(1);
            }
        }
        self.missing_inputs(first, last);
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
        let job = self.job;
        let faults_before = self.findings.fault_count;
        // Every item up to `unbroken` has a result.
        let mut done = 0;
        let mut unbroken = 0;
        for record in self.all(Table::Results) {
            let (item, result) = record?;
            if !self.is_item(item, Table::Results) {
                continue;
            }
            done += 1;
            unbroken += u64::from(item == unbroken + 1);
            let input = self.input_of(item)?;
            let blob = self.store.record(self.id, Table::Blobs, item)?;
            self.findings.results += 1;
            self.findings.blobs += u64::from(blob.is_some());
            let finished =
                FinishedItem { item, input: input.as_deref(), result: &result, blob: blob.as_deref() };
            if let Err(cause) = self.checker.result(finished) {
                self.fault(item, cause.to_string());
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
        let is_complete = [job.done, job.ready] == [job.total; 2] || self.checker.is_settled();
        if job.state == JobState::Done && !(job.sealed && is_complete) {
            self.job_fault(format!("it is called done, with {} of {} items ready", job.ready, job.total));
        }
        // After any other fault, the sums are bound to differ.
        if self.findings.fault_count == faults_before && !self.checker.summary_agrees() {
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
                let mut planner = self.kind.planner(&self.job.spec, None).map_err(|_| StoreError::Damaged)?;
                if !guarded(|| planner.open(item, &input, Some(&progress))).is_ok_and(|step| step.is_ok()) {
                    self.fault(item, "it cannot be resumed from its progress");
                }
            }
        }
        Ok(())
    }

    fn files(&mut self) -> Result<(), StoreError> {
        let noun = self.kind.nouns().file;
        let named = self.kind.files(&self.job.spec);
        for (place, slot) in FileSlot::ALL.into_iter().enumerate() {
            let stored = self.store.file(self.id, slot)?.filter(|file| !file.is_empty());
            self.findings.files += u64::from(stored.is_some());
            match (stored, named.get(place).filter(|file| file.source == FileSource::Own)) {
                (None, None) => {}
                (None, Some(_)) => self.job_fault(format!("its {noun} is missing")),
                (Some(bytes), Some(file)) if file.matches(&bytes) => {}
                (Some(_), _) => self.job_fault(format!("its {noun} does not match the hash in its settings")),
            }
        }
        Ok(())
    }

    fn blobs(&mut self) -> Result<(), StoreError> {
        for record in self.all(Table::Blobs) {
            let (item, _) = record?;
            if self.is_item(item, Table::Blobs) && !self.has_result(item)? {
                self.fault(item, format!("it has a {}, but no result", self.kind.nouns().blob));
            }
        }
        Ok(())
    }

    fn all(&self, table: Table) -> impl Iterator<Item = Result<(u64, Vec<u8>), StoreError>> + use<> {
        self.store.records(self.id, table, 0..=u64::MAX)
    }

    fn input_of(&self, item: u64) -> Result<Option<Vec<u8>>, StoreError> {
        self.store.input(self.id, self.planner.input_of(item))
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
                    noun(RecordId::Item(table, item), self.kind.nouns())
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
