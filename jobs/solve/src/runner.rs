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
pub(crate) fn factory(Resources { threads, memory }: Resources) -> RunnerFactory {
    let table = Arc::new(Table::new(memory, threads));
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
                (answer.paused.is_none() || question.nanoseconds.is_some()).then_some(Answer::Subtree(answer))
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
