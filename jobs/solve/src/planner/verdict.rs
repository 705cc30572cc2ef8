//! Words the outcome of a puzzle as its row's verdict.

use plymill_chess::{MateIn, uci_text};
use plymill_mate::{KeyMove, Limit};
use plymill_puzzles::{self as puzzles, Finding, FindingKind, Key, Refused, Rejection, Status, Verdict};
use plymill_tree::{Extent, Size};
use shakmaty::san::SanPlus;

use super::gathering::Obstacle;
use super::puzzle::OpenPuzzle;
use super::review;
use crate::TREE_TOO_LARGE;

pub(super) fn of_refusal(refused: Refused) -> Verdict {
    let (status, cause) = match refused.rejection {
        Rejection::Invalid(cause) => (Status::Invalid, cause),
        Rejection::Skipped(cause) => (Status::Skipped, cause),
    };
    Verdict { fen: refused.fen, status, message: Some(cause), ..Verdict::default() }
}

/// There is no puzzle if it could not be opened.
pub(super) fn of_failure(puzzle: Option<&OpenPuzzle>, cause: &str) -> Verdict {
    Verdict {
        fen: puzzle.map(|puzzle| puzzle.fen.clone()),
        status: Status::Unknown,
        findings: puzzle.map_or_else(Vec::new, |puzzle| puzzle.findings.clone()),
        message: Some(format!("the search failed: {cause}")),
        ..Verdict::default()
    }
}

pub(super) fn of_search(
    OpenPuzzle { plan, fen, task, findings, stored, review, has_study, .. }: &OpenPuzzle,
) -> Verdict {
    let problem = plan.problem();
    let solution = plan.solution();
    let limit = plan.limit().map(|limit| match limit {
        Limit::Time => puzzles::Limit::Time,
        Limit::Nodes => puzzles::Limit::Nodes,
    });
    let (status, message) = match (solution.mate_in, limit) {
        (Some(_), _) => (Status::Mate, None),
        (None, None) => (Status::NoMate, None),
        (None, Some(puzzles::Limit::Time)) => (Status::Unknown, Some("the time limit was reached".into())),
        (None, Some(puzzles::Limit::Nodes)) => (Status::Unknown, Some("the node limit was reached".into())),
    };
    // A limit that cuts only the audit short leaves the status alone.
    let (time, nodes) = review.as_ref().map_or_else(Default::default, |review| (review.time, review.nodes));
    let audit_limit = if plan.left().nodes.is_some_and(|left| nodes >= left) {
        puzzles::Limit::Nodes
    } else {
        puzzles::Limit::Time
    };
    let limit = limit.or(review.as_ref().is_some_and(|review| review.audit.is_none()).then_some(audit_limit));
    let key = |key: &KeyMove| Key {
        uci: uci_text(key.played),
        san: SanPlus::from_move(problem.position().clone(), key.played).to_string(),
        mate_in: key.mate_in.into(),
    };
    let mut verdict = Verdict {
        fen: Some(fen.clone()),
        status,
        mate_in: solution.mate_in.and_then(|moves| MateIn::new(problem.mover(), moves)),
        no_mate_within: Some(solution.no_mate_within.into()),
        shortest: solution.shortest,
        all_keys: solution.all_keys,
        keys: solution.keys.iter().map(key).collect(),
        line: solution.line.into_iter().map(uci_text).collect(),
        study: review.as_ref().map_or_else(Vec::new, |review| review.study.clone()),
        findings: findings.clone(),
        limit,
        message,
        nodes: plan.cost().1.saturating_add(nodes),
        seconds: plan.cost().0.saturating_add(time).as_secs_f64(),
        grade: None,
    };
    if let Some(distance) = solution.mate_in {
        let within = problem.within().unwrap_or(distance).into();
        verdict.findings.extend(puzzles::solution_findings(problem.position(), *task, within, &verdict));
        let is_studied = *has_study && review.is_some();
        verdict
            .findings
            .extend(is_studied.then(|| puzzles::study_finding(problem.position(), &verdict)).flatten());
    }
    let within = problem.within().or(solution.mate_in).unwrap_or(problem.horizon());
    verdict.findings.extend(review::findings(stored, review.as_ref(), within));
    verdict
}

pub(super) fn with_failed_review(puzzle: &OpenPuzzle, cause: &str, wants_tree: bool) -> Verdict {
    let mut verdict = if wants_tree { with_failed_tree(puzzle, cause) } else { of_search(puzzle) };
    let message = format!("the stored solution was not audited, and no variations were worked out: {cause}");
    verdict.findings.push(Finding::new(FindingKind::Ignored, message));
    verdict
}

pub(super) fn with_failed_tree(puzzle: &OpenPuzzle, cause: &str) -> Verdict {
    without_tree(puzzle, format!("the tree could not be built: {cause}"))
}

pub(super) fn with_obstacle(puzzle: &OpenPuzzle, obstacle: Obstacle, extent: Option<Extent>) -> Verdict {
    let advice = match extent {
        Some(Extent::Full) => "try --extent wins or --extent proof",
        Some(Extent::Wins) => "try --extent fastest or --extent proof",
        Some(Extent::Fastest) => "try --extent proof",
        _ => "no extent is smaller than proof, but --goal shortest proves only one key",
    };
    let Size { nodes, moves } = Size::LIMIT;
    let message = match obstacle {
        Obstacle::Size => format!("{TREE_TOO_LARGE} of {nodes} nodes or {moves} moves; {advice}"),
        Obstacle::Time(limit) => {
            format!(
                "the tree was not finished within its {} s; give it more with --tree-time",
                limit.as_secs_f64()
            )
        }
    };
    without_tree(puzzle, message)
}

pub(super) fn with_unknown_wins(puzzle: &OpenPuzzle) -> Verdict {
    without_tree(puzzle, "a limit left some winning moves unknown; try --extent proof".into())
}

fn without_tree(puzzle: &OpenPuzzle, message: String) -> Verdict {
    let mut verdict = of_search(puzzle);
    verdict.findings.push(Finding::new(FindingKind::NoTree, message));
    verdict
}
