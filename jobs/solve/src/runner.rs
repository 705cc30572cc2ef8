//! Answers the units of a lease, one after another.

use std::collections::VecDeque;
use std::hash::{BuildHasher, RandomState};
use std::sync::{Arc, Mutex, PoisonError};

use plymill_job_api::{
    Answer, Answers, Control, JobStamp, Lease, Question, Resources, RunError, Runner, RunnerFactory,
};
use plymill_mate::{Searcher, Table};

use crate::wire;

const MOST_SALTED_JOBS: usize = 256;

/// A worker's threads share one table.
pub(crate) fn factory(resources: Resources) -> RunnerFactory {
    let table = resources.shared(|| Table::new(resources.memory, resources.threads));
    let salts = Arc::new(Salts::default());
    Box::new(move || Box::new(Prover { searcher: Searcher::new(table.clone()), salts: salts.clone() }))
}

/// The jobs in which workers pass each other positions, the newest first. Each has a secret salt, which keeps
/// its table entries from every other job. All other jobs share the salt 0, and so the entries that this worker
/// has found by itself.
#[derive(Default)]
struct Salts(Mutex<VecDeque<(JobStamp, u64)>>);

impl Salts {
    fn of(&self, job: JobStamp, is_told: bool) -> u64 {
        let mut salts = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        match salts.iter().find(|(known, _)| *known == job) {
            Some(&(_, salt)) => salt,
            None if is_told => {
                let salt = RandomState::new().hash_one(job.id.0);
                salts.truncate(MOST_SALTED_JOBS - 1);
                salts.push_front((job, salt));
                salt
            }
            None => 0,
        }
    }
}

struct Prover {
    searcher: Searcher,
    salts: Arc<Salts>,
}

impl Runner for Prover {
    fn run(&mut self, lease: &Lease, answers: &mut Answers) -> Result<(), RunError> {
        let is_told = lease.questions.iter().any(|question| {
            matches!(question, Question::Mate(question)
                if question.share_from.is_some() || question.job_facts.is_some() || question.facts.is_some())
        });
        self.searcher.set_salt(self.salts.of(lease.job, is_told));
        lease.answer_in_order(answers, |question| self.answer(question, lease.control))
    }
}

impl Prover {
    fn answer(&mut self, question: &Question, control: &Control) -> Result<Option<Answer>, RunError> {
        Ok(match question {
            Question::Mate(question) => {
                let answer = self.searcher.answer(&wire::decode_question(question)?, control);
                Some(Answer::Mate(wire::encode_answer(&answer)))
            }
            // A review or a tree that is cancelled has paused, unless the coordinator knows nothing of slices.
            Question::Subtree(question) => {
                let answer = self.searcher.subtree(&wire::decode_subtree_question(question)?, control);
                let answer = wire::encode_subtree_answer(answer.map_err(RunError::new)?);
                (!answer.paused || question.nanoseconds.is_some()).then_some(Answer::Subtree(answer))
            }
            Question::Review(question) => {
                let review = self.searcher.review(&wire::decode_review_question(question)?, control);
                (review.is_paused || !control.is_cancelled())
                    .then(|| Answer::Review(wire::encode_review(&review)))
            }
            _ => return Err(RunError::unknown_question()),
        })
    }
}

#[cfg(test)]
mod tests {
    use std::time::Instant;

    use plymill_job_api::{Files, JobId};
    use plymill_proto::v1;

    use super::*;

    fn ask(runner: &mut dyn Runner, job: JobStamp, question: &v1::MateQuestion) -> v1::MateAnswer {
        let lease = Lease {
            job,
            spec: &crate::spec(v1::SolveSpec::default()),
            questions: &[Question::Mate(question.clone())],
            files: &Files::new(),
            control: &Control::default(),
            began: Instant::now(),
            is_draining: &|| false,
        };
        let mut answers = Vec::new();
        runner.run(&lease, &mut answers).unwrap();
        let Some((_, Answer::Mate(answer))) = answers.pop() else { panic!("it is a search") };
        answer
    }

    #[test]
    fn a_lie_that_is_passed_on_in_one_job_misleads_no_other_job_on_any_thread() {
        let worker = || factory(Resources::new(2, 16 << 20));
        let fed = JobStamp { id: JobId(1), created_unix_ms: 1 };
        let fen = "6k1/8/8/4K3/8/8/8/R7 w - -".into();
        let plain = v1::MateQuestion { fen, within: Some(5), nanoseconds: u64::MAX, ..Default::default() };
        let truth = ask(&mut *worker()(), fed, &v1::MateQuestion { share_from: Some(1), ..plain.clone() });
        let keys = truth.facts.unwrap().keys;
        // Each of these entries says that there is no mate within 200 moves.
        let lies = Some(v1::MateFacts { entries: vec![200; keys.len()], keys });
        for told in [
            v1::MateQuestion { job_facts: lies.clone(), ..plain.clone() },
            v1::MateQuestion { facts: lies, ..plain.clone() },
        ] {
            let threads = worker();
            let mut first = threads();
            assert_ne!(ask(&mut *first, fed, &told).known, truth.known);
            // The second has the same id, as after a restore.
            for later in [JobStamp { id: JobId(2), ..fed }, JobStamp { created_unix_ms: 2, ..fed }] {
                assert_eq!(ask(&mut *first, later, &plain).known, truth.known);
                assert_eq!(ask(&mut *threads(), later, &plain).known, truth.known);
            }
        }
    }
}
