//! Writes a problem as a magazine prints it: credits, diagram, stipulation and solution.

use std::io::{self, Write};

use plymill_puzzles::layout::{printable_text, wrap};
use shakmaty::{File, Position, Rank, Square};

use super::records::Place;
use super::solution::{self, Phase};
use super::view::View;
use crate::Row;

const WIDTH: usize = 100;
/// Of a rank, with its number.
const DIAGRAM_WIDTH: usize = 18;

pub(super) fn write(out: &mut impl Write, view: &View, place: Place) -> io::Result<()> {
    if place.has_diagram() {
        write_head(out, view)?;
    }
    place.label(view).iter().try_for_each(|label| write_line(out, 0, label))?;
    for Phase { heading, lines } in solution::phases(view) {
        writeln!(out, "{heading}")?;
        lines.iter().try_for_each(|line| write_line(out, 2 + 4 * line.indent, &line.text))?;
    }
    view.remarks(view.notation).iter().try_for_each(|remark| write_line(out, 0, remark))?;
    writeln!(out)
}

fn write_head(out: &mut impl Write, view: &View) -> io::Result<()> {
    let Row { index, problem, verdict } = view.row;
    let source =
        if view.heading() == problem.source { String::new() } else { format!(" [{}]", problem.source) };
    write_line(out, 0, &format!("{index}. {}{source}", view.heading()))?;
    view.credits().iter().try_for_each(|line| write_line(out, 0, line))?;
    let task = printable_text(&view.task().join(", "));
    let Some((position, men)) = view.position.as_ref().zip(view.count_of_men()) else {
        return if task.is_empty() { Ok(()) } else { write_line(out, 0, &task) };
    };
    writeln!(out)?;
    for rank in Rank::ALL.into_iter().rev() {
        let men = File::ALL.map(|file| position.board().piece_at(Square::from_coords(file, rank)));
        let squares = men.iter().flat_map(|man| [' ', man.map_or('.', |man| view.notation.man(man))]);
        writeln!(out, "  {rank} {}", String::from_iter(squares))?;
    }
    let room = DIAGRAM_WIDTH - men.len() - 2;
    writeln!(out, "     a b c d e f g h\n  {task:room$}  {men}")?;
    verdict.fen.iter().try_for_each(|fen| write_line(out, 2, fen))?;
    writeln!(out)
}

/// What does not fit goes on a little further in.
fn write_line(out: &mut impl Write, indent: usize, text: &str) -> io::Result<()> {
    let text = wrap(&printable_text(text), WIDTH - indent - 2);
    text.lines()
        .enumerate()
        .try_for_each(|(at, line)| writeln!(out, "{:1$}{line}", "", indent + 2 * at.min(1)))
}
