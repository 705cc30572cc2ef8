//! Chooses rows by theme, length and difficulty, sorts them, and takes the first.

use std::ops::RangeInclusive;

use plymill_grade::Theme;

use crate::{Row, Verdict};

/// What is not given leaves no row out.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Choice {
    /// A row needs one of these.
    pub themes: Vec<Theme>,
    /// In moves.
    pub length: Option<RangeInclusive<u32>>,
    pub difficulty: Option<RangeInclusive<u32>>,
    pub order: Option<Order>,
    pub first: Option<usize>,
}

/// Rows of equal difficulty keep their order, and those without a mate come last.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    Easiest,
    Hardest,
}

impl Choice {
    pub fn needs_grades(&self) -> bool {
        !self.themes.is_empty() || self.difficulty.is_some() || self.order.is_some()
    }

    pub fn admits(&self, Verdict { grade, mate_in, .. }: &Verdict) -> bool {
        let is_within = |range: &Option<RangeInclusive<u32>>, value: Option<u32>| {
            range.as_ref().is_none_or(|range| value.is_some_and(|value| range.contains(&value)))
        };
        let mut themes = grade.iter().flat_map(|grade| &grade.themes);
        (self.themes.is_empty() || themes.any(|theme| self.themes.contains(theme)))
            && is_within(&self.length, mate_in.map(|mate| mate.moves.get()))
            && is_within(&self.difficulty, grade.as_ref().map(|grade| grade.difficulty.into()))
    }
}

/// Makes a [`Choice`] from a stream of rows, each with something of the caller's.
pub struct Chooser<T> {
    choice: Choice,
    given: usize,
    /// Only while sorting, and at most twice `first`.
    held: Vec<(Row, T)>,
}

impl<T> Chooser<T> {
    pub fn new(choice: Choice) -> Self {
        Self { choice, given: 0, held: Vec::new() }
    }

    pub fn admits(&self, verdict: &Verdict) -> bool {
        !self.is_full() && self.choice.admits(verdict)
    }

    pub fn sorts(&self) -> bool {
        self.choice.order.is_some()
    }

    /// For a row that it admits. It gives the row back, unless that must wait to be sorted.
    pub fn take(&mut self, row: Row, extra: T) -> Option<(Row, T)> {
        if !self.sorts() {
            self.given += 1;
            return Some((row, extra));
        }
        self.held.push((row, extra));
        if self.choice.first.is_some_and(|first| self.held.len() / 2 >= first) {
            self.sort();
        }
        None
    }

    /// Whether no later row can be chosen.
    pub fn is_full(&self) -> bool {
        self.choice.first == Some(self.given)
    }

    /// The chosen rows that have waited, in their order.
    pub fn finish(&mut self) -> Vec<(Row, T)> {
        self.sort();
        std::mem::take(&mut self.held)
    }

    fn sort(&mut self) {
        let sign = if self.choice.order == Some(Order::Hardest) { -1 } else { 1 };
        self.held.sort_by_key(|(row, _)| {
            let difficulty = row.verdict.grade.as_ref().map(|grade| sign * i32::from(grade.difficulty));
            (difficulty.is_none(), difficulty)
        });
        self.held.truncate(self.choice.first.unwrap_or(usize::MAX));
    }
}
