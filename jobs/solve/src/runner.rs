//! Answers the units of a lease, one after another.

use std::sync::Arc;

use plymill_job_api::{
    Answer, Answers, Control, Lease, Question, Resources, RunError, Runner, RunnerFactory,
};
use plymill_mate::{Searcher, Table, Unbuilt};
use plymill_proto::v1;
use plymill_tree::Size;

use crate::wire;

/// A worker's threads share one table.
pub(crate) fn factory(Resources { threads, memory }: Resources) -> RunnerFactory {
    let table = Arc::new(Table::new(memory, threads));
    Box::new(move || Box::new(Prover(Searcher::new(table.clone()))))
}

struct Prover(Searcher);

impl Runner for Prover {
    fn run(&mut self, lease: &Lease, answers: &mut Answers) -> Result<(), RunError> {
        lease.answer_in_order(answers, |question| self.answer(question, lease.control))
    }
}

impl Prover {
    fn answer(&mut self, question: &Question, control: &Control) -> Result<Option<Answer>, RunError> {
        Ok(match question {
            Question::Mate(question) => {
                let answer = self.0.answer(&wire::decode_question(question)?, control);
                Some(Answer::Mate(wire::encode_answer(&answer)))
            }
            Question::Subtree(question) => {
                match self.0.subtree(&wire::decode_subtree_question(question)?, Size::LIMIT, control) {
                    Err(Unbuilt::Cancelled) => None,
                    built => {
                        let tree = built.ok().as_ref().map(wire::encode_tree);
                        Some(Answer::Subtree(v1::SubtreeAnswer { tree }))
                    }
                }
            }
            Question::Review(question) => {
                let review = self.0.review(&wire::decode_review_question(question)?, control);
                (!control.is_cancelled()).then(|| Answer::Review(wire::encode_review(&review)))
            }
            _ => return Err(RunError::unknown_question()),
        })
    }
}
