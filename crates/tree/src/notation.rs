//! Writes an outline as numbered variations, or as PGN.

use std::fmt::Write;

use shakmaty::fen::Fen;
use shakmaty::{Color, EnPassantMode, Position};

use crate::{Branch, Kind, Outline};

/// Transpositions are written out, so the text can be far larger than its tree.
const MOST_MOVES: usize = 1_000_000;
const PGN_LINE_WIDTH: usize = 79;

#[derive(Debug, thiserror::Error)]
#[error("with every variation written out, it passes the limit of {MOST_MOVES} moves")]
pub struct TooLong;

/// An outline, as far as it is to be written.
pub struct Notation<'a> {
    outline: &'a Outline,
    /// Moves from this ply on are left out.
    plies: usize,
    moves_written: usize,
    text: String,
}

impl<'a> Notation<'a> {
    /// With `moves`, the variations stop after that many of the attacker's.
    pub fn new(outline: &'a Outline, moves: Option<usize>) -> Self {
        let plies = moves.map_or(usize::MAX, |moves| match outline.kind_at(0) {
            Kind::Or => moves.saturating_mul(2).saturating_sub(1),
            Kind::And => moves.saturating_mul(2),
        });
        Self { outline, plies, moves_written: 0, text: String::new() }
    }

    /// The way a problem's solution is written: a line goes on while the play is forced, and
    /// defences that get the same answer stand together.
    pub fn text(mut self) -> Result<String, TooLong> {
        if let Some(fen) = self.fen() {
            self.text = fen + "\n";
        }
        let side = self.outline.attacker.fold_wb("White", "Black");
        match self.outline.spots[0].mate_in {
            Some(moves) => writeln!(self.text, "{side} mates in {moves}\n"),
            None => writeln!(self.text, "{side} has no forced mate in this tree\n"),
        }
        .ok();
        self.write_variations(0, 0, 0)?;
        Ok(self.text)
    }

    /// One game, whose main line is the fastest attack against the longest defence.
    pub fn pgn(mut self) -> Result<String, TooLong> {
        let mate_in = self.outline.spots[0].mate_in;
        let result = mate_in.map_or("*", |_| self.outline.attacker.fold_wb("1-0", "0-1"));
        let event = mate_in.map_or("?".into(), |moves| format!("Mate in {moves}"));
        let mut pgn = format!("[Event \"{event}\"]\n[Site \"?\"]\n[Date \"????.??.??\"]\n[Round \"?\"]\n");
        write!(pgn, "[White \"?\"]\n[Black \"?\"]\n[Result \"{result}\"]\n").ok();
        if let Some(fen) = self.fen() {
            write!(pgn, "[SetUp \"1\"]\n[FEN \"{fen}\"]\n").ok();
        }
        self.write_pgn_moves(0, 0, true)?;
        self.text += result;
        let lines =
            textwrap::Options::new(PGN_LINE_WIDTH).word_splitter(textwrap::WordSplitter::NoHyphenation);
        Ok(format!("{pgn}\n{}\n", textwrap::fill(&self.text, lines)))
    }

    fn write_variations(&mut self, spot: usize, ply: usize, indent: usize) -> Result<(), TooLong> {
        for mut group in self.groups(spot, ply) {
            write!(self.text, "{:indent$}", "").ok();
            let mut ply = ply;
            let mut starts_line = true;
            loop {
                self.write_number(ply, 1, starts_line, "");
                for (index, branch) in group.iter().enumerate() {
                    self.text += if index > 0 { "/" } else { "" };
                    self.write_move(branch, ply)?;
                }
                let next = self.groups(group[0].to, ply + 1);
                if next.len() != 1 || ply == 0 && self.outline.kind_at(0) == Kind::Or {
                    break;
                }
                self.text.push(' ');
                group = next.concat();
                ply += 1;
                starts_line = false;
            }
            self.text.push('\n');
            self.write_variations(group[0].to, ply + 1, indent + 4)?;
        }
        Ok(())
    }

    fn write_pgn_moves(&mut self, spot: usize, ply: usize, needs_number: bool) -> Result<(), TooLong> {
        let first_number = self.outline.start.as_ref().map_or(1, |start| start.fullmoves().get() as usize);
        let branches = self.branches(spot, ply);
        let Some((main, others)) = branches.split_first() else { return Ok(()) };
        self.write_number(ply, first_number, needs_number, " ");
        self.write_move(main, ply)?;
        self.text.push(' ');
        for other in others {
            self.text.push('(');
            self.write_number(ply, first_number, true, " ");
            self.write_move(other, ply)?;
            self.text.push(' ');
            self.write_pgn_moves(other.to, ply + 1, false)?;
            self.text.pop();
            self.text += ") ";
        }
        self.write_pgn_moves(main.to, ply + 1, !others.is_empty())
    }

    fn write_number(&mut self, ply: usize, first_number: usize, needed: bool, gap: &str) {
        let half_moves = ply + usize::from(self.outline.first_mover == Color::Black);
        let number = first_number + half_moves / 2;
        let mover = Color::from_white(half_moves.is_multiple_of(2));
        if mover == Color::White || needed {
            write!(self.text, "{number}{}{gap}", mover.fold_wb(".", "...")).ok();
        }
    }

    /// A key and a refutation get "!", and an attack that fails gets "?".
    fn write_move(&mut self, branch: &Branch, ply: usize) -> Result<(), TooLong> {
        let mark = match (self.outline.kind_at(ply), self.outline.spots[branch.to].mate_in) {
            (Kind::Or, Some(1..)) if ply == 0 => "!",
            (Kind::Or, None) => "?",
            (Kind::And, None) => "!",
            _ => "",
        };
        write!(self.text, "{}{mark}", branch.san).ok();
        self.moves_written += 1;
        if self.moves_written > MOST_MOVES { Err(TooLong) } else { Ok(()) }
    }

    /// The best for the side to move first.
    fn branches(&self, spot: usize, ply: usize) -> Vec<&'a Branch> {
        let spots = &self.outline.spots;
        let mut branches: Vec<&Branch> = spots[spot].branches.iter().filter(|_| ply < self.plies).collect();
        let sign = if self.outline.kind_at(ply) == Kind::Or { 1 } else { -1 };
        branches.sort_by_key(|branch| sign * spots[branch.to].mate_in.map_or(i32::MAX, i32::from));
        branches
    }

    /// The branches, with those together after which the play is written alike.
    fn groups(&self, spot: usize, ply: usize) -> Vec<Vec<&'a Branch>> {
        let mut groups: Vec<Vec<&Branch>> = Vec::new();
        for branch in self.branches(spot, ply) {
            let may_join = ply > 0 || self.outline.kind_at(ply) == Kind::And;
            match groups
                .iter_mut()
                .find(|group| may_join && self.look_alike(group[0].to, branch.to, ply + 1, &mut 1000))
            {
                Some(group) => group.push(branch),
                None => groups.push(vec![branch]),
            }
        }
        groups
    }

    /// Gives up, and says no, after looking at `effort` spots.
    fn look_alike(&self, one: usize, other: usize, ply: usize, effort: &mut u32) -> bool {
        *effort = effort.saturating_sub(1);
        let first = &self.outline.spots[one];
        let second = &self.outline.spots[other];
        let same_branches = |effort: &mut u32| {
            first.branches.len() == second.branches.len()
                && (first.branches.iter().zip(&second.branches)).all(|(left, right)| {
                    left.san == right.san && self.look_alike(left.to, right.to, ply + 1, effort)
                })
        };
        one == other
            || (*effort > 0
                && first.mate_in == second.mate_in
                && (ply >= self.plies || same_branches(effort)))
    }

    fn fen(&self) -> Option<String> {
        Some(Fen::from_position(self.outline.start.as_ref()?, EnPassantMode::Legal).to_string())
    }
}
