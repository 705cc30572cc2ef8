//! Picks rows by their status or findings.

use std::str::FromStr;

use crate::text::excerpt;
use crate::{FindingKind, Status, Verdict};

/// A list of statuses and kinds of finding, such as `invalid,cooked`. `none` selects nothing.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Selector {
    statuses: Vec<Status>,
    kinds: Vec<FindingKind>,
}

/// A name in a list is neither a status nor a kind of finding.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "{} is not a status ({}), a finding ({}) or none",
    excerpt(.0),
    Status::ALL.map(Status::name).join(", "),
    FindingKind::ALL.map(FindingKind::name).join(", ")
)]
pub struct SelectorError(String);

impl Selector {
    /// Whether the verdict has one of the statuses or one of the findings.
    pub fn matches(&self, verdict: &Verdict) -> bool {
        self.statuses.contains(&verdict.status)
            || verdict.findings.iter().any(|finding| self.kinds.contains(&finding.kind))
    }
}

impl FromStr for Selector {
    type Err = SelectorError;

    fn from_str(list: &str) -> Result<Selector, SelectorError> {
        let mut selector = Selector::default();
        for written in list.trim().trim_end_matches(',').split(',').map(str::trim) {
            let name = written.to_ascii_lowercase().replace(['-', ' '], "_");
            if let Some(status) = Status::ALL.into_iter().find(|status| status.name() == name) {
                selector.statuses.push(status);
            } else if let Some(kind) = FindingKind::ALL.into_iter().find(|kind| kind.name() == name) {
                selector.kinds.push(kind);
            } else if name != "none" {
                return Err(SelectorError(written.to_owned()));
            }
        }
        Ok(selector)
    }
}
