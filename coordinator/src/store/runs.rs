//! A set of numbers that takes room for each run of consecutive ones, however long.

use std::collections::BTreeMap;

/// Each run's last number, by its first.
#[derive(Default)]
pub(super) struct Runs(BTreeMap<u64, u64>);

impl Runs {
    pub(super) fn contains(&self, number: u64) -> bool {
        self.0.range(..=number).next_back().is_some_and(|(_, &last)| number <= last)
    }

    pub(super) fn insert(&mut self, number: u64) {
        if self.contains(number) {
            return;
        }
        let last = number.checked_add(1).and_then(|next| self.0.remove(&next)).unwrap_or(number);
        match self.0.range_mut(..number).next_back() {
            Some((_, end)) if *end + 1 == number => *end = last,
            _ => drop(self.0.insert(number, last)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_holds_what_was_inserted_and_joins_runs_that_meet() {
        let mut numbers = Vec::from_iter((0..50).chain(u64::MAX - 49..=u64::MAX));
        fastrand::Rng::with_seed(1).shuffle(&mut numbers);
        let mut runs = Runs::default();
        for (at, &number) in numbers.iter().enumerate() {
            runs.insert(number);
            runs.insert(numbers[at / 2]);
            assert!(numbers.iter().enumerate().all(|(other, &each)| runs.contains(each) == (other <= at)));
        }
        assert_eq!(runs.0.len(), 2);
    }
}
