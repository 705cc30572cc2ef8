//! A whole kind of job in one file. It counts the steps that the Collatz rule takes from each number to 1.
//! `docs/architecture.md` walks through it.

use std::collections::HashMap;
use std::ops::RangeInclusive;

use plymill_job_api::{
    Answer, Answers, BadAnswer, BadRecord, BadSettings, Batch, Call, Checker, Chunk, Comparison, Effort,
    Finished, FinishedItem, Handler, Job, JobId, Kind, Lease, Nouns, Offer, Planner, Progress, Question,
    ReadError, Records, Refusal, Report, Resources, ResultsQuery, RunError, Runner, RunnerFactory, Source,
    Spec, Step, Summary, Table, UnitId, WorkerId,
};
use plymill_proto::v1::{Extension, job_spec};
use prost::Message;
use serde_json::{Value, json};

const NAME: &str = "collatz";
pub(super) const APPEND: &str = "/collatz.Jobs/AppendNumbers";
/// Its request is the job's id.
pub(super) const STREAM: &str = "/collatz.Jobs/StreamWalks";

#[derive(Clone, Message)]
pub(super) struct Numbers {
    #[prost(uint64, tag = 1)]
    pub job: u64,
    #[prost(uint64, tag = 2)]
    pub chunk: u64,
    #[prost(uint32, repeated, tag = 3)]
    pub numbers: Vec<u32>,
}

/// How far a number has come. It serves as input, question, answer, progress and result.
#[derive(Clone, Copy, PartialEq, Message)]
pub(super) struct Walk {
    #[prost(uint64, tag = 1)]
    at: u64,
    #[prost(uint64, tag = 2)]
    pub steps: u64,
}

fn wrap(message: &impl Message) -> Extension {
    Extension { kind: NAME.into(), message: message.encode_to_vec() }
}

fn unwrap<M: Message + Default>(extension: &Extension) -> Option<M> {
    M::decode(&*extension.message).ok().filter(|_| extension.kind == NAME)
}

/// The one setting is the number of steps in a unit.
pub(super) fn spec(slice: u32) -> Spec {
    Spec { kind: Some(job_spec::Kind::Extension(wrap(&slice))) }
}

fn slice_of(spec: &Spec) -> Option<u32> {
    if let Some(job_spec::Kind::Extension(extension)) = &spec.kind { unwrap(extension) } else { None }
}

/// The summary is the sum of all steps.
fn steps_in(summary: Option<&Summary>) -> u64 {
    if let Some(Summary::Extension(extension)) = summary { unwrap(extension).unwrap_or(0) } else { 0 }
}

pub(super) struct Collatz;

impl Kind for Collatz {
    fn name(&self) -> &'static str {
        NAME
    }

    fn nouns(&self) -> Nouns {
        Nouns { item: "number", ..Nouns::PLAIN }
    }

    fn owns(&self, spec: &Spec) -> bool {
        slice_of(spec).is_some()
    }

    fn calls(&self) -> Vec<Call> {
        let query = |request: &[u8]| Ok(Box::new(Query(JobId(u64::decode(request)?))) as _);
        vec![
            Call {
                path: APPEND,
                handler: Handler::Append { read: chunk_of, other_kind: "takes no numbers" },
            },
            Call { path: STREAM, handler: Handler::Results { read: query, other_kind: "counts no steps" } },
        ]
    }

    fn planner(&self, spec: &Spec, summary: Option<&Summary>) -> Result<Box<dyn Planner>, BadSettings> {
        if slice_of(spec) == Some(0) {
            return Err(BadSettings::new("a slice has at least one step"));
        }
        Ok(Box::new(Walks { open: HashMap::new(), steps: steps_in(summary) }))
    }

    fn effort_to_verify(&self, answer: &Answer) -> Option<Effort> {
        matches!(answer, Answer::Extension(extension) if extension.kind == NAME).then_some(Effort::Slight)
    }

    fn verify(&self, answer: Answer) -> Result<Report, BadAnswer> {
        let Answer::Extension(extension) = answer else { return Err(BadAnswer::wrong_kind()) };
        unwrap::<Walk>(&extension).map(Report::on_trust).ok_or_else(BadAnswer::wrong_kind)
    }

    fn checker<'a>(&self, job: &'a Job) -> Result<Box<dyn Checker + 'a>, BadSettings> {
        Ok(Box::new(StoredWalks { job, steps: 0 }))
    }

    fn runners(&self, _: Resources) -> RunnerFactory {
        Box::new(|| Box::new(Walker))
    }

    fn settings_fields(&self, spec: &Spec) -> Value {
        json!({ "slice": slice_of(spec) })
    }

    fn summary_fields(&self, summary: &Summary) -> Value {
        json!({ "steps": steps_in(Some(summary)) })
    }

    fn summary_phrases(&self, job: &Job) -> Vec<String> {
        vec![format!("{} steps", steps_in(job.summary.as_ref()))]
    }
}

fn chunk_of(request: &[u8]) -> Result<Chunk, Refusal> {
    let Numbers { job, chunk, numbers } = Numbers::decode(request)?;
    if numbers.contains(&0) {
        return Err(Refusal::Input("0 never reaches 1".into()));
    }
    let inputs = numbers.into_iter().map(|number| Walk { at: number.into(), steps: 0 }.encode_to_vec());
    Ok(Chunk { job: JobId(job), number: chunk, inputs: inputs.collect() })
}

struct Query(JobId);

impl ResultsQuery for Query {
    fn job(&self) -> JobId {
        self.0
    }

    fn after(&self, _: &Job) -> u64 {
        0
    }

    fn waits(&self) -> bool {
        true
    }

    fn read(
        &mut self,
        records: &dyn Records,
        items: RangeInclusive<u64>,
    ) -> Result<Option<Batch>, ReadError> {
        let first = records.range(Table::Results, items).next().transpose()?;
        Ok(first.map(|(item, walk)| Batch { messages: vec![walk], last: item }))
    }
}

struct Walks {
    open: HashMap<u64, Walk>,
    steps: u64,
}

impl Walks {
    fn step(&mut self, item: u64, walk: Walk) -> Step {
        self.open.insert(item, walk);
        if walk.at == 1 { Step::Finished(self.finish(item)) } else { Step::Open(vec![Offer::default()]) }
    }

    fn finish(&mut self, item: u64) -> Finished {
        let walk = self.open.remove(&item).unwrap_or_default();
        self.steps += walk.steps;
        Finished { result: walk.encode_to_vec(), blob: None }
    }
}

impl Planner for Walks {
    fn open(&mut self, item: u64, input: &[u8], progress: Option<&[u8]>) -> Result<Step, BadRecord> {
        Ok(self.step(item, Walk::decode(progress.unwrap_or(input))?))
    }

    fn question(&mut self, unit: UnitId, _: WorkerId) -> Question {
        Question::Extension(wrap(&self.open[&unit.item]))
    }

    fn accept(&mut self, unit: UnitId, report: Report, _: Source) -> Result<Step, BadAnswer> {
        let walk: Walk = report.take()?;
        if walk.steps <= self.open[&unit.item].steps {
            return Err(BadAnswer::new("the walk has not gone on"));
        }
        Ok(self.step(unit.item, walk))
    }

    fn progress(&mut self, item: u64) -> Option<Progress> {
        Some(Progress::Replace(self.open[&item].encode_to_vec()))
    }

    fn compare(&self, _: UnitId, [one, other]: [&Report; 2], _: bool) -> Comparison {
        if one.get::<Walk>() == other.get() {
            Comparison::Agreed(one.clone())
        } else {
            Comparison::Contradiction
        }
    }

    fn give_up(&mut self, item: u64, _: &str) -> Finished {
        self.finish(item)
    }

    fn summary(&self) -> Summary {
        Summary::Extension(wrap(&self.steps))
    }
}

struct Walker;

impl Runner for Walker {
    fn run(&mut self, lease: &Lease, answers: &mut Answers) -> Result<(), RunError> {
        lease.answer_in_order(answers, |question| {
            let Question::Extension(extension) = question else { return Err(RunError::unknown_question()) };
            let mut walk: Walk = unwrap(extension).ok_or_else(RunError::unknown_question)?;
            let last = walk.steps + u64::from(slice_of(lease.spec).unwrap_or(1));
            while walk.at != 1 && walk.steps < last {
                walk.at = if walk.at.is_multiple_of(2) { walk.at / 2 } else { 3 * walk.at + 1 };
                walk.steps += 1;
                lease.control.add_nodes(1);
            }
            Ok(Some(Answer::Extension(wrap(&walk))))
        })
    }
}

struct StoredWalks<'a> {
    job: &'a Job,
    steps: u64,
}

impl Checker for StoredWalks<'_> {
    fn inputs(&self) -> u64 {
        self.job.total
    }

    fn input(&self, input: &[u8]) -> Result<(), BadRecord> {
        Ok(Walk::decode(input).map(drop)?)
    }

    fn result(&mut self, finished: FinishedItem) -> Result<(), BadRecord> {
        self.steps += Walk::decode(finished.result)?.steps;
        Ok(())
    }

    fn summary_agrees(&self) -> bool {
        self.steps == steps_in(self.job.summary.as_ref())
    }
}
