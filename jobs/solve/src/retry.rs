//! Turns a row that a limit cut short into a puzzle for another job.

use plymill_proto::v1;

use crate::calls::is_too_large;

/// `None` unless a limit cut the row short. With `head_start`, the search goes on from what it had proved.
pub fn retry_of(row: v1::Row, head_start: bool) -> Option<v1::Puzzle> {
    let verdict = row.verdict.filter(|verdict| verdict.limit() != v1::Limit::None)?;
    let v1::Verdict { progress, no_mate_within, keys, .. } = verdict;
    let earlier =
        head_start.then(|| v1::Verdict { progress, no_mate_within, keys, ..v1::Verdict::default() });
    let mut puzzle = v1::Puzzle { earlier, ..row.puzzle? };
    if is_too_large(&puzzle) {
        puzzle.earlier = None;
    }
    Some(puzzle)
}
