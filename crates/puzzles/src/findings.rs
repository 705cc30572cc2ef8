//! Finds the faults of a puzzle that only its solution shows.

use std::num::NonZeroU32;

use plymill_chess::{DRAWING_CLOCK, MateIn, Mover, legal_move, parse_position};
use plymill_tree::{Play, Tree};
use shakmaty::{Chess, Position};

use crate::{Finding, FindingKind, Verdict};

/// Chess programs are slow to open a game with more.
const MOST_MOVES_FROM_TREE: usize = 5000;

/// What a solution is held to.
#[derive(Clone, Copy, Debug, Default)]
pub struct Task {
    pub claimed: Option<MateIn>,
    pub intended_keys: Option<NonZeroU32>,
    /// The moves that were searched beyond the puzzle's own distance.
    pub slack: u8,
}

/// The findings that a solved position's keys and distance give. `within` is the distance searched.
pub fn solution_findings(position: &Chess, task: Task, within: u32, verdict: &Verdict) -> Vec<Finding> {
    let Some(mate_in) = verdict.mate_in else { return Vec::new() };
    [
        cooked(task, within, verdict),
        lacking_keys(task, verdict),
        short(task.claimed, mate_in, verdict),
        clock(position, mate_in, verdict),
    ]
    .into_iter()
    .flatten()
    .collect()
}

fn cooked(task: Task, within: u32, verdict: &Verdict) -> Option<Finding> {
    let keys = verdict.keys.len();
    let at_least = if verdict.all_keys { "" } else { "at least " };
    // A mate in 1 may be given in several ways, as the last move of any mate may.
    let is_mate_in_one = within <= 1 + u32::from(task.slack);
    let mates = verdict.keys.iter().filter(|key| is_mate_in_one && key.mate_in == 1).count();
    let intended = task.intended_keys.map_or(1, NonZeroU32::get) as usize;
    (keys - mates.saturating_sub(intended) > intended).then(|| Finding {
        kind: FindingKind::Cooked,
        ply: None,
        message: format!("{at_least}{keys} first moves mate within {within}"),
        moves: verdict.keys.iter().map(|key| key.uci.clone()).collect(),
    })
}

fn lacking_keys(task: Task, verdict: &Verdict) -> Option<Finding> {
    let (keys, intended) = (verdict.keys.len(), task.intended_keys?);
    (verdict.all_keys && (1..intended.get() as usize).contains(&keys)).then(|| {
        Finding::new(FindingKind::WrongLine, format!("{intended} solutions are intended, but it has {keys}"))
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
    if halfmoves + 2 * moves < DRAWING_CLOCK.into() {
        return None;
    }
    let first = verdict.line.first().and_then(|uci| legal_move(position, uci));
    // The plies before the mating move.
    let highest = match mate_in.mover {
        Mover::Attacks if first.is_some_and(|key| key.is_zeroing()) => (2 * moves - 2).saturating_sub(1),
        Mover::Attacks => halfmoves + 2 * moves - 2,
        Mover::GetsMated => halfmoves + 2 * moves - 1,
    };
    (highest >= DRAWING_CLOCK.into()).then(|| {
        let message = format!(
            "the halfmove clock could reach {highest} before the mate, so the fifty-move rule may apply"
        );
        Finding::new(FindingKind::Clock, message)
    })
}

impl Verdict {
    /// Takes the variations from the proof.
    pub fn study_from(&mut self, tree: &Tree) {
        if let Ok((position, _)) = parse_position(&tree.fen) {
            self.study = tree.plays(MOST_MOVES_FROM_TREE);
            self.findings.retain(|finding| finding.kind != FindingKind::CutVariations);
            self.findings.extend(study_finding(&position, self));
        }
    }
}

/// Says if the variations that were worked out for a mate lack their ends, or are missing altogether.
pub fn study_finding(position: &Chess, verdict: &Verdict) -> Option<Finding> {
    let message = match &verdict.study[..] {
        _ if !verdict.shortest => return None,
        [] => "a limit left no room for the variations, so only the keys and the main line are shown",
        plays if end_in_mate(plays, position) => return None,
        _ => "the variations pass the limit on their number or depth, so they stop before the mate",
    };
    Some(Finding::new(FindingKind::CutVariations, message.to_owned()))
}

fn end_in_mate(plays: &[Play], position: &Chess) -> bool {
    plays.iter().filter(|play| !play.refutes).all(|play| {
        let next = play.after(position);
        next.is_some_and(|next| {
            if play.next.is_empty() { next.is_checkmate() } else { end_in_mate(&play.next, &next) }
        })
    })
}
