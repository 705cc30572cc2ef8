//! What is to be asked about a solved puzzle's stored solution and variations, and the findings that follow.

use std::time::Duration;

use plymill_chess::Mover;
use plymill_job_api::{Comparison, Question, Report};
use plymill_mate::{Detail, Goal, Notes, Plan, Review, ReviewQuestion, slice_after};
use plymill_proto::v1;
use plymill_puzzles::{Finding, StoredLine};
use shakmaty::Position;

use super::puzzle::Cost;
use crate::wire::{self, Malformed};

pub(super) struct Reviewing {
    /// That of the next slice.
    question: ReviewQuestion,
    pub cost: Cost,
}

impl Reviewing {
    /// `None` if no search is needed, or there is nothing to hold the solution to.
    pub(super) fn new(plan: &Plan, stored: &[StoredLine], detail: Option<Detail>) -> Option<Self> {
        first_question(plan, stored, detail).map(|question| Self { question, cost: Cost::default() })
    }

    pub(super) fn question(&self) -> Question {
        Question::Review(wire::encode_review_question(&self.question))
    }

    /// Gives the review once it is over, with the cost of all its slices.
    pub(super) fn accept(&mut self, answer: &v1::ReviewAnswer) -> Result<Option<Review>, Malformed> {
        let review = wire::decode_review(answer, &self.question)?;
        self.cost.add(review.time, review.nodes);
        self.question.notes.append(&review.notes);
        self.question.limits = self.question.limits.less(review.time, review.nodes);
        self.question.slice = Some(slice_after(self.cost.time));
        let Cost { time, nodes } = self.cost;
        Ok((!review.is_paused).then(|| Review { time, nodes, notes: Notes::default(), ..review }))
    }
}

fn first_question(plan: &Plan, stored: &[StoredLine], detail: Option<Detail>) -> Option<ReviewQuestion> {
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
        slice: Some(slice_after(Duration::ZERO)),
        notes: Notes::default(),
    })
}

/// The duals, and the first fault. The stored moves were held to a mate `within` so many.
pub(super) fn findings(stored: &[StoredLine], review: Option<&Review>, within: u8) -> Vec<Finding> {
    let audit = review.and_then(|review| review.audit.clone()).unwrap_or_default();
    let fault = stored.iter().enumerate().find_map(|(index, line)| {
        let failure = audit.failure.filter(|failure| failure.line == index);
        failure
            .map(|failure| line.failure(failure.ply, within, failure.refutation))
            .or_else(|| line.fault.clone())
    });
    audit.duals.iter().map(|dual| stored[0].dual(dual.ply, &dual.moves)).chain(fault).collect()
}

/// A slice or a limit may cut one review short and not the other.
pub(super) fn compare(one: &v1::ReviewAnswer, other: &v1::ReviewAnswer) -> Comparison {
    if one.paused || other.paused {
        let common = || {
            let [ours, theirs] = [one, other].map(|answer| wire::decode_notes(answer.notes.as_ref()).ok());
            Some(v1::ReviewAnswer {
                unfinished: true,
                paused: true,
                notes: wire::encode_notes(ours?.common(&theirs?)?),
                nodes: one.nodes.max(other.nodes),
                nanoseconds: one.nanoseconds.max(other.nanoseconds),
                ..v1::ReviewAnswer::default()
            })
        };
        return common()
            .map_or(Comparison::Contradiction, |answer| Comparison::Agreed(Report::on_trust(answer)));
    }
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
