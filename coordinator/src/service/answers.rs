//! Has the kinds verify what workers send, before the engine hears of it.

use plymill_job_api::{Answer, BadAnswer, Effort, Kinds, PartId, Report, UnitId, guarded, words};
use plymill_proto::v1;
use plymill_scheduler::{LeaseId, NoReport};

use crate::engine::CompletedLease;

/// Whether [`verify`] needs a thread of its own.
pub(super) fn are_heavy(kinds: &Kinds, leases: &[v1::CompletedLease]) -> bool {
    let mut answers = leases.iter().flat_map(|lease| &lease.results).flat_map(|result| &result.outcome);
    answers.any(|answer| kinds.iter().any(|kind| kind.effort_to_verify(answer) == Some(Effort::Heavy)))
}

pub(super) fn verify(kinds: &Kinds, leases: Vec<v1::CompletedLease>) -> Vec<CompletedLease> {
    let report = |v1::UnitResult { id, outcome }| {
        id.map(|id| (UnitId { item: id.item, part: PartId(id.part) }, verify_one(kinds, outcome)))
    };
    let lease = |v1::CompletedLease { id, results }| CompletedLease {
        id: LeaseId(id),
        reports: results.into_iter().filter_map(report).collect(),
    };
    leases.into_iter().map(lease).collect()
}

fn verify_one(kinds: &Kinds, answer: Option<Answer>) -> Result<Report, NoReport> {
    let unknown =
        || NoReport::Invalid(BadAnswer::new("the answer is of no kind that this coordinator knows"));
    match answer.ok_or_else(unknown)? {
        Answer::Failure(cause) => Err(NoReport::Declared(words::tidy(&cause))),
        answer => {
            let kind = kinds.iter().find(|kind| kind.effort_to_verify(&answer).is_some());
            let kind = kind.ok_or_else(unknown)?;
            let verified =
                guarded(|| kind.verify(answer)).map_err(|panicked| NoReport::Declared(panicked.to_string()));
            verified?.map_err(NoReport::Invalid)
        }
    }
}
