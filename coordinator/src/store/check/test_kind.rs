//! The least of a kind that the check needs. Every record is a word, which is sound unless it is `bad`.

use plymill_job_api::{
    Answer, BadAnswer, BadRecord, BadSettings, Checker, Comparison, Effort, FileSource, Finished,
    FinishedItem, Job, JobFile, Kind, Nouns, Planner, Question, Report, Resources, RunnerFactory, Source,
    Spec, Step, Summary, UnitId, WorkerId,
};
use plymill_proto::v1::{Extension, job_spec};
use serde_json::Value;
use sha2::{Digest, Sha256};

pub(super) const BAD: &[u8] = b"bad";
pub(super) const FILE: [u8; 3000] = [7; 3000];

pub(super) fn spec() -> Spec {
    Spec { kind: Some(job_spec::Kind::Extension(Extension::default())) }
}

pub(super) fn summary(results: u8) -> Summary {
    Summary::Extension(Extension { kind: String::new(), message: vec![results] })
}

fn check(record: &[u8]) -> Result<(), BadRecord> {
    if record == BAD { Err(BadRecord::new("it is bad")) } else { Ok(()) }
}

pub(super) struct Words;

impl Kind for Words {
    fn name(&self) -> &'static str {
        "words"
    }

    fn nouns(&self) -> Nouns {
        Nouns { item: "word", blob: "tree", file: "network" }
    }

    fn owns(&self, given: &Spec) -> bool {
        *given == spec()
    }

    fn files(&self, _: &Spec) -> Vec<JobFile> {
        let hash = Sha256::digest(FILE).iter().map(|byte| format!("{byte:02x}")).collect();
        vec![JobFile { hash, source: FileSource::Own, most_bytes: FILE.len() }]
    }

    fn planner(&self, _: &Spec, _: Option<&Summary>) -> Result<Box<dyn Planner>, BadSettings> {
        Ok(Box::new(Self))
    }

    fn checker<'a>(&self, job: &'a Job) -> Result<Box<dyn Checker + 'a>, BadSettings> {
        Ok(Box::new(Counter { job, results: 0 }))
    }

    fn effort_to_verify(&self, _: &Answer) -> Option<Effort> {
        None
    }

    fn verify(&self, _: Answer) -> Result<Report, BadAnswer> {
        unreachable!("the check hears no answers")
    }

    fn runners(&self, _: Resources) -> RunnerFactory {
        unreachable!("the check runs nothing")
    }

    fn settings_fields(&self, _: &Spec) -> Value {
        Value::Null
    }

    fn summary_fields(&self, _: &Summary) -> Value {
        Value::Null
    }

    fn summary_phrases(&self, _: &Job) -> Vec<String> {
        Vec::new()
    }
}

impl Planner for Words {
    fn open(&mut self, _: u64, _: &[u8], progress: Option<&[u8]>) -> Result<Step, BadRecord> {
        progress.map_or(Ok(()), check).map(|()| Step::Open(Vec::new()))
    }

    fn question(&mut self, _: UnitId, _: WorkerId) -> Question {
        unreachable!("the check asks nothing")
    }

    fn accept(&mut self, _: UnitId, _: Report, _: Source) -> Result<Step, BadAnswer> {
        unreachable!("the check asks nothing")
    }

    fn compare(&self, _: UnitId, _: [&Report; 2], _: bool) -> Comparison {
        Comparison::Incomparable
    }

    fn give_up(&mut self, _: u64, _: &str) -> Finished {
        unreachable!("the check finishes nothing")
    }

    fn summary(&self) -> Summary {
        summary(0)
    }
}

struct Counter<'a> {
    job: &'a Job,
    results: u8,
}

impl Checker for Counter<'_> {
    fn inputs(&self) -> u64 {
        self.job.total
    }

    fn input(&self, input: &[u8]) -> Result<(), BadRecord> {
        check(input)
    }

    fn result(&mut self, finished: FinishedItem) -> Result<(), BadRecord> {
        self.results += 1;
        check(finished.result)?;
        check(finished.blob.ok_or_else(|| BadRecord::new("the tree is missing"))?)
    }

    fn summary_agrees(&self) -> bool {
        self.job.summary == Some(summary(self.results))
    }
}
