//! Sets two workers' answers to one question side by side. Their slices may have ended at different points.

use plymill_job_api::{Comparison, Report};
use plymill_mate::Listing;
use shakmaty::Square;

use crate::forks::{hold_fork, hold_line};
use crate::unit::{Answer, Outcome, Settled, Standing, text_order};

pub(crate) fn answers([one, other]: [&Answer; 2], same_release: bool) -> Comparison {
    if one.diagram != other.diagram {
        return Comparison::Contradiction;
    }
    let pairs = one.outcomes.iter().zip(&other.outcomes);
    match pairs.map(|(ours, theirs)| common(ours, theirs, one.diagram.king(), same_release)).collect() {
        Ok(outcomes) => Comparison::Agreed(Report::on_trust(Answer {
            diagram: one.diagram.clone(),
            outcomes,
            nodes: one.nodes.max(other.nodes),
            time: one.time.max(other.time),
        })),
        Err(disagreement) => disagreement,
    }
}

/// What both vouch for.
fn common(one: &Outcome, other: &Outcome, king: Square, same_release: bool) -> Result<Outcome, Comparison> {
    match (one, other) {
        (Outcome::Lines(phase, ours), Outcome::Lines(same, theirs)) if phase == same => {
            Ok(Outcome::Lines(*phase, common_lines(ours, theirs, king)?.clone()))
        }
        (Outcome::Moves(ours), Outcome::Moves(theirs)) => {
            common_moves(ours, theirs).map(Outcome::Moves).ok_or(Comparison::Contradiction)
        }
        (Outcome::Phases(our_notes, ours), Outcome::Phases(their_notes, theirs)) => {
            let both = ours.as_ref().zip(theirs.as_ref());
            match our_notes.common(their_notes).filter(|_| both.is_none_or(|(ours, theirs)| ours == theirs)) {
                Some(notes) => Ok(Outcome::Phases(notes.clone(), both.map(|(ours, _)| ours.clone()))),
                None if same_release => Err(Comparison::Contradiction),
                None => Err(Comparison::Incomparable),
            }
        }
        _ => Err(Comparison::Contradiction),
    }
}

/// The one that has not come as far.
fn common_lines<'a>(one: &'a Listing, other: &'a Listing, king: Square) -> Result<&'a Listing, Comparison> {
    if has_missed(one, other, king) || has_missed(other, one, king) {
        return Err(Comparison::Contradiction);
    }
    let trails =
        |(slow, fast): &(&Listing, &Listing)| fast.rest.iter().all(|fork| hold_fork(&slow.rest, fork));
    [(one, other), (other, one)]
        .into_iter()
        .find(trails)
        .map(|(slow, _)| slow)
        .ok_or(Comparison::Incomparable)
}

/// Whether the other has found a solution where this one has searched and found none.
fn has_missed(listing: &Listing, other: &Listing, king: Square) -> bool {
    let mut found = Vec::from_iter(&listing.solutions);
    found.sort_unstable_by(|one, other| text_order(one, other));
    let is_found = |line: &[_]| found.binary_search_by(|known| text_order(known, line)).is_ok();
    other.solutions.iter().any(|line| !is_found(line) && !hold_line(&listing.rest, king, line))
}

fn common_moves(one: &Settled, other: &Settled) -> Option<Settled> {
    if one.standings.len() != other.standings.len() {
        return None;
    }
    let weaker = |(&ours, &theirs): (&Standing, &Standing)| {
        theirs.may_follow(ours).then_some(ours).or(ours.may_follow(theirs).then_some(theirs))
    };
    let standings = one.standings.iter().zip(&other.standings).map(weaker).collect::<Option<Vec<_>>>()?;
    let slower = [one, other].into_iter().find(|settled| settled.standings == standings);
    Some(Settled { stop: slower.and_then(|settled| settled.stop.clone()), standings })
}
