//! Words the outcome of a problem as its row's verdict.

use plymill_job_api::words::with_commas;
use plymill_problems::{Admitted, Key, Limit, Status, Verdict, solution_findings};
use plymill_puzzles::{Finding, FindingKind, Refused, Rejection};
use plymill_tree::Phases;
use shakmaty::san::SanPlus;
use shakmaty::uci::UciMove;

use super::keys::KeySearch;
use super::lines::LineSearch;
use super::problem::OpenProblem;
use super::search::Search;
use crate::unit::{Line, Phase, text_order};

pub(super) fn of_refusal(Refused { rejection, fen }: Refused) -> Verdict {
    let (status, cause) = match rejection {
        Rejection::Invalid(cause) => (Status::Invalid, cause),
        Rejection::Skipped(cause) => (Status::Skipped, cause),
    };
    Verdict { fen, status, message: Some(cause), ..Verdict::default() }
}

/// There is no problem if it could not be opened. A fault after the search costs the row only its play.
pub(super) fn of_failure(problem: Option<OpenProblem>, cause: &str) -> Verdict {
    let failed = Verdict { message: Some(format!("the search failed: {cause}")), ..Verdict::default() };
    match problem {
        Some(mut problem) if problem.is_at_play => {
            problem.play = None;
            let mut verdict = of_findings(problem, None);
            verdict
                .findings
                .push(Finding::new(FindingKind::Ignored, format!("the play was not worked out: {cause}")));
            verdict
        }
        Some(OpenProblem { admitted: Admitted { fen, findings, .. }, .. }) => {
            Verdict { fen: Some(fen), findings, ..failed }
        }
        None => failed,
    }
}

pub(super) fn of_search(problem: OpenProblem) -> Verdict {
    let limit = limit_of(&problem);
    of_findings(problem, limit)
}

/// With the words for it.
fn limit_of(problem: &OpenProblem) -> Option<(Limit, String)> {
    let noun = if let Search::Keys(..) = problem.search { "key" } else { "solution" };
    let too_many = |what: &str, most: usize| {
        let plural = if most == 1 { "" } else { "s" };
        let most = with_commas(most as u64);
        (
            Limit::Solutions,
            format!("{what} has more than {most} {noun}{plural}, and the row holds only {most}"),
        )
    };
    if let Some(most) = problem.search.exceeded_limit() {
        return Some(too_many("the problem", most));
    }
    if let Some(most) = problem.play.as_ref().and_then(Search::exceeded_limit) {
        return Some(too_many("the set play", most));
    }
    let during = match problem.open_length() {
        Some(length) => format!("while searching {length}"),
        None => format!("after every {noun} was found, while working out the play"),
    };
    problem.is_cut_short().then(|| (Limit::Time, format!("the time limit was reached {during}")))
}

fn of_findings(problem: OpenProblem, limit: Option<(Limit, String)>) -> Verdict {
    let OpenProblem { record, admitted, search, play, is_at_play, pace, .. } = problem;
    let status = match search.count() {
        0 if limit.is_some() && !is_at_play => Status::Unknown,
        0 => Status::NoSolution,
        _ => Status::Solved,
    };
    let (limit, message) = limit.unzip();
    let mut verdict = Verdict {
        fen: Some(admitted.fen.clone()),
        status,
        findings: admitted.findings.clone(),
        limit,
        message,
        nodes: pace.nodes,
        seconds: pace.time.as_secs_f64(),
        ..Verdict::default()
    };
    for search in [Some(search), play.filter(|_| is_at_play)].into_iter().flatten() {
        match search {
            Search::Keys(keys, most) => verdict.keys = shortest_keys(&keys, most, &admitted),
            Search::Lines(lines) if lines.phase == Phase::Solution => verdict.solutions = sorted(lines),
            Search::Lines(lines) => verdict.play = Some(Phases::SetLines(sorted(lines))),
            Search::Phases(phases) => verdict.play = phases.found.map(Phases::Forced),
        }
    }
    verdict.findings.extend(solution_findings(&record, &admitted, &verdict));
    verdict
}

fn sorted(search: LineSearch) -> Vec<Line> {
    let mut lines = search.into_lines();
    lines.sort_unstable_by(|one, other| text_order(one, other));
    lines
}

fn shortest_keys(search: &KeySearch, most: usize, Admitted { position, .. }: &Admitted) -> Vec<Key> {
    let mut keys = Vec::from_iter(search.keys());
    keys.sort_by_key(|&(_, moves)| moves);
    keys.truncate(most);
    keys.sort_by(|one, other| text_order(&[one.0], &[other.0]));
    let key = |(uci, moves): (UciMove, u8)| {
        let played = uci.to_move(position).expect("it is one of the legal moves");
        Key { uci, san: SanPlus::from_move(position.clone(), played).to_string(), moves }
    };
    keys.into_iter().map(key).collect()
}
