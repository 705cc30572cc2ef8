//! Self-play: one network against itself, for training data.

mod runner;
mod spec;
mod summary;

use plymill_job_api::{
    Answer, BadAnswer, BadSettings, Call, Checker, Effort, Handler, Intake, Job, JobFile, JobId, Kind,
    LoadedFile, Nouns, Planner, Refusal, Report, Resources, RunError, RunnerFactory, Spec, Summary,
};
use plymill_proto::v1::{SelfPlaySpec, SelfPlaySummary, job_spec};
use serde_json::Value;

pub use self::spec::{decode_settings, encode_settings, network_name};
pub use self::summary::{add, count, describe, pace, sums_of};
use crate::bulk::{self, GameChecker, GamesPlanner, GamesUpload, Tally};
use crate::{EXACT_ENDINGS, Inference, OWN_SETTINGS, networks};

const NAME: &str = "selfplay";

const CREATE: Call = Call {
    path: "/plymill.v1.Jobs/CreateSelfPlayJob",
    handler: Handler::Create {
        begin: || GamesUpload::begin(NAME, |spec| settings(spec).map(spec::schedule)),
    },
};

pub struct SelfPlay {
    pub inference: Inference,
}

/// `None` for a job of another kind.
pub fn settings(spec: &Spec) -> Option<&SelfPlaySpec> {
    if let Some(job_spec::Kind::SelfPlay(settings)) = &spec.kind { Some(settings) } else { None }
}

pub fn spec(settings: SelfPlaySpec) -> Spec {
    Spec { kind: Some(job_spec::Kind::SelfPlay(settings)) }
}

impl Kind for SelfPlay {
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
        Err(Refusal::Input("a self-play job is made with CreateSelfPlayJob".into()))
    }

    fn needs(&self, spec: &Spec) -> Vec<String> {
        let spec = settings(spec).expect(OWN_SETTINGS);
        crate::needs(
            &spec.network_needs,
            spec.settings.as_ref().is_some_and(|settings| settings.exact_endings),
        )
    }

    /// These and the equipment stand for the other kinds that play games too.
    fn skills(&self) -> &'static [&'static str] {
        &[EXACT_ENDINGS, networks::PATTERNS]
    }

    fn equipment(&self) -> Vec<String> {
        Vec::from_iter(self.inference.onnx.as_ref().map(|_| networks::ONNX.into()))
    }

    fn files(&self, spec: &Spec) -> Vec<JobFile> {
        bulk::files(spec)
    }

    fn planner(&self, spec: &Spec, so_far: Option<&Summary>) -> Result<Box<dyn Planner>, BadSettings> {
        let schedule = spec::schedule(settings(spec).expect(OWN_SETTINGS))?;
        Ok(Box::new(GamesPlanner::new(schedule, SelfPlaySummary::default(), so_far)))
    }

    fn effort_to_verify(&self, answer: &Answer) -> Option<Effort> {
        bulk::effort_to_verify(answer)
    }

    fn verify(&self, answer: Answer) -> Result<Report, BadAnswer> {
        bulk::verify(answer)
    }

    fn checker<'a>(&self, job: &'a Job) -> Result<Box<dyn Checker + 'a>, BadSettings> {
        let schedule = spec::schedule(settings(&job.spec).expect(OWN_SETTINGS))?;
        Ok(Box::new(GameChecker::new(schedule, SelfPlaySummary::default(), job)?))
    }

    fn load_file(&self, bytes: Vec<u8>) -> Result<LoadedFile, RunError> {
        self.inference.load(&bytes)
    }

    fn runners(&self, resources: Resources) -> RunnerFactory {
        let adjudicator = bulk::adjudicator(&resources);
        Box::new(move || Box::new(runner::BatchRunner(plymill_pawnwars::SelfPlay::new(adjudicator.clone()))))
    }

    fn settings_fields(&self, spec: &Spec) -> Value {
        spec::fields(settings(spec).expect(OWN_SETTINGS))
    }

    fn summary_fields(&self, so_far: &Summary) -> Value {
        SelfPlaySummary::in_summary(so_far).map(summary::fields).into()
    }

    fn summary_phrases(&self, job: &Job) -> Vec<String> {
        let sums = sums_of(job);
        let pace = job.seconds().map(|seconds| pace(job.done, sums.simulations, seconds));
        vec![describe(&sums), pace.unwrap_or_default()]
    }
}
