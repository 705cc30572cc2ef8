//! One self-contained page. On a screen it is a report, with the faults first. On paper it is a worksheet of
//! the sound puzzles, followed by their solutions.

use std::collections::BTreeMap;
use std::io::{self, Write};

use shakmaty::Position;

use super::caption::Caption;
use super::{Sheet, solution, text};
use crate::layout::html::{self, escaped, items};
use crate::{FindingKind, Row, Status};

/// Of each section. The page is held in memory until its summary is known, and a browser must cope with it.
const MOST_SHOWN: usize = 5000;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Heading {
    Faults,
    Unchecked,
    Sound,
    Skipped,
}

impl Heading {
    fn of(Row { verdict, .. }: &Row) -> Self {
        match verdict.status {
            Status::Skipped => Self::Skipped,
            _ if verdict.is_sound() => Self::Sound,
            Status::Mate if !verdict.kinds().into_iter().any(FindingKind::is_fault) => Self::Unchecked,
            _ => Self::Faults,
        }
    }

    fn text(self) -> &'static str {
        match self {
            Self::Faults => "Faults",
            Self::Unchecked => "Not fully checked",
            Self::Sound => "Sound puzzles",
            Self::Skipped => "Skipped",
        }
    }
}

#[derive(Default)]
struct Section {
    rows: u64,
    cards: Vec<String>,
    solutions: String,
}

#[derive(Default)]
pub(super) struct Page {
    sections: BTreeMap<Heading, Section>,
    statuses: [u64; Status::ALL.len()],
    findings: BTreeMap<&'static str, u64>,
}

impl Page {
    pub(super) fn add(&mut self, row: &Row) {
        let Row { index, puzzle, verdict } = row;
        self.statuses[verdict.status as usize] += 1;
        verdict.kinds().into_iter().for_each(|kind| *self.findings.entry(kind.name()).or_default() += 1);
        let heading = Heading::of(row);
        let section = self.sections.entry(heading).or_default();
        section.rows += 1;
        if section.rows > MOST_SHOWN as u64 {
            return;
        }
        let Caption { who, occasion } = Caption::of(puzzle);
        let (number, class) = if heading == Heading::Sound {
            (section.rows.to_string(), "sound")
        } else {
            (format!("Row {index}"), "unset")
        };
        let title = format!("<b>{number}.</b> {}", escaped(&who));
        let remarks = items(solution::remarks(row));
        let details = format!("<ul class=\"remarks\">{remarks}</ul>{}", record(row));
        let Some(position) = solution::position_of(verdict).filter(|_| verdict.status != Status::Skipped)
        else {
            return section
                .cards
                .push(format!("<article class=\"unsolved\"><h3>{title}</h3>{details}</article>\n"));
        };
        section.cards.push(format!(
            "<article id=\"p{index}\"><h3>{title}</h3><p class=\"occasion\">{}</p>{}\
             <p class=\"task\">{} <a href=\"#s{index}\">Solution</a></p><div class=\"answer\"></div>{details}</article>\n",
            escaped(&occasion),
            plymill_draw::diagram(position.board(), position.turn()),
            solution::task(row, position.turn()),
        ));
        section.solutions += &format!(
            "<div id=\"s{index}\" class=\"{class}\"><h3><a href=\"#p{index}\">{title}</a></h3><ul>{remarks}</ul><pre>{}</pre><ul class=\"notes\">{}</ul></div>\n",
            text::phases(verdict, &position),
            items(solution::notes(row))
        );
    }

    pub(super) fn write(&self, out: &mut impl Write, sheet: &Sheet) -> io::Result<()> {
        let statuses = Status::ALL.into_iter().map(|status| (status.name(), self.statuses[status as usize]));
        let counts = [("records", self.statuses.iter().sum())]
            .into_iter()
            .chain(statuses.filter(|status| status.1 > 0));
        let counts = counts.chain(self.findings.iter().map(|(kind, rows)| (*kind, *rows)));
        let title = sheet.title.as_deref().unwrap_or("Mate puzzles");
        let start = html::start(title, &sheet.css(), include_str!("report.css"));
        writeln!(out, "{start}{}", html::summary(counts))?;
        let title = escaped(title);
        for (&heading, Section { rows, cards, .. }) in &self.sections {
            let cut = if *rows > MOST_SHOWN as u64 {
                format!(", of which the first {MOST_SHOWN} are shown")
            } else {
                String::new()
            };
            writeln!(out, "<h2>{}: {rows}{cut}</h2><div class=\"cards\">", heading.text())?;
            if heading == Heading::Sound {
                for page in cards.chunks(sheet.diagrams.count().into()) {
                    let head = format!("<header><b>{title}</b><span>Name</span></header>");
                    writeln!(out, "<section class=\"sheet\">{head}\n{}</section>", page.concat())?;
                }
            } else {
                out.write_all(cards.concat().as_bytes())?;
            }
            writeln!(out, "</div>")?;
        }
        if !self.sections.contains_key(&Heading::Sound) {
            writeln!(out, "<p class=\"no-tasks\">There is no sound puzzle to set as a task.</p>")?;
        }
        let solutions = self.sections.values().map(|section| section.solutions.as_str()).collect::<String>();
        if !solutions.is_empty() {
            write!(out, "<section class=\"solutions\"><h2>Solutions</h2>\n{solutions}</section>")?;
        }
        writeln!(out, "</body></html>")
    }
}

fn record(Row { index, puzzle, verdict }: &Row) -> String {
    let (index, claim) = (index.to_string(), puzzle.claimed.map(|claim| format!("#{claim}")));
    let own = [
        ("row", Some(&*index)),
        ("id", puzzle.id.as_deref()),
        ("source", Some(&*puzzle.source)),
        ("FEN", verdict.fen.as_deref().or(Some(&puzzle.fen))),
        ("claim", claim.as_deref()),
    ];
    html::record(own, &puzzle.tags)
}
