//! The search for the lines of help or series play: what is found, and the forks that no unit has.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use plymill_mate::{Fork, Listing};
use shakmaty::Square;

use crate::forks::{hold_fork, hold_line};
use crate::unit::{Line, Phase, Task};
use crate::wire::{Faulty, require};

/// So that an answer stays within a few megabytes, and is quick to replay.
const MOST_PER_ANSWER: usize = 1 << 14;

pub(super) struct LineSearch {
    pub phase: Phase,
    /// That a row may hold. One more is kept, as proof that there are too many.
    pub most: usize,
    /// By their plies.
    found: BTreeMap<usize, Vec<Line>>,
    /// The shortest first, and of one length the deepest first.
    free: Vec<Fork>,
}

impl LineSearch {
    pub(super) fn new(phase: Phase, most: usize, so_far: Listing) -> Self {
        let mut search = Self { phase, most, found: BTreeMap::new(), free: Vec::new() };
        search.take(so_far);
        search
    }

    /// Refuses a listing with anything that was not asked for.
    pub(super) fn check(
        asked: &[Fork],
        king: Square,
        Listing { solutions, rest }: &Listing,
    ) -> Result<(), Faulty> {
        let is_inside = solutions.iter().all(|line| hold_line(asked, king, line))
            && rest.iter().all(|fork| hold_fork(asked, fork));
        require(is_inside, "a line lies outside the unit that was asked for")
    }

    pub(super) fn take(&mut self, Listing { solutions, rest }: Listing) {
        solutions.into_iter().for_each(|line| self.found.entry(line.len()).or_default().push(line));
        self.keep(self.most + 1);
        let horizon = self.horizon();
        self.free.splice(..0, rest);
        self.free.retain(|fork| usize::from(fork.plies) < horizon);
        self.free.sort_by_key(|fork| (fork.plies, Reverse(fork.line.len())));
    }

    /// Whether a unit could still change the row.
    pub(super) fn needs(&self, forks: &[Fork]) -> bool {
        let horizon = self.horizon();
        forks.iter().any(|fork| usize::from(fork.plies) < horizon)
    }

    /// The next unit, where so many threads share the search.
    pub(super) fn deal(&mut self, threads: usize) -> Option<Task> {
        let plies = self.free.first()?.plies;
        let forks = if threads == 1 { std::mem::take(&mut self.free) } else { self.share(plies, threads) };
        let as_short: usize = self.found.range(..=usize::from(plies)).map(|(_, lines)| lines.len()).sum();
        Some(Task::Lines { phase: self.phase, forks, most: (self.most + 1 - as_short).min(MOST_PER_ANSWER) })
    }

    /// The shallowest forks hold most of the work, so a unit gets its share of them, with all the deeper forks.
    /// They are cut by their moves only if the threads have no others, since each part draws its pictures anew.
    fn share(&mut self, plies: u16, threads: usize) -> Vec<Fork> {
        let mut deep = self.free.partition_point(|fork| fork.plies == plies);
        let depth = self.free[deep - 1].line.len();
        let shallow = self.free[..deep].iter().filter(|fork| fork.line.len() == depth).count();
        if shallow >= threads {
            return self.free.drain(..deep - shallow + shallow / threads).collect();
        }
        let has_longer_forks = self.free.len() > deep;
        if has_longer_forks {
            return self.free.drain(..(deep - shallow).max(1)).collect();
        }
        let mut shallow_moves = 0;
        while deep > 0 && shallow_moves < threads {
            deep -= 1;
            shallow_moves += self.free[deep].next.len();
        }
        let mut forks = Vec::from_iter(self.free.drain(..deep));
        let mut wanted = (shallow_moves / threads).max(1);
        while wanted > 0 {
            let first = &mut self.free[0];
            let next = Vec::from_iter(first.next.drain(..wanted.min(first.next.len())));
            wanted -= next.len();
            forks.push(Fork { line: first.line.clone(), next, ..*first });
            if first.next.is_empty() {
                self.free.remove(0);
            }
        }
        forks
    }

    pub(super) fn free(&self) -> &[Fork] {
        &self.free
    }

    pub(super) fn found(&self) -> impl Iterator<Item = &Line> {
        self.found.values().flatten()
    }

    pub(super) fn count(&self) -> usize {
        self.found.values().map(Vec::len).sum()
    }

    pub(super) fn has_too_many(&self) -> bool {
        self.count() > self.most
    }

    pub(super) fn into_lines(mut self) -> Vec<Line> {
        self.keep(self.most);
        self.found.into_values().flatten().collect()
    }

    /// Lines of so many plies, or more, can no longer get into the row.
    fn horizon(&self) -> usize {
        self.found.last_key_value().filter(|_| self.has_too_many()).map_or(usize::MAX, |(&plies, _)| plies)
    }

    /// Keeps the shortest.
    fn keep(&mut self, mut room: usize) {
        self.found.retain(|_, lines| {
            lines.truncate(room);
            room -= lines.len();
            !lines.is_empty()
        });
    }
}
