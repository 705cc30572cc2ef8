//! Lays rows out for a terminal, in fixed columns so that each can be printed as it arrives.

use std::io::{self, Write};

use plymill_chess::{MateIn, Mover, printable};
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use super::solution;
use crate::{Limit, Row, Status, Verdict};

const TABLE_WIDTH: usize = 100;
const INDEX_WIDTH: usize = 5;
const ID_WIDTH: usize = 22;
const RESULT_WIDTH: usize = 15;
/// Where the last column starts. Two spaces follow each column before it.
const INDENT: usize = INDEX_WIDTH + ID_WIDTH + RESULT_WIDTH + 6;

pub(super) fn write_header(out: &mut impl Write) -> io::Result<()> {
    write_columns(out, "index", "id", "result", "keys and notes")
}

pub(super) fn write_row(out: &mut impl Write, row: &Row) -> io::Result<()> {
    let mut lines = details(row).into_iter().flat_map(|detail| wrap(&detail));
    let first = lines.next().unwrap_or_default();
    write_columns(out, &row.index.to_string(), &label(row), &result(row), &first)?;
    lines.try_for_each(|line| writeln!(out, "{:INDENT$}{line}", ""))
}

fn write_columns(out: &mut impl Write, index: &str, id: &str, result: &str, detail: &str) -> io::Result<()> {
    let padding = ID_WIDTH.saturating_sub(id.width());
    let line = format!("{index:>INDEX_WIDTH$}  {id}{:padding$}  {result:RESULT_WIDTH$}  {detail}", "");
    writeln!(out, "{}", line.trim_end())
}

/// The start of the record's id or, without one, the end of its source, where the line number is.
fn label(row: &Row) -> String {
    match &row.puzzle.id {
        Some(id) => shorten(id.chars()),
        None => shorten(row.puzzle.source.chars().rev()).chars().rev().collect(),
    }
}

fn shorten(chars: impl Iterator<Item = char>) -> String {
    let text: String = chars.map(printable).collect();
    if text.width() <= ID_WIDTH {
        return text;
    }
    let mut width = 0;
    let fits = |c: &char| {
        width += c.width().unwrap_or(0);
        width < ID_WIDTH
    };
    text.chars().take_while(fits).chain(['…']).collect()
}

fn result(row: &Row) -> String {
    let verdict = &row.verdict;
    let outcome = match (verdict.status, verdict.mate_in, verdict.no_mate_within) {
        (Status::Mate, Some(MateIn { mover, moves }), _) => {
            let sign = if mover == Mover::GetsMated { "-" } else { "" };
            let bound = if verdict.shortest { "" } else { " or less" };
            format!("{sign}#{moves}{bound}")
        }
        (Status::NoMate, _, Some(within)) => disproved(row, within),
        (status, ..) => status.name().replace('_', " "),
    };
    if verdict.limit.is_some() { outcome + " *" } else { outcome }
}

fn disproved(row: &Row, within: u32) -> String {
    match row.puzzle.claimed.map(|claim| claim.mover) {
        Some(Mover::GetsMated) => format!("not mated in {within}"),
        Some(Mover::Attacks) | None => format!("no mate in {within}"),
    }
}

/// The paragraphs of the last column.
fn details(row: &Row) -> Vec<String> {
    let verdict = &row.verdict;
    let mut details = vec![keys(verdict)];
    match verdict.limit {
        Some(limit) => details.push(limit_note(row, limit)),
        None => details.extend(row.message().map(String::from)),
    }
    details.extend(row.note_on_claim());
    let findings = verdict.findings.iter();
    details.extend(findings.map(|finding| format!("{}: {}", finding.kind.name(), finding.message)));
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

fn limit_note(row: &Row, limit: Limit) -> String {
    let budget = match limit {
        Limit::Time => "time",
        Limit::Nodes => "node",
    };
    match row.verdict.no_mate_within {
        Some(within @ 1..) => format!("* stopped by the {budget} limit; {}", disproved(row, within)),
        _ => format!("* stopped by the {budget} limit"),
    }
}

/// Breaks text between words. A word wider than the column, such as a path, stays whole.
fn wrap(text: &str) -> Vec<String> {
    let text: String = text.chars().map(printable).collect();
    let column = textwrap::Options::new(TABLE_WIDTH - INDENT)
        .word_splitter(textwrap::WordSplitter::NoHyphenation)
        .break_words(false);
    textwrap::fill(&text, column).lines().map(String::from).collect()
}
