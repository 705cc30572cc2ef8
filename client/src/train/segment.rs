//! Cuts a run's games into generations.

use std::ops::{Range, RangeInclusive};

use plymill_job_api::{Job, JobId};
use plymill_job_games::selfplay;

use crate::GameRange;

/// Games that enter and leave the replay window together.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Segment {
    pub place: Place,
    pub numbers: RangeInclusive<u64>,
    /// The run's count of games, with these.
    pub through: u64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Place {
    Job(JobId),
    /// By its place in its folder.
    Shard(usize),
}

impl Segment {
    /// `None` unless it is a job of self-play.
    pub(super) fn of_job(job: &Job) -> Option<Self> {
        let numbers = selfplay::settings(&job.spec).and(plymill_job_games::numbers(&job.spec))?;
        Some(Self { place: Place::Job(job.id), through: *numbers.end(), numbers })
    }
}

/// A young network changes fast, so the first generations are smaller than `most`.
pub(super) fn generation_size(most: u32, games_before: u64) -> u64 {
    let most = u64::from(most);
    (games_before / 16).clamp(most.div_ceil(16), most)
}

/// The games of these ranges that are finished.
pub(super) fn finished(ranges: &[GameRange]) -> impl Iterator<Item = (Place, Range<u64>)> {
    ranges.iter().filter_map(|GameRange { job, numbers }| {
        let job = job.as_ref()?;
        Some((Place::Job(job.id), *numbers.start()..(numbers.start() + job.ready).min(numbers.end() + 1)))
    })
}

/// Cuts games into generations of up to `most`.
pub(super) fn cut(games: impl Iterator<Item = (Place, Range<u64>)>, most: u32) -> Vec<Segment> {
    let mut segments = Vec::new();
    let mut through = 0;
    for (place, Range { start: mut first, end }) in games {
        while first < end {
            let games = generation_size(most, through).min(end - first);
            through += games;
            segments.push(Segment { place, numbers: first..=first + games - 1, through });
            first += games;
        }
    }
    segments
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn generations_grow_with_the_run_up_to_their_limit() {
        assert_eq!([0, 3200, 1 << 20].map(|before| generation_size(2000, before)), [125, 200, 2000]);
    }

    #[test]
    fn only_finished_games_are_cut_and_no_segment_spans_two_jobs() {
        let range = |id, ready, numbers| GameRange {
            job: Some(Job { id: JobId(id), ready, ..Job::default() }),
            numbers,
        };
        let ranges = [range(1, 3, 1..=3), GameRange { job: None, numbers: 4..=9 }, range(2, 2, 10..=20)];
        let segment = |job, numbers, through| Segment { place: Place::Job(JobId(job)), numbers, through };
        assert_eq!(
            cut(finished(&ranges), 32),
            [segment(1, 1..=2, 2), segment(1, 3..=3, 3), segment(2, 10..=11, 5)]
        );
    }
}
