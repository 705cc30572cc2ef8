//! The result for one record.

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
    /// Negative if the side to move gets mated.
    pub mate_in: Option<i32>,
    /// The greatest distance disproved. `None` if nothing was searched.
    pub no_mate_within: Option<u32>,
    pub shortest: bool,
    pub all_keys: bool,
    pub keys: Vec<Key>,
    /// Moves in UCI, ending in mate.
    pub line: Vec<String>,
    pub findings: Vec<Finding>,
    pub limit: Option<Limit>,
    /// The cause of an `unknown`, `invalid` or `skipped` status.
    pub message: Option<String>,
    pub nodes: u64,
    pub seconds: f64,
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
    /// The moves concerned, in UCI. Empty where none apply.
    pub moves: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FindingKind {
    Cooked,
    Short,
    Repaired,
    Unreachable,
    Clock,
}

/// The budget that cut a search short.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Limit {
    Time,
    Nodes,
}
