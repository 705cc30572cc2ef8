//! The kind of job that proves forced mates. Each puzzle is an item: it is searched in slices, its stored
//! solution is audited, and its tree is built.

mod calls;
mod checker;
mod explorer;
mod planner;
mod report;
mod retry;
mod rows;
mod runner;
#[cfg(test)]
mod simulation;
mod summary;
mod tree_choice;
pub mod wire;

use plymill_job_api::{
    Answer, BadAnswer, BadSettings, Call, Checker, Effort, Job, Kind, Nouns, Planner, Report, Resources,
    RunnerFactory, Spec, Summary,
};
use plymill_proto::PRIORITIES;
use plymill_proto::v1::{Extent, SolveSpec, job_spec};
use serde_json::Value;

pub use crate::calls::{NO_ROWS, chunk_of};
pub use crate::explorer::{ExploreError, explore, tree_of_line};
pub use crate::retry::retry_of;
pub use crate::rows::RowDecoder;

/// How the finding `no_tree` begins if the cause is the size.
pub const TREE_TOO_LARGE: &str = "the tree passes the limit";

/// With the highest priority, it marks the job that judges a move which a person has tried in the browser.
pub const ATTEMPT_TITLE: &str = "a move tried in the browser";

/// A worker of the first release would build a subtree whole, whatever `--tree-time` says.
const TREE_SLICES: &str = "tree-slices";
/// It would take this extent for a proof.
const FASTEST_TREES: &str = "fastest-trees";

pub struct Solve;

/// `None` for a job of another kind.
pub fn settings(spec: &Spec) -> Option<&SolveSpec> {
    if let Some(job_spec::Kind::Solve(settings)) = &spec.kind { Some(settings) } else { None }
}

pub fn spec(settings: SolveSpec) -> Spec {
    Spec { kind: Some(job_spec::Kind::Solve(settings)) }
}

fn own_settings(spec: &Spec) -> &SolveSpec {
    settings(spec).expect("a kind is given only the settings that it owns")
}

impl Kind for Solve {
    fn name(&self) -> &'static str {
        "solve"
    }

    fn nouns(&self) -> Nouns {
        Nouns { item: "puzzle", blob: "tree", ..Nouns::PLAIN }
    }

    fn owns(&self, spec: &Spec) -> bool {
        settings(spec).is_some()
    }

    fn calls(&self) -> Vec<Call> {
        vec![calls::APPEND_PUZZLES, calls::STREAM_ROWS]
    }

    fn needs(&self, spec: &Spec) -> Vec<String> {
        let spec = own_settings(spec);
        let slices = (spec.trees.is_some() && spec.tree_seconds > 0.0).then_some(TREE_SLICES);
        let fastest = (spec.trees() == Extent::Fastest).then_some(FASTEST_TREES);
        slices.into_iter().chain(fastest).map(str::to_owned).collect()
    }

    fn skills(&self) -> &'static [&'static str] {
        &[TREE_SLICES, FASTEST_TREES]
    }

    fn is_fleeting(&self, job: &Job) -> bool {
        job.title == ATTEMPT_TITLE && job.priority == *PRIORITIES.end()
    }

    fn planner(&self, spec: &Spec, so_far: Option<&Summary>) -> Result<Box<dyn Planner>, BadSettings> {
        let so_far = so_far.and_then(summary::counts_in).cloned().unwrap_or_default();
        Ok(Box::new(planner::SolvePlanner::new(own_settings(spec), so_far)?))
    }

    fn effort_to_verify(&self, answer: &Answer) -> Option<Effort> {
        report::effort(answer)
    }

    fn verify(&self, answer: Answer) -> Result<Report, BadAnswer> {
        report::verify(answer)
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
        summary::counts_in(so_far)
            .into_iter()
            .flat_map(|counts| &counts.searching)
            .map(summary::standing)
            .collect()
    }
}
