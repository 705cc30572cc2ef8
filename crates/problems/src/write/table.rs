//! Sums a row up for a terminal.

use std::io::{self, Write};

use plymill_puzzles::layout::{Table, shorten};

use super::solution;
use super::view::View;
use crate::Row;

const STIPULATION_WIDTH: usize = 11;

pub(super) fn new() -> Table<2> {
    Table::new([("stipulation", STIPULATION_WIDTH), ("result", 11)], "solutions and notes")
}

pub(super) fn write(out: &mut impl Write, view: &View, table: &mut Table<2>) -> io::Result<()> {
    let Row { index, problem, verdict } = view.row;
    let letter = problem.twin.as_ref().map(|twin| format!("{}) ", twin.letter)).unwrap_or_default();
    let stipulation = shorten(letter.chars().chain(problem.stipulation.chars()), STIPULATION_WIDTH);
    let result = verdict.status.name().replace('_', " ") + if verdict.limit.is_some() { " *" } else { "" };
    let mut details = Vec::from_iter(view.row.problem.is_duplex().then(|| "duplex".to_owned()));
    details.extend(solution::in_brief(view));
    let star = if verdict.limit.is_some() { "* " } else { "" };
    details.extend(view.causes().iter().map(|cause| format!("{star}{cause}")));
    details.extend(view.findings(view.notation));
    table.write(out, *index, (problem.id.as_deref(), &problem.source), [&stipulation, &result], &details)
}
