//! One self-contained page, with each problem's diagram beside its solution.

use std::collections::BTreeMap;
use std::io::{self, Write};

use plymill_puzzles::Finding;
use plymill_puzzles::layout::html::{self, escaped, items};
use shakmaty::{Color, Position};

use super::records::Records;
use super::solution::{self, Phase};
use super::variations::Line;
use super::view::View;
use crate::{Row, Status};

/// Of a phase. The rest is folded away, and is not printed unless it is opened.
const MOST_LINES_OPEN: usize = 200;

#[derive(Default)]
pub(super) struct Page {
    records: Records,
    /// They are numbered without gaps, whatever twins they have and whichever rows are left out.
    articles: u64,
    statuses: [u64; Status::ALL.len()],
    sound: u64,
    findings: BTreeMap<&'static str, u64>,
}

impl Page {
    pub(super) fn start(out: &mut impl Write, title: Option<&str>) -> io::Result<Self> {
        writeln!(out, "{}", html::start(title.unwrap_or("Chess problems"), "", include_str!("page.css")))?;
        Ok(Self::default())
    }

    pub(super) fn write(&mut self, out: &mut impl Write, view: &View) -> io::Result<()> {
        let Row { index, problem, verdict } = view.row;
        let place = self.records.place(view);
        if place.has_diagram() {
            self.end_article(out)?;
            self.articles += 1;
            write!(out, "<article>{}<div>", figure(self.articles, view))?;
        }
        self.count(view.row);
        write!(out, "<section id=\"p{index}\">")?;
        place.label(view).iter().try_for_each(|label| write!(out, "<h3>{}</h3>", escaped(label)))?;
        write!(out, "<ul class=\"remarks\">{}</ul>", items(view.remarks(view.notation)))?;
        solution::phases(view).iter().try_for_each(|phase| write_phase(out, phase))?;
        let index = index.to_string();
        let fields = [
            ("row", Some(&*index)),
            ("id", problem.id.as_deref()),
            ("file", Some(&*problem.source)),
            ("FEN", verdict.fen.as_deref()),
        ];
        writeln!(out, "{}</section>", html::record(fields, &problem.tags))
    }

    /// The summary comes last, so that no row waits for it. The style sheet shows it first.
    pub(super) fn finish(&self, out: &mut impl Write) -> io::Result<()> {
        self.end_article(out)?;
        let statuses = Status::ALL.map(|status| (status.name(), self.statuses[status as usize]));
        let findings = self.findings.iter().map(|(kind, rows)| (*kind, *rows));
        let counts = statuses.into_iter().chain([("sound", self.sound)]).chain(findings);
        writeln!(out, "{}</body></html>", html::summary(counts.filter(|count| count.1 > 0)))
    }

    fn count(&mut self, row: &Row) {
        self.statuses[row.verdict.status as usize] += 1;
        self.sound += u64::from(row.is_sound());
        for kind in Finding::kinds(&row.verdict.findings) {
            *self.findings.entry(kind.name()).or_default() += 1;
        }
    }

    fn end_article(&self, out: &mut impl Write) -> io::Result<()> {
        if self.articles > 0 { writeln!(out, "</div></article>") } else { Ok(()) }
    }
}

/// A problem is always seen from White's side.
fn figure(number: u64, view: &View) -> String {
    let board = view.position.as_ref().map(|position| plymill_draw::diagram(position.board(), Color::White));
    format!(
        "<header><h2>{number}. {}</h2><ul>{}</ul>{}<p class=\"task\"><b>{}</b> <span>{}</span></p></header>",
        escaped(view.heading()),
        items(view.credits()),
        board.unwrap_or_default(),
        escaped(&view.task().join(", ")),
        view.count_of_men().unwrap_or_default()
    )
}

fn write_phase(out: &mut impl Write, Phase { heading, lines }: &Phase) -> io::Result<()> {
    let (open, folded) = lines.split_at(lines.len().min(MOST_LINES_OPEN));
    let class = if heading.starts_with("Solution") { "play solution" } else { "play" };
    write!(out, "<h4>{heading}</h4><ul class=\"{class}\">{}</ul>", list(open))?;
    if !folded.is_empty() {
        let summary = format!("<summary>Lines that follow: {}</summary>", folded.len());
        write!(
            out,
            "<details class=\"more\">{summary}<ul class=\"{class}\">{}</ul></details>",
            list(folded)
        )?;
    }
    Ok(())
}

fn list(lines: &[Line]) -> String {
    let item = |Line { indent, text }: &Line| match indent {
        0 => format!("<li>{}</li>", escaped(text)),
        _ => format!("<li style=\"--indent:{indent}\">{}</li>", escaped(text)),
    };
    lines.iter().map(item).collect()
}
