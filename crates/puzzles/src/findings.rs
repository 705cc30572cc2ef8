//! Finds the faults of a puzzle that only its solution shows.

use shakmaty::{Chess, Position};

use crate::position::legal_move;
use crate::{Finding, FindingKind, Verdict};

/// The plies without a capture or pawn move after which a draw may be claimed.
const DRAWING_CLOCK: u64 = 100;

/// The `cooked`, `short` and `clock` findings of a solved position. `within` is the distance searched.
pub fn solution_findings(
    position: &Chess,
    claimed: Option<i32>,
    within: u32,
    verdict: &Verdict,
) -> Vec<Finding> {
    let Some(mate_in) = verdict.mate_in else { return Vec::new() };
    [cooked(within, verdict), short(claimed, mate_in, verdict), clock(position, mate_in, verdict)]
        .into_iter()
        .flatten()
        .collect()
}

fn cooked(within: u32, verdict: &Verdict) -> Option<Finding> {
    let keys = verdict.keys.len();
    let at_least = if verdict.all_keys { "" } else { "at least " };
    (within > 1 && keys > 1).then(|| Finding {
        kind: FindingKind::Cooked,
        ply: None,
        message: format!("{at_least}{keys} first moves mate within {within}"),
        moves: verdict.keys.iter().map(|key| key.uci.clone()).collect(),
    })
}

fn short(claimed: Option<i32>, mate_in: i32, verdict: &Verdict) -> Option<Finding> {
    let claim = claimed.filter(|claim| claim.signum() == mate_in.signum())?.unsigned_abs();
    let distance = mate_in.unsigned_abs();
    let mate = if mate_in < 0 { "mated" } else { "mate" };
    let faster_keys = verdict.keys.iter().filter(|key| key.mate_in < claim);
    (distance < claim).then(|| Finding {
        kind: FindingKind::Short,
        ply: None,
        message: format!("{mate} in {distance}, but the claim is {claim}"),
        moves: faster_keys.map(|key| key.uci.clone()).collect(),
    })
}

/// Only the key is common to every variation, so no later move counts as resetting the clock.
fn clock(position: &Chess, mate_in: i32, verdict: &Verdict) -> Option<Finding> {
    let attacker_starts = mate_in > 0;
    let plies = 2 * u64::from(mate_in.unsigned_abs()) - u64::from(attacker_starts);
    let before_mate = plies.saturating_sub(1);
    let first = verdict.line.first().and_then(|uci| legal_move(position, uci));
    let highest = if attacker_starts && first.is_some_and(|key| key.is_zeroing()) {
        before_mate.saturating_sub(1)
    } else {
        before_mate + u64::from(position.halfmoves())
    };
    (highest >= DRAWING_CLOCK).then(|| {
        let message = format!(
            "the halfmove clock could reach {highest} before the mate, so the fifty-move rule may apply"
        );
        Finding::new(FindingKind::Clock, message)
    })
}
