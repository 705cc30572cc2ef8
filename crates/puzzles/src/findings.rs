//! Finds the faults of a puzzle that only its solution shows.

use plymill_chess::{MateIn, Mover};
use shakmaty::{Chess, Position};

use crate::move_notation::legal_move;
use crate::{Finding, FindingKind, Verdict};

/// The plies without a capture or pawn move after which a draw may be claimed.
const DRAWING_CLOCK: u64 = 100;

/// The `cooked`, `short` and `clock` findings of a solved position. `within` is the distance searched.
pub fn solution_findings(
    position: &Chess,
    claimed: Option<MateIn>,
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

fn short(claimed: Option<MateIn>, mate_in: MateIn, verdict: &Verdict) -> Option<Finding> {
    let claim = claimed.filter(|claim| claim.mover == mate_in.mover)?.moves.get();
    let distance = mate_in.moves.get();
    let mate = match mate_in.mover {
        Mover::Attacks => "mate",
        Mover::GetsMated => "mated",
    };
    let faster_keys = verdict.keys.iter().filter(|key| key.mate_in < claim);
    (distance < claim).then(|| Finding {
        kind: FindingKind::Short,
        ply: None,
        message: format!("{mate} in {distance}, but the claim is {claim}"),
        moves: faster_keys.map(|key| key.uci.clone()).collect(),
    })
}

/// Only the key is common to every variation, so no later move counts as resetting the clock.
fn clock(position: &Chess, mate_in: MateIn, verdict: &Verdict) -> Option<Finding> {
    let moves = u64::from(mate_in.moves.get());
    let halfmoves = u64::from(position.halfmoves());
    let first = verdict.line.first().and_then(|uci| legal_move(position, uci));
    // The plies before the mating move.
    let highest = match mate_in.mover {
        Mover::Attacks if first.is_some_and(|key| key.is_zeroing()) => (2 * moves - 2).saturating_sub(1),
        Mover::Attacks => halfmoves + 2 * moves - 2,
        Mover::GetsMated => halfmoves + 2 * moves - 1,
    };
    (highest >= DRAWING_CLOCK).then(|| {
        let message = format!(
            "the halfmove clock could reach {highest} before the mate, so the fifty-move rule may apply"
        );
        Finding::new(FindingKind::Clock, message)
    })
}
