//! A job's results in brief.

use plymill_proto::v1::{self, job::Summary};

use crate::matches::score;
use crate::selfplay::tally;

/// Such as "12 puzzles in 0.04 s: 11 mate, 1 no_mate; 1 cooked".
pub(crate) fn line(job: &v1::Job) -> String {
    let noun = match job.summary {
        Some(Summary::SelfPlay(_) | Summary::MatchPlay(_)) => "game",
        Some(Summary::BestMove(_)) => "move",
        Some(Summary::Solve(_)) | None => "puzzle",
    };
    let seconds = job.ended_unix_ms.map(|ended| ended.saturating_sub(job.created_unix_ms) as f64 / 1000.0);
    let took = seconds.map_or_else(|| " so far".into(), |seconds| format!(" in {seconds:.2} s"));
    let mut groups = match &job.summary {
        Some(Summary::Solve(summary)) => vec![
            counts(summary.statuses()),
            counts(summary.findings.iter().map(|(kind, rows)| (kind.as_str(), *rows))),
            counts([("cut short by a limit", summary.limited)]),
        ],
        Some(Summary::SelfPlay(summary)) => {
            let pace = seconds.map(|seconds| tally::pace(job.done, summary.simulations, seconds));
            vec![tally::describe(summary), pace.unwrap_or_default()]
        }
        Some(Summary::MatchPlay(summary)) => score::groups(summary),
        Some(Summary::BestMove(answer)) => vec![answer.uci.clone()],
        None => Vec::new(),
    };
    groups.push(rechecks([job]));
    let (count, groups) = (amount(job.done, job.total, noun), join(groups));
    format!("{count}{took}{}{groups}", if groups.is_empty() { "" } else { ": " })
}

/// Empty if nothing was to be rechecked.
pub(crate) fn rechecks<'a>(jobs: impl IntoIterator<Item = &'a v1::Job>) -> String {
    let all: Vec<_> = jobs.into_iter().filter_map(|job| job.rechecks).collect();
    let sum = |count: fn(&v1::Rechecks) -> u64| all.iter().map(count).sum();
    counts([
        ("rechecks agreed", sum(|rechecks| rechecks.agreed)),
        ("rechecks contradicted", sum(|rechecks| rechecks.contradicted)),
        ("rechecks not made, for lack of a second suitable worker", sum(|rechecks| rechecks.unchecked)),
    ])
}

/// Such as "1 game" or "3 of 12 games".
pub(crate) fn amount(done: u64, total: u64, noun: &str) -> String {
    let part = if done == total { String::new() } else { format!("{done} of ") };
    format!("{part}{total} {noun}{}", if total == 1 { "" } else { "s" })
}

pub(crate) fn join(groups: impl IntoIterator<Item = String>) -> String {
    groups.into_iter().filter(|group| !group.is_empty()).collect::<Vec<_>>().join("; ")
}

pub(crate) fn counts<'a>(counts: impl IntoIterator<Item = (&'a str, u64)>) -> String {
    let counts =
        counts.into_iter().filter(|(_, rows)| *rows > 0).map(|(name, rows)| format!("{rows} {name}"));
    counts.collect::<Vec<_>>().join(", ")
}
