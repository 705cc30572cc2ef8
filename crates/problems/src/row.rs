//! The result for one problem.

use plymill_puzzles::{FilterOf, Finding, FindingKind, Selectable, SelectorOf};
use plymill_tree::Phases;
use shakmaty::uci::UciMove;

use crate::Problem;

#[derive(Clone, Debug, PartialEq)]
pub struct Row {
    /// Counts rows from 1 across all inputs.
    pub index: u64,
    pub problem: Problem,
    pub verdict: Verdict,
}

/// What was found out about a problem.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Verdict {
    /// The position solved, in six fields.
    pub fen: Option<String>,
    pub status: Status,
    /// Of forced play, sorted by their UCI text.
    pub keys: Vec<Key>,
    /// Of help and series play, sorted by their UCI text.
    pub solutions: Vec<Vec<UciMove>>,
    /// If that was asked for.
    pub play: Option<Phases>,
    pub findings: Vec<Finding>,
    pub limit: Option<Limit>,
    /// The cause of an `unknown`, `invalid` or `skipped` status, or what a limit has left out.
    pub message: Option<String>,
    pub nodes: u64,
    pub seconds: f64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Status {
    Solved,
    NoSolution,
    #[default]
    Unknown,
    Invalid,
    Skipped,
}

/// A first move that solves forced play.
#[derive(Clone, Debug, PartialEq)]
pub struct Key {
    pub uci: UciMove,
    pub san: String,
    /// The fewest moves in which it does. Under a limit, the fewest that were proved.
    pub moves: u8,
}

/// What cut a search short.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Limit {
    Time,
    Solutions,
}

pub type Selector = SelectorOf<Status>;
pub type Filter = FilterOf<Status>;

impl Row {
    /// Solved as its composer meant it, with no fault and with nothing left unchecked.
    pub fn is_sound(&self) -> bool {
        let Verdict { status, limit, findings, .. } = &self.verdict;
        *status == Status::Solved
            && limit.is_none()
            && !self.lacks_solutions()
            && !self.verdict.has_cut_play()
            && findings.iter().all(Finding::is_harmless)
    }

    /// Whether a finished search has found some of the intended keys or solutions, but not all.
    pub(crate) fn lacks_solutions(&self) -> bool {
        let intended = self.problem.intended.map_or(1, |intended| intended.get() as usize);
        self.verdict.limit.is_none() && (1..intended).contains(&self.verdict.answers())
    }

    /// The message as users see it: an invalid record is named by its file and line.
    pub(crate) fn message(&self) -> Option<String> {
        let source = &self.problem.source;
        let is_named = self.verdict.status == Status::Invalid && !source.is_empty();
        self.verdict
            .message
            .as_ref()
            .map(|cause| if is_named { format!("{source}: {cause}") } else { cause.clone() })
    }
}

impl Verdict {
    /// How many keys or solutions it has.
    pub(crate) fn answers(&self) -> usize {
        self.keys.len() + self.solutions.len()
    }

    pub(crate) fn has_cut_play(&self) -> bool {
        matches!(&self.play, Some(Phases::Forced(phases)) if phases.is_cut)
    }
}

impl Selectable for Status {
    type Row = Row;
    const STATUSES: &[Self] = &Self::ALL;
    const FINDINGS: &[FindingKind] = {
        use FindingKind::*;
        &[Cooked, Short, Dual, Repaired, Unreachable, Ignored]
    };

    fn name(self) -> &'static str {
        self.name()
    }

    fn of(row: &Row) -> (Self, &[Finding]) {
        (row.verdict.status, &row.verdict.findings)
    }

    fn is_sound(row: &Row) -> bool {
        row.is_sound()
    }
}

impl Status {
    pub const ALL: [Status; 5] =
        [Self::Solved, Self::NoSolution, Self::Unknown, Self::Invalid, Self::Skipped];

    /// The name used in rows and on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::Solved => "solved",
            Self::NoSolution => "no_solution",
            Self::Unknown => "unknown",
            Self::Invalid => "invalid",
            Self::Skipped => "skipped",
        }
    }
}

impl Limit {
    /// The name used in rows.
    pub fn name(self) -> &'static str {
        match self {
            Self::Time => "time",
            Self::Solutions => "solutions",
        }
    }
}
