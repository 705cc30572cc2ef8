//! A job's results in brief.

use plymill_proto::v1::{self, job::Summary};
use serde_json::{Value, json};

/// Such as "12 puzzles in 0.04 s: 11 mate, 1 no_mate; 1 cooked".
pub(crate) fn line(job: &v1::Job) -> String {
    let count =
        if job.done == job.total { job.total.to_string() } else { format!("{} of {}", job.done, job.total) };
    let noun = if job.total == 1 { "puzzle" } else { "puzzles" };
    let took = job.ended_unix_ms.map(|ended| ended.saturating_sub(job.created_unix_ms) as f64 / 1000.0);
    let took = took.map_or_else(|| " so far".into(), |seconds| format!(" in {seconds:.2} s"));
    let groups = match &job.summary {
        Some(Summary::Solve(summary)) => vec![
            counts(statuses(summary)),
            counts(summary.findings.iter().map(|(kind, rows)| (kind.as_str(), *rows))),
            counts([("cut short by a limit", summary.limited)]),
        ],
        None => Vec::new(),
    };
    let groups: Vec<String> = groups.into_iter().filter(|group| !group.is_empty()).collect();
    format!("{count} {noun}{took}{}{}", if groups.is_empty() { "" } else { ": " }, groups.join("; "))
}

pub(crate) fn fields(job: &v1::Job) -> Value {
    let Some(Summary::Solve(summary)) = &job.summary else { return Value::Null };
    let mut fields = Value::from_iter(statuses(summary));
    fields["limited"] = summary.limited.into();
    fields["findings"] = json!(summary.findings);
    fields["nodes"] = summary.nodes.into();
    fields["seconds"] = json!((summary.seconds * 1000.0).round() / 1000.0);
    fields
}

fn statuses(summary: &v1::SolveSummary) -> [(&str, u64); 5] {
    let &v1::SolveSummary { mate, no_mate, unknown, invalid, skipped, .. } = summary;
    [("mate", mate), ("no_mate", no_mate), ("unknown", unknown), ("invalid", invalid), ("skipped", skipped)]
}

fn counts<'a>(counts: impl IntoIterator<Item = (&'a str, u64)>) -> String {
    let counts =
        counts.into_iter().filter(|(_, rows)| *rows > 0).map(|(name, rows)| format!("{rows} {name}"));
    counts.collect::<Vec<_>>().join(", ")
}
