//! Picks rows by their status or findings.

use std::fmt;
use std::marker::PhantomData;
use std::str::FromStr;

use plymill_chess::excerpt;

use crate::{Finding, FindingKind, Status, Verdict};

/// The statuses of a kind of row, and what else a selector must know of such rows.
pub trait Selectable: Copy + Default + 'static {
    type Row;
    const STATUSES: &[Self];
    /// Those that such a row can have.
    const FINDINGS: &[FindingKind];

    fn name(self) -> &'static str;
    fn of(row: &Self::Row) -> (Self, &[Finding]);
    fn is_sound(row: &Self::Row) -> bool;
}

impl Selectable for Status {
    type Row = Verdict;
    const STATUSES: &[Self] = &Self::ALL;
    const FINDINGS: &[FindingKind] = &FindingKind::ALL;

    fn name(self) -> &'static str {
        self.name()
    }

    fn of(verdict: &Verdict) -> (Self, &[Finding]) {
        (verdict.status, &verdict.findings)
    }

    fn is_sound(verdict: &Verdict) -> bool {
        verdict.is_sound()
    }
}

pub type Selector = SelectorOf<Status>;
pub type Filter = FilterOf<Status>;

/// A list of statuses and kinds of finding, such as `invalid,cooked`. `sound` selects the sound rows, and `none` nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct SelectorOf<S> {
    // A bit for each.
    statuses: u32,
    kinds: u32,
    sound: bool,
    rows: PhantomData<S>,
}

/// The rows that match `only`, if that is given, and do not match `except`.
#[derive(Clone, Copy, Debug, Default)]
pub struct FilterOf<S> {
    pub only: Option<SelectorOf<S>>,
    pub except: Option<SelectorOf<S>>,
}

impl<S: Selectable> FilterOf<S> {
    pub fn keeps(self, row: &S::Row) -> bool {
        self.only.is_none_or(|only| only.matches(row))
            && !self.except.is_some_and(|except| except.matches(row))
    }
}

/// A name in a list is neither a status nor a kind of finding.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "{} is not a status ({}), a finding ({}), sound or none",
    excerpt(.written),
    .statuses.join(", "),
    Vec::from_iter(.findings.iter().map(|kind| kind.name())).join(", ")
)]
pub struct SelectorError {
    written: String,
    statuses: Vec<&'static str>,
    findings: &'static [FindingKind],
}

impl<S: Selectable> SelectorOf<S> {
    pub const SOUND: Self = Self { statuses: 0, kinds: 0, sound: true, rows: PhantomData };

    /// Whether the row has one of the statuses or one of the findings.
    pub fn matches(self, row: &S::Row) -> bool {
        self.overlaps(Self::default().with(row))
    }

    /// Also lists the row's status and findings.
    pub fn with(self, row: &S::Row) -> Self {
        let (status, findings) = S::of(row);
        Self {
            statuses: self.statuses | Self::bit_of(status.name()).unwrap_or(0),
            kinds: findings.iter().fold(self.kinds, |kinds, finding| kinds | 1 << finding.kind as u8),
            sound: self.sound || S::is_sound(row),
            rows: PhantomData,
        }
    }

    pub fn lists(self, kind: FindingKind) -> bool {
        self.kinds & 1 << kind as u8 != 0
    }

    pub fn overlaps(self, other: Self) -> bool {
        self.statuses & other.statuses != 0 || self.kinds & other.kinds != 0 || self.sound && other.sound
    }

    fn status_names() -> impl Iterator<Item = &'static str> {
        S::STATUSES.iter().map(|status| status.name())
    }

    fn bit_of(status: &str) -> Option<u32> {
        Self::status_names().position(|name| name == status).map(|at| 1 << at)
    }
}

impl<S: Selectable> fmt::Display for SelectorOf<S> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let statuses = Self::status_names().enumerate().filter(|(at, _)| self.statuses & 1 << at != 0);
        let kinds = FindingKind::ALL.into_iter().filter(|&kind| self.lists(kind));
        let names: Vec<_> = statuses
            .map(|(_, name)| name)
            .chain(kinds.map(FindingKind::name))
            .chain(self.sound.then_some("sound"))
            .collect();
        if names.is_empty() { out.write_str("none") } else { out.write_str(&names.join(",")) }
    }
}

impl<S: Selectable> FromStr for SelectorOf<S> {
    type Err = SelectorError;

    fn from_str(list: &str) -> Result<Self, SelectorError> {
        let mut selector = Self::default();
        for written in list.trim().trim_end_matches(',').split(',').map(str::trim) {
            let name = written.to_ascii_lowercase().replace(['-', ' '], "_");
            if let Some(bit) = Self::bit_of(&name) {
                selector.statuses |= bit;
            } else if let Some(&kind) = S::FINDINGS.iter().find(|kind| kind.name() == name) {
                selector.kinds |= 1 << kind as u8;
            } else if name == "sound" {
                selector.sound = true;
            } else if name != "none" {
                let statuses = Self::status_names().collect();
                return Err(SelectorError { written: written.to_owned(), statuses, findings: S::FINDINGS });
            }
        }
        Ok(selector)
    }
}
