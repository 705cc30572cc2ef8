//! A job's counts, and how they are shown.

use plymill_job_api::{Headway, Job, Summary, words};
use plymill_proto::v1::{self, MineCounts, MineSpec, MineSummary};
use serde_json::Value;

pub(crate) fn summary_in(summary: Option<&Summary>) -> MineSummary {
    if let Some(Summary::Mine(summary)) = summary { *summary } else { MineSummary::default() }
}

pub(crate) fn counts_in(summary: Option<&Summary>) -> MineCounts {
    summary_in(summary).counts.unwrap_or_default()
}

fn named(counts: &mut MineCounts) -> [(&'static str, &mut u64); 9] {
    let MineCounts {
        games,
        positions,
        other_variants,
        without_player,
        finds,
        invalid,
        skipped,
        unknown,
        missed,
    } = counts;
    [
        ("games", games),
        ("positions", positions),
        ("finds", finds),
        ("missed", missed),
        ("invalid", invalid),
        ("skipped", skipped),
        ("unknown", unknown),
        ("other_variants", other_variants),
        ("without_player", without_player),
    ]
}

pub(crate) fn sum(parts: impl IntoIterator<Item = MineCounts>) -> MineCounts {
    let mut sums = MineCounts::default();
    for mut part in parts {
        for ((_, sum), (_, more)) in named(&mut sums).into_iter().zip(named(&mut part)) {
            *sum = sum.saturating_add(*more);
        }
    }
    sums
}

/// The same counts of games, with those of rows taken from the rows themselves.
pub(crate) fn with_rows(counts: MineCounts, rows: &[v1::Row]) -> MineCounts {
    let count = |status| {
        rows.iter()
            .filter(|row| row.verdict.as_ref().is_some_and(|verdict| verdict.status() == status))
            .count() as u64
    };
    let occasions = rows.iter().filter_map(|row| row.puzzle.as_ref()?.occasion.as_ref());
    MineCounts {
        finds: count(v1::Status::Mate),
        invalid: count(v1::Status::Invalid),
        skipped: count(v1::Status::Skipped),
        unknown: count(v1::Status::Unknown),
        missed: occasions.filter(|occasion| occasion.missed).count() as u64,
        ..counts
    }
}

/// Until all the games have arrived, their number is estimated from the share of the input that has.
pub(crate) fn headway(job: &Job) -> Headway {
    let MineSummary { counts, games_received, share_read } = summary_in(job.summary.as_ref());
    let is_estimate = !job.sealed && share_read > 0.0;
    let total =
        if is_estimate { (games_received as f64 / share_read.min(1.0)) as u64 } else { games_received };
    Headway { done: counts.unwrap_or_default().games, total, noun: "game" }
}

pub(crate) fn fields(mut counts: MineCounts) -> Value {
    named(&mut counts).into_iter().map(|(name, count)| (name, *count)).collect()
}

pub(crate) fn phrases(counts: MineCounts, spec: &MineSpec) -> Vec<String> {
    let finds = words::count(counts.finds, if spec.all { "chance" } else { "puzzle" });
    let has_no_player =
        counts.without_player > 0 && counts.without_player + counts.other_variants == counts.games;
    let without_player = if has_no_player {
        "without that player; give the whole name, as the White and Black tags have it"
    } else {
        "without that player"
    };
    vec![
        format!("{finds}, {} missed", counts.missed),
        words::counts([
            ("invalid", counts.invalid),
            ("skipped", counts.skipped),
            ("unknown", counts.unknown),
        ]),
        words::counts([
            ("of other variants", counts.other_variants),
            (without_player, counts.without_player),
        ]),
    ]
}

pub(crate) fn standing(counts: MineCounts) -> String {
    format!("{} found so far, {} missed", words::with_commas(counts.finds), words::with_commas(counts.missed))
}
