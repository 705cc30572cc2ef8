//! Which rows of a job are worth a tree.

use plymill_proto::v1::SolveSpec;
use plymill_puzzles::{FindingKind, Selector, SelectorError, Verdict};

/// `None` for all.
pub(crate) struct TreeChoice(Option<Selector>);

impl TreeChoice {
    pub(crate) fn of(spec: &SolveSpec) -> Result<Self, SelectorError> {
        let selector: Option<Selector> = spec.trees_only_for.as_deref().map(str::parse).transpose()?;
        // Only the attempt shows whether a row gets that finding.
        Ok(Self(selector.filter(|selector| !selector.lists(FindingKind::NoTree))))
    }

    pub(crate) fn includes(&self, verdict: impl FnOnce() -> Verdict) -> bool {
        self.0.is_none_or(|selector| selector.matches(&verdict()))
    }
}
