//! One move of a person's game: a job of one item, with one unit.

mod planner;
mod runner;
mod spec;

use std::sync::LazyLock;

use plymill_job_api::{
    Answer, BadAnswer, BadSettings, Checker, Contents, Effort, FileSource, Intake, Job, JobFile, JobId, Kind,
    LoadedFile, Nouns, Planner, Refusal, Report, Resources, RunError, RunnerFactory, Spec, Summary,
};
use plymill_net::{BUILT_IN_FILE, content_hash};
use plymill_proto::PRIORITIES;
use plymill_proto::v1::{MoveAnswer, MoveSpec, job_spec};
use serde_json::{Value, json};

pub use self::spec::{ImpossibleMove, checked_line, replay};
use crate::{Inference, NO_GAMES, OWN_SETTINGS, bulk, networks};

/// These two have marked the moves of a game in the browser since the first release.
pub const PAGE_TITLE: &str = "a move";
const PAGE_PRIORITY: i32 = *PRIORITIES.end();

pub struct BestMove {
    pub inference: Inference,
}

pub fn spec(settings: MoveSpec) -> Spec {
    Spec { kind: Some(job_spec::Kind::BestMove(settings)) }
}

/// `None` until the move has been found.
pub fn answer_in(summary: &Summary) -> Option<&MoveAnswer> {
    if let Summary::BestMove(answer) = summary {
        Some(answer).filter(|answer| !answer.uci.is_empty())
    } else {
        None
    }
}

fn settings(spec: &Spec) -> Option<&MoveSpec> {
    if let Some(job_spec::Kind::BestMove(settings)) = &spec.kind { Some(settings) } else { None }
}

/// The job whose network plays, unless the built-in one does.
fn lender(spec: &MoveSpec) -> Option<JobId> {
    (spec.network_job != 0).then_some(JobId(spec.network_job))
}

static BUILT_IN: LazyLock<String> = LazyLock::new(|| content_hash(BUILT_IN_FILE));

/// The hash of the network that plays. A job of an earlier release may name a built-in one that is gone.
fn network(spec: &MoveSpec) -> &str {
    if lender(spec).is_some() { &spec.network } else { &BUILT_IN }
}

impl Kind for BestMove {
    fn name(&self) -> &'static str {
        "move"
    }

    fn nouns(&self) -> Nouns {
        Nouns { item: "move", ..bulk::NOUNS }
    }

    fn owns(&self, spec: &Spec) -> bool {
        settings(spec).is_some()
    }

    /// A program that has asked for a move over gRPC may still come back for it.
    fn is_fleeting(&self, job: &Job) -> bool {
        (job.title.as_str(), job.priority) == (PAGE_TITLE, PAGE_PRIORITY)
    }

    /// Names the network that is to play, and stores no copy of it.
    fn admit(&self, spec: &mut Spec, spec_of: &dyn Fn(JobId) -> Option<Spec>) -> Result<Intake, Refusal> {
        let given = settings(spec).expect(OWN_SETTINGS);
        let (network, network_needs) = match lender(given) {
            None => (BUILT_IN.clone(), Vec::new()),
            Some(id) => {
                let mut theirs = spec_of(id).ok_or(Refusal::NoSuchJob(id))?;
                let hashes = bulk::networks(&theirs).ok_or(Refusal::OtherKind(id, NO_GAMES))?;
                let first = hashes.first().copied().unwrap_or_default().into();
                (first, bulk::network_needs(&mut theirs).map(std::mem::take).unwrap_or_default())
            }
        };
        *spec = self::spec(MoveSpec { network, network_needs, ..given.clone() });
        Ok(Intake::Whole(Contents { items: 1, inputs: vec![Vec::new()], files: Vec::new() }))
    }

    fn needs(&self, spec: &Spec) -> Vec<String> {
        let spec = settings(spec).expect(OWN_SETTINGS);
        let mut needs = crate::needs(&spec.network_needs, spec.exact_endings);
        needs.extend(lender(spec).is_none().then(|| networks::PATTERNS.into()));
        needs
    }

    fn files(&self, spec: &Spec) -> Vec<JobFile> {
        let spec = settings(spec).expect(OWN_SETTINGS);
        let source = lender(spec).map_or(FileSource::BuiltIn(BUILT_IN_FILE), FileSource::Job);
        Vec::from_iter(networks::named(network(spec)).map(|hash| networks::file(hash, source)))
    }

    fn planner(&self, spec: &Spec, so_far: Option<&Summary>) -> Result<Box<dyn Planner>, BadSettings> {
        Ok(Box::new(planner::MovePlanner::new(settings(spec).expect(OWN_SETTINGS), so_far)?))
    }

    fn effort_to_verify(&self, answer: &Answer) -> Option<Effort> {
        matches!(answer, Answer::BestMove(_)).then_some(Effort::Slight)
    }

    fn verify(&self, answer: Answer) -> Result<Report, BadAnswer> {
        let Answer::BestMove(answer) = answer else { return Err(BadAnswer::wrong_kind()) };
        // The search is timed, so a second one could not confirm it.
        Ok(Report::conclusive(answer))
    }

    fn checker<'a>(&self, job: &'a Job) -> Result<Box<dyn Checker + 'a>, BadSettings> {
        Ok(Box::new(planner::MoveChecker::new(settings(&job.spec).expect(OWN_SETTINGS), job)?))
    }

    fn load_file(&self, bytes: Vec<u8>) -> Result<LoadedFile, RunError> {
        self.inference.load(&bytes)
    }

    fn runners(&self, _: Resources) -> RunnerFactory {
        Box::new(|| Box::new(runner::MoveRunner))
    }

    fn settings_fields(&self, spec: &Spec) -> Value {
        let spec = settings(spec).expect(OWN_SETTINGS);
        json!({
            "fen": spec.fen, "moves": spec.moves, "network": spec.network,
            "simulations": spec.simulations, "milliseconds": spec.milliseconds,
            "exact_endings": spec.exact_endings,
        })
    }

    fn summary_fields(&self, summary: &Summary) -> Value {
        let fields = |answer: &MoveAnswer| {
            json!({
                "uci": answer.uci, "value": answer.value, "policy": answer.policy,
                "simulations": answer.simulations, "proven_plies": answer.proven_plies,
            })
        };
        answer_in(summary).map(fields).into()
    }

    fn summary_phrases(&self, job: &Job) -> Vec<String> {
        Vec::from_iter(job.summary.as_ref().and_then(answer_in).map(|answer| answer.uci.clone()))
    }
}
