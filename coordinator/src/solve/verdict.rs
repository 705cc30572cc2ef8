//! Words the outcome of a puzzle as its row's verdict.

use plymill_mate::{Limit, Mover};
use plymill_puzzles::{self as puzzles, Key, Refused, Rejection, Status, Verdict};
use shakmaty::san::SanPlus;
use shakmaty::{CastlingMode, Move};

use super::OpenPuzzle;

/// A worker's words may be of any length.
const LONGEST_CAUSE: usize = 500;

pub(super) fn of_refusal(refused: Refused) -> Verdict {
    let (status, cause) = match refused.rejection {
        Rejection::Invalid(cause) => (Status::Invalid, cause),
        Rejection::Skipped(cause) => (Status::Skipped, cause),
    };
    Verdict { fen: refused.fen, status, message: Some(cause), ..Verdict::default() }
}

pub(super) fn of_failure(puzzle: OpenPuzzle, cause: &str) -> Verdict {
    Verdict {
        fen: Some(puzzle.fen),
        status: Status::Unknown,
        findings: puzzle.findings,
        message: Some(format!("the search failed repeatedly: {cause:.LONGEST_CAUSE$}")),
        ..Verdict::default()
    }
}

pub(super) fn of_search(OpenPuzzle { plan, fen, claimed, findings, .. }: OpenPuzzle) -> Verdict {
    let (problem, solution) = (plan.problem(), plan.solution());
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
    let sign = if problem.mover() == Mover::GetsMated { -1 } else { 1 };
    let uci = |played: Move| played.to_uci(CastlingMode::Standard).to_string();
    let key = |key: &plymill_mate::Key| Key {
        uci: uci(key.played),
        san: SanPlus::from_move(problem.position().clone(), key.played).to_string(),
        mate_in: key.mate_in.into(),
    };
    let mut verdict = Verdict {
        fen: Some(fen),
        status,
        mate_in: solution.mate_in.map(|moves| sign * i32::from(moves)),
        no_mate_within: Some(solution.no_mate_within.into()),
        shortest: solution.shortest,
        all_keys: solution.all_keys,
        keys: solution.keys.iter().map(key).collect(),
        line: solution.line.into_iter().map(uci).collect(),
        findings,
        limit,
        message,
        nodes: plan.progress().nodes,
        seconds: plan.progress().time.as_secs_f64(),
    };
    if let Some(distance) = solution.mate_in {
        let within = problem.within().unwrap_or(distance).into();
        verdict.findings.extend(puzzles::solution_findings(problem.position(), claimed, within, &verdict));
    }
    verdict
}
