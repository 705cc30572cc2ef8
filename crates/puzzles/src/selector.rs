//! Picks rows by their status or findings.

use std::fmt;
use std::str::FromStr;

use plymill_chess::excerpt;

use crate::{FindingKind, Status, Verdict};

/// A list of statuses and kinds of finding, such as `invalid,cooked`. `sound` selects the sound mates, and `none` nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Selector {
    // A bit for each.
    statuses: u32,
    kinds: u32,
    sound: bool,
}

/// The rows that match `only`, if that is given, and do not match `except`.
#[derive(Clone, Copy, Debug, Default)]
pub struct Filter {
    pub only: Option<Selector>,
    pub except: Option<Selector>,
}

impl Filter {
    pub fn keeps(self, verdict: &Verdict) -> bool {
        self.only.is_none_or(|only| only.matches(verdict))
            && !self.except.is_some_and(|except| except.matches(verdict))
    }
}

/// A name in a list is neither a status nor a kind of finding.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "{} is not a status ({}), a finding ({}), sound or none",
    excerpt(.0),
    Status::ALL.map(Status::name).join(", "),
    FindingKind::ALL.map(FindingKind::name).join(", ")
)]
pub struct SelectorError(String);

impl Selector {
    pub const SOUND: Self = Self { statuses: 0, kinds: 0, sound: true };

    /// Whether the verdict has one of the statuses or one of the findings.
    pub fn matches(self, verdict: &Verdict) -> bool {
        self.overlaps(Self::default().with(verdict))
    }

    /// Also lists the verdict's status and findings.
    pub fn with(self, verdict: &Verdict) -> Self {
        Self {
            statuses: self.statuses | 1 << verdict.status as u8,
            kinds: verdict.findings.iter().fold(self.kinds, |kinds, finding| kinds | 1 << finding.kind as u8),
            sound: self.sound || verdict.is_sound(),
        }
    }

    pub fn lists(self, kind: FindingKind) -> bool {
        self.kinds & 1 << kind as u8 != 0
    }

    pub fn overlaps(self, other: Self) -> bool {
        self.statuses & other.statuses != 0 || self.kinds & other.kinds != 0 || self.sound && other.sound
    }
}

impl fmt::Display for Selector {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let statuses = Status::ALL.into_iter().filter(|&status| self.statuses & 1 << status as u8 != 0);
        let kinds = FindingKind::ALL.into_iter().filter(|&kind| self.lists(kind));
        let names: Vec<_> = statuses
            .map(Status::name)
            .chain(kinds.map(FindingKind::name))
            .chain(self.sound.then_some("sound"))
            .collect();
        if names.is_empty() { out.write_str("none") } else { out.write_str(&names.join(",")) }
    }
}

impl FromStr for Selector {
    type Err = SelectorError;

    fn from_str(list: &str) -> Result<Selector, SelectorError> {
        let mut selector = Selector::default();
        for written in list.trim().trim_end_matches(',').split(',').map(str::trim) {
            let name = written.to_ascii_lowercase().replace(['-', ' '], "_");
            if let Some(status) = Status::ALL.into_iter().find(|status| status.name() == name) {
                selector.statuses |= 1 << status as u8;
            } else if let Some(kind) = FindingKind::ALL.into_iter().find(|kind| kind.name() == name) {
                selector.kinds |= 1 << kind as u8;
            } else if name == "sound" {
                selector.sound = true;
            } else if name != "none" {
                return Err(SelectorError(written.to_owned()));
            }
        }
        Ok(selector)
    }
}
