//! The kind of job that finds the forced mates in games. Each block of games is an item, which is mined in slices.

mod blocks;
mod calls;
mod checker;
mod counts;
mod finds;
mod packing;
mod planner;
mod report;
mod runner;
mod settings;
#[cfg(test)]
mod tests;

use plymill_job_api::{
    Answer, BadAnswer, BadSettings, Call, Checker, Effort, Headway, Job, Kind, Nouns, Planner, Report,
    Resources, RunnerFactory, Spec, Summary,
};
use plymill_proto::v1::{MineSpec, job_spec};
use serde_json::Value;

pub use crate::blocks::{Blocks, ReadGame, source};
pub use crate::calls::{MINES_NOTHING, chunk_of, rows_in};
pub use crate::settings::{DEFAULT_HUNT, DEFAULT_MATE, LONGEST_HUNT, LONGEST_MATE};

pub struct Mine;

/// `None` for a job of another kind.
pub fn settings(spec: &Spec) -> Option<&MineSpec> {
    if let Some(job_spec::Kind::Mine(settings)) = &spec.kind { Some(settings) } else { None }
}

pub fn spec(settings: MineSpec) -> Spec {
    Spec { kind: Some(job_spec::Kind::Mine(settings)) }
}

fn own_settings(spec: &Spec) -> &MineSpec {
    settings(spec).expect("a kind is given only the settings that it owns")
}

impl Kind for Mine {
    fn name(&self) -> &'static str {
        "mine"
    }

    fn nouns(&self) -> Nouns {
        Nouns { item: "block", ..Nouns::PLAIN }
    }

    fn owns(&self, spec: &Spec) -> bool {
        settings(spec).is_some()
    }

    fn calls(&self) -> Vec<Call> {
        vec![calls::APPEND_GAMES, calls::STREAM_FINDS]
    }

    fn keeps_inputs(&self) -> bool {
        false
    }

    fn planner(&self, spec: &Spec, so_far: Option<&Summary>) -> Result<Box<dyn Planner>, BadSettings> {
        settings::mining(own_settings(spec))?;
        Ok(Box::new(planner::MinePlanner::new(counts::summary_in(so_far))))
    }

    fn effort_to_verify(&self, answer: &Answer) -> Option<Effort> {
        matches!(answer, Answer::Mine(_)).then_some(Effort::Heavy)
    }

    fn verify(&self, answer: Answer) -> Result<Report, BadAnswer> {
        let Answer::Mine(answer) = answer else { return Err(BadAnswer::wrong_kind()) };
        report::verify(answer).map(Report::on_trust)
    }

    fn checker<'a>(&self, job: &'a Job) -> Result<Box<dyn Checker + 'a>, BadSettings> {
        Ok(Box::new(checker::BlockChecker::new(job)))
    }

    fn runners(&self, resources: Resources) -> RunnerFactory {
        runner::factory(resources)
    }

    fn headway(&self, job: &Job) -> Headway {
        counts::headway(job)
    }

    fn settings_fields(&self, spec: &Spec) -> Value {
        settings::fields(own_settings(spec))
    }

    fn summary_fields(&self, so_far: &Summary) -> Value {
        counts::fields(counts::counts_in(Some(so_far)))
    }

    fn summary_phrases(&self, job: &Job) -> Vec<String> {
        counts::phrases(counts::counts_in(job.summary.as_ref()), own_settings(&job.spec))
    }

    fn standing_phrases(&self, so_far: &Summary) -> Vec<String> {
        vec![counts::standing(counts::counts_in(Some(so_far)))]
    }
}
