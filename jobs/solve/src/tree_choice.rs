//! Which rows of a job are worth a tree.

use plymill_proto::v1::SolveSpec;
use plymill_puzzles::{Filter, FindingKind, Selector, SelectorError, Verdict};

pub(crate) struct TreeChoice(Filter);

impl TreeChoice {
    pub(crate) fn of(spec: &SolveSpec) -> Result<Self, SelectorError> {
        let parse = |list: &Option<String>| list.as_deref().map(str::parse::<Selector>).transpose();
        // Only the attempt shows whether a row gets that finding.
        let only = parse(&spec.trees_only_for)?.filter(|only| !only.lists(FindingKind::NoTree));
        Ok(Self(Filter { only, except: parse(&spec.trees_except_for)? }))
    }

    pub(crate) fn includes(&self, verdict: impl FnOnce() -> Verdict) -> bool {
        self.0.only.or(self.0.except).is_none() || self.0.keeps(&verdict())
    }
}
