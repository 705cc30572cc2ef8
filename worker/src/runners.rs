//! Runs one thread's leases, each with the runner of its job's kind.

use std::collections::BTreeMap;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;
use std::time::Instant;

use plymill_job_api::{
    Answer, Answers, JobId, JobStamp, Kinds, Lease, Question, Resources, RunError, Runner, RunnerFactory,
};
use plymill_proto::v1;
use tokio::sync::watch;

use crate::Directive;
use crate::pool::Task;

/// What all threads make their runners from.
pub(crate) struct Factories {
    kinds: Kinds,
    by_kind: BTreeMap<&'static str, RunnerFactory>,
}

impl Factories {
    pub(crate) fn new(kinds: &Kinds, resources: &Resources) -> Self {
        let by_kind = kinds.iter().map(|kind| (kind.name(), kind.runners(resources.clone()))).collect();
        Self { kinds: kinds.clone(), by_kind }
    }
}

pub(crate) struct Runners {
    factories: Arc<Factories>,
    directives: watch::Receiver<Directive>,
    by_kind: BTreeMap<&'static str, Box<dyn Runner>>,
}

impl Runners {
    pub(crate) fn new(factories: Arc<Factories>, directives: watch::Receiver<Directive>) -> Self {
        Self { factories, directives, by_kind: BTreeMap::new() }
    }

    /// The units without a result are handed back.
    pub(crate) fn run(&mut self, task: &mut Task) -> Vec<v1::UnitResult> {
        let mut answers = Answers::new();
        let questions = task.lease.units.iter_mut().map(|unit| unit.question.take()).collect();
        let outcome = panic::catch_unwind(AssertUnwindSafe(|| self.answer(task, questions, &mut answers)));
        let panicked = |_| Err(RunError::new("the worker panicked; its log has the details"));
        let units = &task.lease.units;
        if let Err(cause) = outcome.unwrap_or_else(panicked) {
            let unanswered =
                (0..units.len()).find(|place| answers.iter().all(|(answered, _)| answered != place));
            answers.extend(unanswered.map(|place| (place, Answer::Failure(cause.to_string()))));
        }
        let result = |(place, answer): (usize, _)| {
            Some(v1::UnitResult { id: units.get(place)?.id, outcome: Some(answer) })
        };
        answers.into_iter().filter_map(result).collect()
    }

    fn answer(
        &mut self,
        task: &Task,
        questions: Option<Vec<Question>>,
        answers: &mut Answers,
    ) -> Result<(), RunError> {
        let unknown_kind = || RunError::new("this worker does not know the job's kind");
        let spec = task.lease.spec.as_ref().ok_or_else(unknown_kind)?;
        let kind = self.factories.kinds.of(spec).ok_or_else(unknown_kind)?.name();
        let lease = Lease {
            job: JobStamp { id: JobId(task.lease.job), created_unix_ms: task.lease.job_created_unix_ms },
            spec,
            questions: &questions.ok_or_else(RunError::unknown_question)?,
            files: task.files.as_ref().map_err(RunError::clone)?,
            control: &task.held.control,
            began: Instant::now(),
            is_draining: &|| *self.directives.borrow() != Directive::Work,
        };
        // It is put back only if it did not fail.
        let mut runner = self.by_kind.remove(kind).unwrap_or_else(&self.factories.by_kind[kind]);
        runner.run(&lease, answers)?;
        self.by_kind.insert(kind, runner);
        Ok(())
    }
}
