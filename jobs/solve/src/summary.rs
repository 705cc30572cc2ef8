//! A job's counts, and how they and its settings are shown.

use plymill_job_api::fields::round;
use plymill_job_api::{Summary, words};
use plymill_proto::v1::open_search::Stage;
use plymill_proto::v1::{OpenSearch, SolveSpec, SolveSummary};
use plymill_puzzles::{Status, Verdict};
use serde_json::{Value, json};

pub(crate) fn counts_in(summary: &Summary) -> Option<&SolveSummary> {
    if let Summary::Solve(counts) = summary { Some(counts) } else { None }
}

pub(crate) fn count(counts: &mut SolveSummary, verdict: &Verdict) {
    *match verdict.status {
        Status::Mate => &mut counts.mate,
        Status::NoMate => &mut counts.no_mate,
        Status::Unknown => &mut counts.unknown,
        Status::Invalid => &mut counts.invalid,
        Status::Skipped => &mut counts.skipped,
    } += 1;
    counts.limited += u64::from(verdict.limit.is_some());
    for kind in verdict.kinds() {
        *counts.findings.entry(kind.name().to_owned()).or_default() += 1;
    }
    counts.nodes = counts.nodes.saturating_add(verdict.nodes);
    counts.seconds += verdict.seconds;
}

pub(crate) fn statuses(counts: &SolveSummary) -> [(&'static str, u64); 5] {
    let rows = [counts.mate, counts.no_mate, counts.unknown, counts.invalid, counts.skipped];
    Status::ALL.map(|status| (status.name(), rows[status as usize]))
}

/// Such as "keys" for `GOAL_KEYS`.
fn word(name: &str) -> Option<String> {
    name.split_once('_').map(|(_, word)| word.to_lowercase())
}

fn percent_settled(open: &OpenSearch) -> f64 {
    (open.share_settled * 1000.0).floor() / 10.0
}

pub(crate) fn settings_fields(spec: &SolveSpec) -> Value {
    json!({
        "mate": spec.mate, "slack": spec.slack, "study": word(spec.study().as_str_name()),
        "goal": word(spec.goal().as_str_name()), "time": spec.seconds,
        "nodes": spec.nodes, "split": word(spec.split().as_str_name()),
        "extent": spec.trees.and(word(spec.trees().as_str_name())), "quiet_moves": spec.quiet_moves,
        "tree_time": (spec.tree_seconds > 0.0).then_some(spec.tree_seconds),
    })
}

pub(crate) fn fields(counts: &SolveSummary) -> Value {
    let mut fields = Value::from_iter(statuses(counts));
    fields["limited"] = counts.limited.into();
    fields["findings"] = json!(counts.findings);
    fields["nodes"] = counts.nodes.into();
    fields["seconds"] = json!(round(counts.seconds, 3));
    let search = |open: &OpenSearch| {
        json!({
            "index": open.index, "mate_in": open.mate_in, "no_mate_within": open.no_mate_within,
            "distance": open.distance, "percent_settled": percent_settled(open),
            "units": open.units, "nodes": open.nodes, "seconds": round(open.seconds, 1),
            "stage": word(open.stage().as_str_name()), "tree_nodes": open.tree_nodes,
        })
    };
    fields["searching"] = counts.searching.iter().map(search).collect();
    fields
}

pub(crate) fn phrases(counts: &SolveSummary) -> Vec<String> {
    vec![
        words::counts(statuses(counts)),
        words::counts(counts.findings.iter().map(|(kind, rows)| (kind.as_str(), *rows))),
        words::counts([("cut short by a limit", counts.limited)]),
    ]
}

/// Such as "puzzle 1: no mate in 7, best mate in 12, 35% of the moves done for mate in 8".
pub(crate) fn standing(open: &OpenSearch) -> String {
    let percent = percent_settled(open).floor();
    let doing = match (open.stage(), open.distance) {
        (Stage::Search, Some(distance)) => format!("{percent}% of the moves done for mate in {distance}"),
        (Stage::Search, None) => "finding the line".into(),
        (Stage::Review, _) => "reviewing the solution".into(),
        (Stage::Tree, _) => format!(
            "{percent}% of the tree's first moves done, at node {}",
            words::with_commas(open.tree_nodes)
        ),
    };
    let disproved = (open.no_mate_within > 0).then(|| format!("no mate in {}", open.no_mate_within));
    let best = open.mate_in.map(|moves| format!("best mate in {moves}"));
    format!(
        "puzzle {}: {}",
        open.index,
        Vec::from_iter(disproved.into_iter().chain(best).chain([doing])).join(", ")
    )
}
