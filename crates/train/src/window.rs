//! The recent positions that a network learns from.

use std::collections::VecDeque;

use fastrand::Rng;

use crate::{Learning, Sample};

/// Positions come and go in segments, each with a label of the caller's.
pub struct Window<L> {
    segments: VecDeque<(L, Vec<Sample>)>,
    positions: usize,
}

impl<L> Default for Window<L> {
    fn default() -> Self {
        Self { segments: VecDeque::new(), positions: 0 }
    }
}

impl<L> Window<L> {
    pub fn push(&mut self, label: L, mut samples: Vec<Sample>) {
        samples.shrink_to_fit();
        self.positions += samples.len();
        self.segments.push_back((label, samples));
    }

    /// Drops the oldest segments, but never the newest, to fit a run that has seen so many positions. Returns their labels.
    pub fn trim(&mut self, seen: u64, learning: &Learning) -> Vec<L> {
        let most = (seen as f64 * f64::from(learning.window_share)).min(learning.window_positions.into());
        let mut dropped = Vec::new();
        while self.segments.len() > 1
            && self.positions as f64 > most
            && let Some((label, samples)) = self.segments.pop_front()
        {
            self.positions -= samples.len();
            dropped.push(label);
        }
        dropped
    }

    pub fn is_empty(&self) -> bool {
        self.positions == 0
    }

    /// Draws uniformly, with replacement. The window must not be empty.
    pub(crate) fn draw(&self, count: usize, rng: &mut Rng) -> Vec<&Sample> {
        let mut places: Vec<usize> = (0..count).map(|_| rng.usize(..self.positions)).collect();
        places.sort_unstable();
        let mut segment = 0;
        let mut start = 0;
        let sample = |place: usize| {
            while place - start >= self.segments[segment].1.len() {
                start += self.segments[segment].1.len();
                segment += 1;
            }
            &self.segments[segment].1[place - start]
        };
        places.into_iter().map(sample).collect()
    }
}
