//! What the client, the coordinator and the listings share about a run.

use plymill_proto::v1::RunState;

pub fn state_name(state: RunState) -> &'static str {
    match state {
        RunState::Running => "running",
        RunState::Interrupted => "interrupted",
        RunState::Done => "done",
        RunState::Failed => "failed",
    }
}

/// At most so many of the points, evenly spread, with the first and the last among them.
pub fn thinned<T>(points: &[T], most: usize) -> impl Iterator<Item = &T> {
    let kept = points.len().min(most);
    (0..kept).map(move |at| &points[at * (points.len() - 1) / (kept - 1).max(1)])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn thinning_keeps_both_ends_and_leaves_a_short_line_whole() {
        let thin = |count: u32, most| Vec::from_iter(thinned(&Vec::from_iter(0..count), most).copied());
        assert_eq!(thin(101, 5), [0, 25, 50, 75, 100]);
        for count in 0..=5 {
            assert_eq!(thin(count, 5), Vec::from_iter(0..count));
        }
    }
}
