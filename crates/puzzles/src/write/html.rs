//! One self-contained page: the summary, a board for each puzzle with the faults first, and the solutions.

use std::collections::BTreeMap;
use std::io::{self, Write};

use plymill_chess::printable;
use shakmaty::Position;

use super::{solution, text};
use crate::{FindingKind, Row, Status};

/// Of each section. The page is held in memory until its summary is known, and a browser must cope with it.
const MOST_SHOWN: usize = 5000;
const SECTIONS: [&str; 4] = ["Faults", "Not fully checked", "Sound puzzles", "Skipped"];

#[derive(Default)]
struct Section {
    rows: u64,
    cards: String,
    solutions: String,
}

#[derive(Default)]
pub(super) struct Page {
    sections: [Section; SECTIONS.len()],
    statuses: [u64; Status::ALL.len()],
    findings: BTreeMap<&'static str, u64>,
}

impl Page {
    pub(super) fn add(&mut self, row: &Row) {
        let Row { index, puzzle, verdict } = row;
        self.statuses[verdict.status as usize] += 1;
        verdict.kinds().into_iter().for_each(|kind| *self.findings.entry(kind.name()).or_default() += 1);
        let section = &mut self.sections[match verdict.status {
            Status::Skipped => 3,
            _ if verdict.is_sound() => 2,
            Status::Mate if !verdict.kinds().into_iter().any(FindingKind::is_fault) => 1,
            _ => 0,
        }];
        section.rows += 1;
        if section.rows > MOST_SHOWN as u64 {
            return;
        }
        let remarks: String =
            solution::remarks(row).iter().map(|remark| format!("<li>{}</li>", escaped(remark))).collect();
        let title =
            format!("<b>{index}.</b> {}", escaped(puzzle.id.as_deref().unwrap_or_else(|| own_title(row))));
        let fields = [("source", &*puzzle.source), ("FEN", verdict.fen.as_deref().unwrap_or(&puzzle.fen))];
        let fields = fields.into_iter().chain(puzzle.tags.iter().map(|(name, value)| (&**name, &**value)));
        let fields: String = fields
            .map(|(name, value)| format!("<dt>{}</dt><dd>{}</dd>", escaped(name), escaped(value)))
            .collect();
        let details = format!(
            "<ul class=\"remarks\">{remarks}</ul><details><summary>Record</summary><dl>{fields}</dl></details>"
        );
        let Some(position) = solution::position_of(verdict).filter(|_| verdict.status != Status::Skipped)
        else {
            return section.cards +=
                &format!("<article class=\"unsolved\"><h3>{title}</h3>{details}</article>\n");
        };
        let board = plymill_draw::diagram(position.board(), position.turn());
        let task = solution::task(row, position.turn());
        section.cards += &format!(
            "<article id=\"p{index}\"><h3>{title}</h3>{board}<p class=\"task\">{task} <a href=\"#s{index}\">Solution</a></p>{details}</article>\n"
        );
        section.solutions += &format!(
            "<div id=\"s{index}\"><h3><a href=\"#p{index}\">{title}</a></h3><ul>{remarks}</ul><pre>{}</pre></div>\n",
            text::phases(verdict, &position)
        );
    }

    pub(super) fn write(&self, out: &mut impl Write) -> io::Result<()> {
        let statuses = Status::ALL.into_iter().map(|status| (status.name(), self.statuses[status as usize]));
        let counts = [("records", self.statuses.iter().sum())]
            .into_iter()
            .chain(statuses.filter(|status| status.1 > 0));
        let counts = counts.chain(self.findings.iter().map(|(kind, rows)| (*kind, *rows)));
        let counts: String = counts.map(|(name, rows)| format!("<li><b>{rows}</b> {name}</li>")).collect();
        write!(
            out,
            "<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\
             <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\
             <meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'\">\
             <title>Mate puzzles</title><style>\n{}</style></head>\n<body>{}\n<h1>Mate puzzles</h1><ul class=\"summary\">{counts}</ul>\n",
            include_str!("page.css"),
            plymill_draw::diagram_figures()
        )?;
        for (name, Section { rows, cards, .. }) in
            SECTIONS.iter().zip(&self.sections).filter(|(_, section)| section.rows > 0)
        {
            let cut = if *rows > MOST_SHOWN as u64 {
                format!(", of which the first {MOST_SHOWN} are shown")
            } else {
                String::new()
            };
            write!(out, "<h2>{name}: {rows}{cut}</h2><div class=\"cards\">\n{cards}</div>\n")?;
        }
        let solutions = self.sections.iter().map(|section| section.solutions.as_str()).collect::<String>();
        if !solutions.is_empty() {
            write!(out, "<section class=\"solutions\"><h2>Solutions</h2>\n{solutions}</section>")?;
        }
        writeln!(out, "</body></html>")
    }
}

fn own_title(Row { puzzle, .. }: &Row) -> &str {
    let tag = |name: &str| puzzle.tags.iter().find(|tag| tag.0.eq_ignore_ascii_case(name) && tag.1.len() > 1);
    ["title", "ChapterName", "authors", "Event", "White"].into_iter().find_map(tag).map_or("", |tag| &tag.1)
}

fn escaped(text: &str) -> String {
    html_escape::encode_quoted_attribute(&text.chars().map(printable).collect::<String>()).into_owned()
}
