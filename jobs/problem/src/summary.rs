//! A job's counts, and how they and its settings are shown.

use std::collections::BTreeSet;

use plymill_job_api::fields::round;
use plymill_job_api::{Summary, words};
use plymill_problems::{Status, Verdict};
use plymill_proto::v1::{OpenProblem, ProblemSpec, ProblemSummary};
use serde_json::{Value, json};

pub(crate) fn counts_in(summary: &Summary) -> Option<&ProblemSummary> {
    if let Summary::Problem(counts) = summary { Some(counts) } else { None }
}

/// The counts of one row.
pub(crate) fn of_row(verdict: &Verdict) -> ProblemSummary {
    let kinds = BTreeSet::from_iter(verdict.findings.iter().map(|finding| finding.kind.name()));
    ProblemSummary {
        statuses: [(verdict.status.name().into(), 1)].into(),
        limited: verdict.limit.is_some().into(),
        findings: kinds.into_iter().map(|kind| (kind.into(), 1)).collect(),
        nodes: verdict.nodes,
        seconds: verdict.seconds,
        searching: Vec::new(),
    }
}

pub(crate) fn add(counts: &mut ProblemSummary, more: ProblemSummary) {
    for (sums, more) in [(&mut counts.statuses, more.statuses), (&mut counts.findings, more.findings)] {
        more.into_iter().for_each(|(name, rows)| *sums.entry(name).or_default() += rows);
    }
    counts.limited += more.limited;
    counts.nodes = counts.nodes.saturating_add(more.nodes);
    counts.seconds += more.seconds;
}

fn statuses(counts: &ProblemSummary) -> [(&'static str, u64); 5] {
    Status::ALL.map(Status::name).map(|name| (name, counts.statuses.get(name).copied().unwrap_or(0)))
}

pub(crate) fn settings_fields(spec: &ProblemSpec) -> Value {
    let split = spec.split().as_str_name().trim_start_matches("SPLIT_").to_lowercase();
    json!({ "time": spec.seconds, "max_solutions": spec.max_solutions, "play": spec.play, "split": split })
}

pub(crate) fn fields(counts: &ProblemSummary) -> Value {
    let search = |open: &OpenProblem| {
        json!({
            "index": open.index, "stipulation": open.stipulation, "length": open.length, "found": open.found,
            "units": open.units, "nodes": open.nodes, "seconds": round(open.seconds, 1),
        })
    };
    let mut fields = Value::from_iter(statuses(counts));
    fields["searching"] = counts.searching.iter().map(search).collect();
    fields["limited"] = counts.limited.into();
    fields["findings"] = json!(counts.findings);
    fields["nodes"] = counts.nodes.into();
    fields["seconds"] = json!(round(counts.seconds, 3));
    fields
}

pub(crate) fn phrases(counts: &ProblemSummary) -> Vec<String> {
    let findings = counts.findings.iter().map(|(kind, rows)| (kind.as_str(), *rows));
    vec![
        words::counts(statuses(counts)),
        words::counts(findings),
        words::counts([("cut short by a limit", counts.limited)]),
    ]
}

/// Such as "problem 1 (h#7): 2 found, searching h#6".
pub(crate) fn standing(OpenProblem { index, stipulation, length, found, .. }: &OpenProblem) -> String {
    let doing =
        length.as_ref().map_or_else(|| "working out the play".into(), |length| format!("searching {length}"));
    format!("problem {index} ({stipulation}): {} found, {doing}", words::with_commas(*found))
}
