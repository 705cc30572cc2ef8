//! The result for one record.

use std::borrow::Cow;
use std::fmt;

use plymill_chess::{Irregularity, MateIn};
use plymill_grade::Grade;
use plymill_tree::Play;

use crate::Puzzle;

/// A record and what was found out about it.
#[derive(Clone, Debug, PartialEq)]
pub struct Row {
    /// Counts records from 1 across all inputs.
    pub index: u64,
    pub puzzle: Puzzle,
    pub verdict: Verdict,
}

/// What was found out about a record.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Verdict {
    /// The position solved, in six fields.
    pub fen: Option<String>,
    pub status: Status,
    pub mate_in: Option<MateIn>,
    /// The greatest distance disproved. `None` if nothing was searched.
    pub no_mate_within: Option<u32>,
    pub shortest: bool,
    pub all_keys: bool,
    pub keys: Vec<Key>,
    /// Moves in UCI, ending in mate.
    pub line: Vec<String>,
    /// The solution with its variations, if that was asked for and could be worked out.
    pub study: Vec<Play>,
    pub findings: Vec<Finding>,
    pub limit: Option<Limit>,
    /// The cause of an `unknown`, `invalid` or `skipped` status.
    pub message: Option<String>,
    pub nodes: u64,
    pub seconds: f64,
    /// Of a mate, if that was asked for.
    pub grade: Option<Grade>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Status {
    Mate,
    NoMate,
    #[default]
    Unknown,
    Invalid,
    Skipped,
}

/// A first move that forces mate.
#[derive(Clone, Debug, PartialEq)]
pub struct Key {
    pub uci: String,
    pub san: String,
    pub mate_in: u32,
}

/// Something that a puzzle's owner should know.
#[derive(Clone, Debug, PartialEq)]
pub struct Finding {
    pub kind: FindingKind,
    pub message: String,
    /// The place in the stored solution, counted from 1.
    pub ply: Option<u32>,
    /// The moves concerned, in UCI. Empty where none apply.
    pub moves: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FindingKind {
    Cooked,
    Short,
    WrongLine,
    Dual,
    Ignored,
    Repaired,
    Unreachable,
    Clock,
    NoTree,
    CutVariations,
}

/// The budget that cut a search short.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Limit {
    Time,
    Nodes,
}

impl Status {
    pub const ALL: [Status; 5] = [Self::Mate, Self::NoMate, Self::Unknown, Self::Invalid, Self::Skipped];

    /// The name used in rows and on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::Mate => "mate",
            Self::NoMate => "no_mate",
            Self::Unknown => "unknown",
            Self::Invalid => "invalid",
            Self::Skipped => "skipped",
        }
    }
}

impl FindingKind {
    pub const ALL: [FindingKind; 10] = [
        Self::Cooked,
        Self::Short,
        Self::WrongLine,
        Self::Dual,
        Self::Ignored,
        Self::Repaired,
        Self::Unreachable,
        Self::Clock,
        Self::NoTree,
        Self::CutVariations,
    ];

    /// The name used in rows and on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::Cooked => "cooked",
            Self::Short => "short",
            Self::WrongLine => "wrong_line",
            Self::Dual => "dual",
            Self::Ignored => "ignored",
            Self::Repaired => "repaired",
            Self::Unreachable => "unreachable",
            Self::Clock => "clock",
            Self::NoTree => "no_tree",
            Self::CutVariations => "cut_variations",
        }
    }

    /// Whether it shows that the puzzle or its stored solution is wrong.
    pub fn is_fault(self) -> bool {
        matches!(self, Self::Cooked | Self::Short | Self::WrongLine | Self::Dual)
    }
}

impl Limit {
    pub const ALL: [Limit; 2] = [Self::Time, Self::Nodes];

    /// The name used in rows.
    pub fn name(self) -> &'static str {
        match self {
            Self::Time => "time",
            Self::Nodes => "nodes",
        }
    }
}

impl Finding {
    /// A finding that concerns no particular move.
    pub fn new(kind: FindingKind, message: String) -> Finding {
        Finding { kind, message, ply: None, moves: Vec::new() }
    }

    /// Each kind once, in the order of the findings.
    pub fn kinds(findings: &[Finding]) -> Vec<FindingKind> {
        let mut kinds = Vec::new();
        for finding in findings {
            kinds.extend((!kinds.contains(&finding.kind)).then_some(finding.kind));
        }
        kinds
    }

    /// Whether a row that has it may still be sound.
    pub fn is_harmless(&self) -> bool {
        !self.kind.is_fault() && self.kind != FindingKind::Ignored
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}: {}", self.kind.name(), self.message)
    }
}

impl From<Irregularity> for Finding {
    fn from(irregularity: Irregularity) -> Finding {
        let kind = match irregularity {
            Irregularity::DroppedCastlingRights(_) | Irregularity::DroppedEnPassantSquare(_) => {
                FindingKind::Repaired
            }
            Irregularity::UnreachableMaterial | Irregularity::UnreachableCheck => FindingKind::Unreachable,
        };
        Finding::new(kind, irregularity.to_string())
    }
}

impl Row {
    /// For people: a claim that failed may never have been made.
    pub(crate) fn note_on_claim(&self) -> Option<String> {
        let has_failed =
            self.verdict.status == Status::NoMate || self.verdict.kinds().contains(&FindingKind::Short);
        (self.puzzle.claim_inferred && has_failed)
            .then(|| "the claim is only the stored solution's length".to_owned())
    }

    /// The message as users see it: an invalid record is named by its file and line.
    pub(crate) fn message(&self) -> Option<Cow<'_, str>> {
        let cause = self.verdict.message.as_deref()?;
        let source = &self.puzzle.source;
        Some(if self.verdict.status == Status::Invalid && !source.is_empty() {
            format!("{source}: {cause}").into()
        } else {
            cause.into()
        })
    }
}

impl Verdict {
    /// A mate with no fault, and with nothing left unchecked.
    pub fn is_sound(&self) -> bool {
        self.status == Status::Mate && self.limit.is_none() && self.findings.iter().all(Finding::is_harmless)
    }

    /// Each kind once, in the order of the findings.
    pub fn kinds(&self) -> Vec<FindingKind> {
        Finding::kinds(&self.findings)
    }
}
