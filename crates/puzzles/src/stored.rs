//! Replays a stored solution, however its moves are written, and words what is wrong with it.

use plymill_chess::{MAX_DISTANCE, excerpt, uci_text};
use shakmaty::san::SanPlus;
use shakmaty::{Chess, Move, Position};

use crate::move_notation::{MoveError, read_move};
use crate::text::move_number;
use crate::{Finding, FindingKind};

/// A line of a stored solution, as far as it is legal.
#[derive(Clone, Debug)]
pub struct StoredLine {
    start: Chess,
    pub moves: Vec<Move>,
    /// About the move after those.
    pub illegal: Option<Finding>,
    is_variation: bool,
}

impl StoredLine {
    /// The main line is first.
    pub fn replay_all(start: &Chess, lines: &[Vec<String>]) -> Vec<Self> {
        lines.iter().enumerate().map(|(index, line)| Self::replay(start, line, index > 0)).collect()
    }

    pub(crate) fn replay(start: &Chess, written: &[String], is_variation: bool) -> Self {
        let mut line = Self { start: start.clone(), moves: Vec::new(), illegal: None, is_variation };
        let mut position = start.clone();
        for text in written.iter().take(2 * usize::from(MAX_DISTANCE)) {
            match read_move(&position, text) {
                Ok(played) => {
                    position.play_unchecked(played);
                    line.moves.push(played);
                }
                Err(fault) => {
                    let fault = if position.is_checkmate() { MoveError::AfterMate } else { fault };
                    let ply = line.moves.len();
                    let message = format!("{}{} {fault}", line.number(ply), excerpt(text));
                    line.illegal = Some(line.finding(FindingKind::WrongLine, ply, &message, &[]));
                    break;
                }
            }
        }
        line
    }

    /// Plies count from 0.
    pub fn position_before(&self, ply: usize) -> Chess {
        let mut position = self.start.clone();
        self.moves[..ply].iter().for_each(|&played| position.play_unchecked(played));
        position
    }

    /// The attack at `ply` gives up the mate within so many moves, and `refutation` holds out.
    pub fn failure(&self, ply: usize, within: u8, refutation: Option<Move>) -> Finding {
        let played = self.moves[ply];
        let after = self.position_before(ply + 1);
        let how = match refutation {
            _ if after.is_stalemate() => "it stalemates".to_owned(),
            Some(defence) => format!("{} refutes it", self.written(ply + 1, defence)),
            None => "it is not checkmate".to_owned(),
        };
        let message = format!("{} does not mate within {within}: {how}", self.written(ply, played));
        self.finding(FindingKind::WrongLine, ply, &message, &[played])
    }

    /// Each of `others` comes with the distance of its mate, counted from the start.
    pub fn dual(&self, ply: usize, others: &[(Move, u8)]) -> Finding {
        let written: Vec<_> =
            others.iter().map(|&(other, moves)| format!("{} (#{moves})", self.written(ply, other))).collect();
        let message =
            format!("besides {} there is {}", self.written(ply, self.moves[ply]), written.join(", "));
        self.finding(FindingKind::Dual, ply, &message, &Vec::from_iter(others.iter().map(|other| other.0)))
    }

    fn finding(&self, kind: FindingKind, ply: usize, message: &str, moves: &[Move]) -> Finding {
        let before: Vec<_> =
            (0..ply).filter(|_| self.is_variation).map(|ply| self.written(ply, self.moves[ply])).collect();
        Finding {
            kind,
            message: if before.is_empty() {
                message.to_owned()
            } else {
                format!("after {}, {message}", before.join(" "))
            },
            ply: Some(ply as u32 + 1),
            moves: moves.iter().copied().map(uci_text).collect(),
        }
    }

    fn written(&self, ply: usize, played: Move) -> String {
        format!("{}{}", self.number(ply), SanPlus::from_move(self.position_before(ply), played))
    }

    fn number(&self, ply: usize) -> String {
        move_number(ply + usize::from(self.start.turn().is_black()))
    }
}
