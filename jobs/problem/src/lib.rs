//! The kind of job that solves composed problems. Each problem is an item: it is searched in slices, and then its
//! play is worked out.

mod calls;
mod checker;
mod compare;
mod forks;
mod planner;
mod replay;
mod runner;
mod settings;
mod summary;
#[cfg(test)]
mod tests;
mod unit;
mod wire;

use plymill_job_api::{
    Answer, BadAnswer, BadSettings, Call, Checker, Effort, Job, Kind, Nouns, Planner, Report, Resources,
    RunnerFactory, Spec, Summary,
};
use plymill_proto::v1::{ProblemSpec, job_spec};
use prost::Message;
use serde_json::Value;

pub use crate::calls::{RowDecoder, SOLVES_NONE, chunk_of, stored_problem, stored_rows};
pub use crate::settings::{DEFAULT_MAX_SOLUTIONS, MOST_SOLUTIONS};
pub use crate::wire::{Faulty, encode_problem};

/// An answer of more bytes takes over a millisecond to replay.
const LARGEST_SLIGHT_ANSWER: usize = 16 << 10;

pub struct Problems;

/// `None` for a job of another kind.
pub fn settings(spec: &Spec) -> Option<&ProblemSpec> {
    if let Some(job_spec::Kind::Problem(settings)) = &spec.kind { Some(settings) } else { None }
}

pub fn spec(settings: ProblemSpec) -> Spec {
    Spec { kind: Some(job_spec::Kind::Problem(settings)) }
}

fn own_settings(spec: &Spec) -> &ProblemSpec {
    settings(spec).expect("a kind is given only the settings that it owns")
}

impl Kind for Problems {
    fn name(&self) -> &'static str {
        "problem"
    }

    fn nouns(&self) -> Nouns {
        Nouns { item: "problem", blob: "verdict", ..Nouns::PLAIN }
    }

    fn owns(&self, spec: &Spec) -> bool {
        settings(spec).is_some()
    }

    fn calls(&self) -> Vec<Call> {
        vec![calls::APPEND_PROBLEMS, calls::STREAM_ROWS]
    }

    fn planner(&self, spec: &Spec, so_far: Option<&Summary>) -> Result<Box<dyn Planner>, BadSettings> {
        let so_far = so_far.and_then(summary::counts_in).cloned().unwrap_or_default();
        Ok(Box::new(planner::ProblemPlanner::new(settings::Settings::new(own_settings(spec))?, so_far)))
    }

    fn effort_to_verify(&self, answer: &Answer) -> Option<Effort> {
        let Answer::Problem(answer) = answer else { return None };
        Some(if answer.encoded_len() > LARGEST_SLIGHT_ANSWER { Effort::Heavy } else { Effort::Slight })
    }

    fn verify(&self, answer: Answer) -> Result<Report, BadAnswer> {
        let Answer::Problem(answer) = answer else { return Err(BadAnswer::wrong_kind()) };
        let answer = wire::decode_answer(answer)?;
        replay::answer(&answer)?;
        // Only a second worker can tell that no solution is missing.
        Ok(Report::on_trust(answer))
    }

    fn checker<'a>(&self, job: &'a Job) -> Result<Box<dyn Checker + 'a>, BadSettings> {
        Ok(Box::new(checker::RowChecker::new(job)?))
    }

    fn runners(&self, resources: Resources) -> RunnerFactory {
        runner::factory(resources)
    }

    fn settings_fields(&self, spec: &Spec) -> Value {
        summary::settings_fields(own_settings(spec))
    }

    fn summary_fields(&self, so_far: &Summary) -> Value {
        summary::counts_in(so_far).map(summary::fields).into()
    }

    fn summary_phrases(&self, job: &Job) -> Vec<String> {
        job.summary.as_ref().and_then(summary::counts_in).map_or_else(Vec::new, summary::phrases)
    }

    fn standing_phrases(&self, so_far: &Summary) -> Vec<String> {
        let searching = summary::counts_in(so_far).into_iter().flat_map(|counts| &counts.searching);
        searching.map(summary::standing).collect()
    }
}
