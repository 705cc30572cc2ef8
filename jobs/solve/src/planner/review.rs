//! What is to be asked about a solved puzzle's stored solution and variations, and the findings that follow.

use plymill_chess::Mover;
use plymill_job_api::{Comparison, Report};
use plymill_mate::{Detail, Goal, Plan, Review, ReviewQuestion};
use plymill_proto::v1;
use plymill_puzzles::{Finding, StoredLine};
use shakmaty::Position;

/// `None` if no search is needed, or there is nothing to hold the solution to.
pub(super) fn question(plan: &Plan, stored: &[StoredLine], detail: Option<Detail>) -> Option<ReviewQuestion> {
    let problem = plan.problem();
    if (stored.is_empty() && detail.is_none()) || plan.limit().is_some() || problem.quiet_moves().is_some() {
        return None;
    }
    let solution = plan.solution();
    let within = problem.within().or(solution.mate_in)?;
    let is_plain = |line: &StoredLine| {
        let first_attack = usize::from(problem.mover() == Mover::GetsMated);
        let is_key = |ply| ply == 0 && solution.keys.iter().any(|key| key.played == line.moves[0]);
        let is_proved = problem.goal() != Goal::Keys && solution.line.starts_with(&line.moves);
        is_proved
            || (first_attack..line.moves.len()).step_by(2).all(|ply| {
                is_key(ply) || line.position_before(ply + 1).is_checkmate() && ply < 2 * usize::from(within)
            })
    };
    // The variations of a mate that a hunt has found would take the exact search.
    let has_variations =
        solution.shortest || (solution.mate_in.is_none() && problem.mover() == Mover::Attacks);
    let study = detail
        .filter(|_| has_variations)
        .map(|detail| (solution.keys.iter().map(|key| key.played).collect(), detail));
    (study.is_some() || !stored.iter().all(is_plain)).then(|| ReviewQuestion {
        problem: problem.clone().with_distance(within),
        lines: stored.iter().map(|line| line.moves.clone()).collect(),
        study,
        limits: plan.left(),
    })
}

/// The duals, and the first fault. The stored moves were held to a mate `within` so many.
pub(super) fn findings(stored: &[StoredLine], review: Option<&Review>, within: u8) -> Vec<Finding> {
    let audit = review.and_then(|review| review.audit.clone()).unwrap_or_default();
    let fault = stored.iter().enumerate().find_map(|(index, line)| {
        let failure = audit.failure.filter(|failure| failure.line == index);
        failure
            .map(|failure| line.failure(failure.ply, within, failure.refutation))
            .or_else(|| line.illegal.clone())
    });
    audit.duals.iter().map(|dual| stored[0].dual(dual.ply, &dual.moves)).chain(fault).collect()
}

/// A limit may cut one review short and not the other.
pub(super) fn compare(one: &v1::ReviewAnswer, other: &v1::ReviewAnswer) -> Comparison {
    let audits_differ =
        !one.unfinished && !other.unfinished && (&one.failure, &one.duals) != (&other.failure, &other.duals);
    let studies_differ = !one.study.is_empty() && !other.study.is_empty() && one.study != other.study;
    let lesser = std::cmp::min_by_key(one, other, |answer| (!answer.unfinished, answer.study.len()));
    if audits_differ || studies_differ {
        Comparison::Contradiction
    } else {
        Comparison::Agreed(Report::on_trust(lesser.clone()))
    }
}
