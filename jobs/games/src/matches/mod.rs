//! A match: two networks or UCI engines against each other, with each opening played from both sides.

mod engine;
mod runner;
mod spec;
mod summary;

use std::collections::BTreeMap;

use plymill_job_api::{
    Answer, BadAnswer, BadSettings, Call, Checker, Effort, Handler, Intake, Job, JobFile, JobId, Kind,
    LoadedFile, Nouns, Planner, Refusal, Report, Resources, RunError, RunnerFactory, Spec, Summary,
};
use plymill_proto::v1::{MatchSpec, MatchSummary, job_spec};
use serde_json::Value;

pub use self::engine::Program;
pub use self::spec::{
    ImpossibleMatch, check_engine_name, check_games, checked_sides, engines, is_repeatable,
};
pub(crate) use self::spec::{networks, players};
pub use self::summary::{decided_by, describe, rounded, score_of};
use crate::bulk::{self, GameChecker, GamesPlanner, GamesUpload, Tally};
use crate::{Inference, OWN_SETTINGS};

const NAME: &str = "match";

const CREATE: Call = Call {
    path: "/plymill.v1.Jobs/CreateMatchJob",
    handler: Handler::Create {
        begin: || GamesUpload::begin(NAME, |spec| settings(spec).map(spec::schedule)),
    },
};

/// UCI engines' programs, by the names that a worker's operator gave them.
pub type Programs = BTreeMap<String, Program>;

pub struct Match {
    pub inference: Inference,
    pub programs: Programs,
}

/// `None` for a job of another kind.
pub fn settings(spec: &Spec) -> Option<&MatchSpec> {
    if let Some(job_spec::Kind::MatchPlay(settings)) = &spec.kind { Some(settings) } else { None }
}

pub fn spec(settings: MatchSpec) -> Spec {
    Spec { kind: Some(job_spec::Kind::MatchPlay(settings)) }
}

fn engine_capability(name: &str) -> String {
    format!("engine:{name}")
}

impl Kind for Match {
    fn name(&self) -> &'static str {
        NAME
    }

    fn nouns(&self) -> Nouns {
        bulk::NOUNS
    }

    fn owns(&self, spec: &Spec) -> bool {
        settings(spec).is_some()
    }

    fn calls(&self) -> Vec<Call> {
        vec![CREATE, bulk::STREAM_GAMES]
    }

    fn admit(&self, _: &mut Spec, _: &dyn Fn(JobId) -> Option<Spec>) -> Result<Intake, Refusal> {
        Err(Refusal::Input("a match is made with CreateMatchJob".into()))
    }

    fn needs(&self, spec: &Spec) -> Vec<String> {
        let own = settings(spec).expect(OWN_SETTINGS);
        engines(spec)
            .map(engine_capability)
            .chain(crate::needs(&own.network_needs, own.exact_endings))
            .collect()
    }

    fn files(&self, spec: &Spec) -> Vec<JobFile> {
        bulk::files(spec)
    }

    fn planner(&self, spec: &Spec, so_far: Option<&Summary>) -> Result<Box<dyn Planner>, BadSettings> {
        let spec = settings(spec).expect(OWN_SETTINGS);
        Ok(Box::new(GamesPlanner::new(spec::schedule(spec)?, summary::blank(spec), so_far)))
    }

    fn effort_to_verify(&self, answer: &Answer) -> Option<Effort> {
        bulk::effort_to_verify(answer)
    }

    fn verify(&self, answer: Answer) -> Result<Report, BadAnswer> {
        bulk::verify(answer)
    }

    fn checker<'a>(&self, job: &'a Job) -> Result<Box<dyn Checker + 'a>, BadSettings> {
        let spec = settings(&job.spec).expect(OWN_SETTINGS);
        Ok(Box::new(GameChecker::new(spec::schedule(spec)?, summary::blank(spec), job)?))
    }

    fn equipment(&self) -> Vec<String> {
        self.programs.keys().map(|name| engine_capability(name)).collect()
    }

    fn load_file(&self, bytes: Vec<u8>) -> Result<LoadedFile, RunError> {
        self.inference.load(&bytes)
    }

    fn runners(&self, resources: Resources) -> RunnerFactory {
        let programs = self.programs.clone();
        let adjudicator = bulk::adjudicator(&resources);
        Box::new(move || Box::new(runner::MatchRunner::new(programs.clone(), adjudicator.clone())))
    }

    fn settings_fields(&self, spec: &Spec) -> Value {
        spec::fields(settings(spec).expect(OWN_SETTINGS))
    }

    fn summary_fields(&self, so_far: &Summary) -> Value {
        MatchSummary::in_summary(so_far).map(summary::fields).into()
    }

    fn summary_phrases(&self, job: &Job) -> Vec<String> {
        job.summary.as_ref().and_then(MatchSummary::in_summary).map_or_else(Vec::new, summary::phrases)
    }
}
