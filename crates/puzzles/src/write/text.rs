//! Writes a solution the way composers do: set play, tries, and the keys with their threats and variations.

use std::fmt::Write;

use plymill_chess::{Mover, printable};
use shakmaty::{Chess, Position};

use super::solution;
use crate::layout::pgn::SanPlay;
use crate::text::move_number;
use crate::{Row, Verdict};

pub(super) fn record(row: &Row) -> String {
    let title = [row.puzzle.id.as_deref(), Some(&row.puzzle.source)]
        .into_iter()
        .flatten()
        .collect::<Vec<_>>()
        .join(", ");
    let mut lines = vec![format!("{}. {title}", row.index)];
    let position = solution::position_of(&row.verdict);
    lines.extend(row.verdict.fen.clone());
    let claimed = row.puzzle.claimed.or(row.verdict.mate_in);
    lines.extend(position.as_ref().map(|position| solution::claim(claimed, position.turn())));
    lines.extend(solution::remarks(row));
    lines.extend(solution::notes(row));
    let head: String = lines.iter().flat_map(|line| line.chars().map(printable).chain(['\n'])).collect();
    let body = position.map(|position| phases(&row.verdict, &position)).unwrap_or_default();
    format!("{head}{}{body}\n", if body.is_empty() { "" } else { "\n" })
}

/// Each phase under its heading.
pub(super) fn phases(verdict: &Verdict, position: &Chess) -> String {
    let plays = SanPlay::all(&verdict.study, position);
    let first = usize::from(position.turn().is_black());
    let mut page = Page(String::new());
    if verdict.mate_in.is_some_and(|mate| mate.mover == Mover::GetsMated) {
        page.heading("Solution", !plays.is_empty());
        page.defences(&plays, first, 1);
    } else {
        for set_play in plays.iter().filter(|play| play.is_pass()) {
            page.heading("Set play", true);
            page.defences(&set_play.next, first + 1, 1);
        }
        for (heading, mark) in [("Tries", "?"), ("Solution", "!")] {
            let attacks =
                Vec::from_iter(plays.iter().filter(|play| !play.is_pass() && play.is_try() == (mark == "?")));
            page.heading(heading, !attacks.is_empty());
            for attack in attacks {
                page.start_line(1);
                page.attack(attack, mark, first, 1);
            }
        }
    }
    if plays.is_empty() && verdict.keys.len() > 1 {
        let keys =
            Vec::from_iter(verdict.keys.iter().map(|key| format!("{}{}", move_number(first), key.san)));
        page.0 += &format!("Keys\n  {}\n", keys.join(", "));
    }
    // The variations leave out the defences that meet the threat, and may be cut off.
    if verdict.line.len() > 4 || (plays.is_empty() && !verdict.line.is_empty()) {
        let numbered = |(ply, san): (usize, String)| {
            if ply == 0 || (first + ply) % 2 == 0 { move_number(first + ply) + &san } else { san }
        };
        let line = Vec::from_iter(
            solution::line_in_san(&verdict.line, position).into_iter().enumerate().map(numbered),
        );
        page.0 += &format!("Main line\n  {}\n", line.join(" "));
    }
    page.0
}

struct Page(String);

impl Page {
    fn heading(&mut self, text: &str, is_needed: bool) {
        if is_needed {
            writeln!(self.0, "{text}").ok();
        }
    }

    fn start_line(&mut self, depth: usize) {
        self.0 += &"  ".repeat(2 * depth - 1);
    }

    /// Ends the line that is begun, and writes what follows below it.
    fn attack(&mut self, attack: &SanPlay, mark: &str, ply: usize, depth: usize) {
        write!(self.0, "{}{}{mark}", move_number(ply), attack.san).ok();
        match attack.next.first() {
            Some(threat) if threat.is_pass() => {
                self.0 += " threat:";
                self.continuations(&threat.next, ply + 2, depth + 1);
            }
            Some(_) if !attack.san.ends_with('+') => self.0 += " zugzwang\n",
            _ => self.0.push('\n'),
        }
        self.defences(&attack.next, ply + 1, depth + 1);
    }

    /// Those with the same answers stand together.
    fn defences(&mut self, defences: &[SanPlay], ply: usize, depth: usize) {
        let mut left = Vec::from_iter(defences.iter().filter(|defence| !defence.is_pass()));
        while let Some(&first) = left.first() {
            let alike =
                left.extract_if(.., |other| (other.refutes, &other.next) == (first.refutes, &first.next));
            let moves = Vec::from_iter(alike.map(|defence| defence.san.as_str())).join("/");
            self.start_line(depth);
            let (but, mark) = if first.refutes { ("but ", "!") } else { ("", "") };
            write!(self.0, "{but}{}{moves}{mark}", move_number(ply)).ok();
            self.continuations(&first.next, ply + 1, depth);
        }
    }

    /// Ends the line that is begun.
    fn continuations(&mut self, attacks: &[SanPlay], ply: usize, depth: usize) {
        match attacks {
            [] => self.0.push('\n'),
            [only] => {
                self.0.push(' ');
                self.attack(only, "", ply, depth);
            }
            _ if attacks.iter().all(|attack| attack.next.is_empty()) => {
                writeln!(
                    self.0,
                    " {}{}",
                    move_number(ply),
                    Vec::from_iter(attacks.iter().map(|attack| attack.san.as_str())).join("/")
                )
                .ok();
            }
            _ => {
                self.0.push('\n');
                for attack in attacks {
                    self.start_line(depth + 1);
                    self.attack(attack, "", ply, depth + 1);
                }
            }
        }
    }
}
