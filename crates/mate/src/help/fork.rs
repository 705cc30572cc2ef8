//! The parts into which help and series play is cut.

use plymill_chess::{UnopposedPlay, moves_in_text_order};
use shakmaty::uci::UciMove;
use shakmaty::{Bitboard, CastlingMode, Chess, Position};

use super::rules::Rules;
use crate::board::{Board, Move};

/// Part of a problem: the lines of exactly `plies` that begin with `line`, go on with one of `next`, and end with
/// the mated or stalemated king on one of `kings`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Fork {
    pub plies: u16,
    pub kings: Bitboard,
    pub line: Vec<UciMove>,
    pub next: Vec<UciMove>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the line cannot be played in this problem")]
pub struct BadFork;

/// A fork on the search's board.
pub(super) struct Spot {
    pub(super) rules: Rules,
    pub(super) kings: Bitboard,
    pub(super) board: Board,
    /// The plies from here on.
    pub(super) left: u16,
    pub(super) next: Vec<Move>,
    line: Vec<UciMove>,
}

impl Fork {
    /// A whole problem, as one fork for each length, shortest first.
    pub fn roots(start: &Chess, play: UnopposedPlay) -> Vec<Self> {
        let moves = moves_in_text_order(start);
        let next = Vec::from_iter(moves.iter().map(|m| m.to_uci(CastlingMode::Standard)));
        let root = |plies| Self { plies, kings: Bitboard::FULL, line: Vec::new(), next: next.clone() };
        play.lengths().map(|play| root(play.plies)).filter(|fork| !fork.next.is_empty()).collect()
    }

    pub(super) fn by_moves(&self) -> impl Iterator<Item = Self> {
        self.next.iter().map(|&uci| Self { next: vec![uci], line: self.line.clone(), ..*self })
    }
}

impl Spot {
    /// Where the fork's lines first part, since pictures are fewer from there. `None` if it has no line.
    pub(super) fn new(start: &Chess, play: UnopposedPlay, fork: &Fork) -> Result<Option<Self>, BadFork> {
        let play = play.lengths().find(|play| play.plies == fork.plies).ok_or(BadFork)?;
        let finisher = if play.starter_finishes() { start.turn() } else { !start.turn() };
        let rules = Rules { play, finisher };
        let mut spot = Self {
            rules,
            kings: fork.kings,
            board: Board::new(start),
            left: play.plies,
            next: Vec::new(),
            line: Vec::new(),
        };
        for &uci in &fork.line {
            spot.advance(spot.legal(uci)?).ok_or(BadFork)?;
        }
        spot.next = fork.next.iter().map(|&uci| spot.legal(uci)).collect::<Result<_, _>>()?;
        while let ([only], 2..) = (&spot.next[..], spot.left) {
            if spot.advance(*only).is_none() {
                return Ok(None);
            }
            spot.next = spot.board.legal_moves().moves().collect();
        }
        Ok(Some(spot).filter(|spot| !spot.next.is_empty()))
    }

    /// The spot's lines that end with the king on one of `kings`.
    pub(super) fn fork(&self, kings: Bitboard) -> Fork {
        let next = self.next.iter().copied().map(Move::uci).collect();
        Fork { plies: self.rules.play.plies, kings, line: self.line.clone(), next }
    }

    /// The line from the problem's start, if so many moves follow the spot.
    pub(super) fn line_to(&self, moves: impl Iterator<Item = Move>) -> Vec<UciMove> {
        self.line.iter().copied().chain(moves.map(Move::uci)).collect()
    }

    fn legal(&self, uci: UciMove) -> Result<Move, BadFork> {
        self.board.legal_moves().moves().find(|m| m.uci() == uci).ok_or(BadFork)
    }

    /// `None` if the line cannot go on after the move.
    fn advance(&mut self, m: Move) -> Option<()> {
        self.left = Some(self.left - 1).filter(|&left| left > 0)?;
        self.board = self.rules.after(&self.board, m, self.left)?;
        self.line.push(m.uci());
        Some(())
    }
}
