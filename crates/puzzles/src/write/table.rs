//! Sums a row up for a terminal.

use std::io::{self, Write};

use plymill_chess::{MateIn, Mover};

use super::solution;
use crate::layout::Table;
use crate::{Finding, Limit, Row, Status, Verdict};

pub(super) fn new() -> Table<1> {
    Table::new([("result", 15)], "keys and notes")
}

pub(super) fn write_row(
    table: &mut Table<1>,
    out: &mut impl Write,
    row: &Row,
    mate: Option<MateIn>,
) -> io::Result<()> {
    let gets_mated =
        [mate, row.puzzle.claimed].into_iter().flatten().any(|mate| mate.mover == Mover::GetsMated);
    let disproved = if gets_mated { "not mated in" } else { "no mate in" };
    let name = (row.puzzle.id.as_deref(), &*row.puzzle.source);
    table.write(out, row.index, name, [&result(row, disproved)], &details(row, disproved))
}

fn result(row: &Row, disproved: &str) -> String {
    let verdict = &row.verdict;
    let outcome = match (verdict.status, verdict.mate_in, verdict.no_mate_within) {
        (Status::Mate, Some(MateIn { mover, moves }), _) => {
            let sign = if mover == Mover::GetsMated { "-" } else { "" };
            let bound = if verdict.shortest { "" } else { " or less" };
            format!("{sign}#{moves}{bound}")
        }
        (Status::NoMate, _, Some(within)) => format!("{disproved} {within}"),
        (status, ..) => status.name().replace('_', " "),
    };
    if verdict.limit.is_some() { outcome + " *" } else { outcome }
}

/// The paragraphs of the last column.
fn details(row: &Row, disproved: &str) -> Vec<String> {
    let verdict = &row.verdict;
    let mut details = vec![keys(verdict)];
    match verdict.limit {
        Some(limit) => details.push(limit_note(row, limit, disproved)),
        None => details.extend(row.message().map(String::from)),
    }
    details.extend(row.note_on_claim());
    details.extend(verdict.findings.iter().map(Finding::to_string));
    details.extend(solution::notes(row));
    details
}

fn keys(verdict: &Verdict) -> String {
    let shortest = verdict.mate_in.map_or(0, |mate| mate.moves.get());
    let mut keys: Vec<_> = verdict.keys.iter().collect();
    keys.sort_by_key(|key| key.mate_in);
    let written = keys.iter().map(|key| {
        if key.mate_in > shortest { format!("{} (#{})", key.san, key.mate_in) } else { key.san.clone() }
    });
    written.collect::<Vec<_>>().join(", ")
}

fn limit_note(row: &Row, limit: Limit, disproved: &str) -> String {
    let budget = match limit {
        Limit::Time => "time",
        Limit::Nodes => "node",
    };
    match row.verdict.no_mate_within {
        Some(within @ 1..) => format!("* stopped by the {budget} limit; {disproved} {within}"),
        _ => format!("* stopped by the {budget} limit"),
    }
}
