//! Replays a stored solution, however its moves are written, and words what is wrong with it.

use plymill_chess::{MAX_DISTANCE, excerpt, uci_text};
use shakmaty::san::SanPlus;
use shakmaty::{Chess, Move, Position};

use crate::move_notation::{MoveError, is_null_move, read_move};
use crate::piece_letters::{ENGLISH, Language, OTHER_LANGUAGES};
use crate::text::move_number;
use crate::{Finding, FindingKind};

/// A line of a stored solution, as far as it is legal and has no null move.
#[derive(Clone, Debug)]
pub struct StoredLine {
    start: Chess,
    pub moves: Vec<Move>,
    /// Why the move after those was not played, unless it is a null move.
    pub fault: Option<Finding>,
    is_variation: bool,
}

impl StoredLine {
    /// The main line is first. If the piece letters leave a doubt, one line without moves names it.
    pub fn replay_all(start: &Chess, lines: &[Vec<String>]) -> Vec<Self> {
        let can_spell = |language: &Language| lines.iter().flatten().all(|text| language.can_spell(text));
        let read = |language| {
            Vec::from_iter(
                lines.iter().enumerate().map(|(at, line)| Self::replay(start, line, at > 0, language)),
            )
        };
        let is_legal = |reading: &[Self]| reading.iter().all(|line| line.fault.is_none());
        let (english, is_english) = (read(None), can_spell(&ENGLISH));
        if is_english && is_legal(&english) {
            return english;
        }
        let languages = OTHER_LANGUAGES.iter().filter(|language| can_spell(language));
        let (legal, faulty): (Vec<_>, Vec<_>) = languages
            .map(|language| (language.name, read(Some(language))))
            .partition(|(_, lines)| is_legal(lines));
        // A capital may also be a pawn's file, as in Exd5.
        if legal.is_empty() && (is_english || is_legal(&english)) {
            return english;
        }
        let mut readings = if legal.is_empty() { faulty } else { legal };
        let agree =
            |one: &[Self], other: &[Self]| one.iter().zip(other).all(|(one, other)| one.moves == other.moves);
        let doubt = match &readings[..] {
            [] => "are of no known language".to_owned(),
            [(name, first), others @ ..] => match others.iter().find(|(_, other)| !agree(first, other)) {
                Some((other, _)) => format!("give other moves in {name} than in {other}"),
                None => return readings.swap_remove(0).1,
            },
        };
        let message = format!("the stored solution was not audited, as its piece letters {doubt}");
        let fault = Some(Finding::new(FindingKind::Ignored, message));
        vec![Self { start: start.clone(), moves: Vec::new(), fault, is_variation: false }]
    }

    /// Without a language, the letters are English.
    fn replay(start: &Chess, written: &[String], is_variation: bool, language: Option<&Language>) -> Self {
        let mut line = Self { start: start.clone(), moves: Vec::new(), fault: None, is_variation };
        let mut position = start.clone();
        for text in written.iter().take(2 * usize::from(MAX_DISTANCE)).take_while(|text| !is_null_move(text))
        {
            let translated = language.map(|language| language.translate(text));
            match read_move(&position, translated.as_ref().unwrap_or(text)) {
                Ok(played) => {
                    position.play_unchecked(played);
                    line.moves.push(played);
                }
                Err(fault) => {
                    let fault = if position.is_checkmate() { MoveError::AfterMate } else { fault };
                    let ply = line.moves.len();
                    let message = format!("{}{} {fault}", line.number(ply), excerpt(text));
                    line.fault = Some(line.finding(FindingKind::WrongLine, ply, &message, &[]));
                    break;
                }
            }
        }
        line
    }

    pub(crate) fn in_uci(&self) -> Vec<String> {
        self.moves.iter().copied().map(uci_text).collect()
    }

    pub(crate) fn ends_in_mate(&self) -> bool {
        self.position_before(self.moves.len()).is_checkmate()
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
