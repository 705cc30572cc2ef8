//! Replays a stored solution, however its moves are written, and words what is wrong with it.

use plymill_tree::uci_text;
use shakmaty::san::SanPlus;
use shakmaty::uci::UciMove;
use shakmaty::{CastlingMode, CastlingSide, Chess, File, Move, Position, Rank, Role, Square};

use crate::text::{excerpt, move_number};
use crate::{Finding, FindingKind, LONGEST_CLAIM};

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
        for text in written.iter().take(2 * LONGEST_CLAIM as usize) {
            match read_move(&position, text) {
                Ok(played) => {
                    position.play_unchecked(played);
                    line.moves.push(played);
                }
                Err(fault) => {
                    let fault = if position.is_checkmate() { "comes after the mate" } else { fault };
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
        let (played, after) = (self.moves[ply], self.position_before(ply + 1));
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

/// Reads SAN, UCI or long algebraic notation, in any letter case. The error ends a sentence about the move.
pub(crate) fn read_move(position: &Chess, text: &str) -> Result<Move, &'static str> {
    if let Some(played) = text.parse::<UciMove>().ok().and_then(|uci| uci.to_move(position).ok()) {
        return Ok(played);
    }
    let letters: Vec<u8> =
        text.trim_end_matches("e.p.").trim_end_matches("ep").chars().filter_map(plain_letter).collect();
    let lower = letters.to_ascii_lowercase();
    let castling = match &lower[..] {
        b"oo" | b"00" => Some(CastlingSide::KingSide),
        b"ooo" | b"000" => Some(CastlingSide::QueenSide),
        _ => None,
    };
    if let Some(side) = castling {
        return position.castling_moves(side).first().copied().ok_or("is not legal");
    }
    // A small b names a file sooner than a bishop.
    let mut readings = [Written::parse(&lower, true), Written::parse(&lower, false)];
    if letters.first() == Some(&b'b') {
        readings.reverse();
    }
    let mut fault = "cannot be read as a move in SAN or UCI";
    for written in readings.into_iter().flatten() {
        let mut fitting = position.legal_moves();
        fitting.retain(|&mut played| written.fits(played));
        match fitting[..] {
            [only] => return Ok(only),
            [] => fault = "is not legal",
            _ => return Err("could be more than one move"),
        }
    }
    Err(fault)
}

/// Problemists write S for the knight.
fn plain_letter(c: char) -> Option<u8> {
    match c {
        '♔' | '♚' => Some(b'K'),
        '♕' | '♛' => Some(b'Q'),
        '♖' | '♜' => Some(b'R'),
        '♗' | '♝' => Some(b'B'),
        '♘' | '♞' | 'S' | 's' => Some(b'N'),
        'x' | 'X' => None,
        _ if c.is_ascii() => c.is_alphanumeric().then_some(c as u8),
        _ => c.is_alphabetic().then_some(b'?'),
    }
}

/// What the text of a move says.
struct Written {
    role: Option<Role>,
    file: Option<File>,
    rank: Option<Rank>,
    to: Square,
    promotion: Option<Role>,
}

impl Written {
    fn parse(text: &[u8], starts_with_role: bool) -> Option<Self> {
        let role_of = |letter: &u8| Role::from_char(char::from(*letter));
        let (role, text) =
            if starts_with_role { (Some(role_of(text.first()?)?), &text[1..]) } else { (None, text) };
        let promotion = text.last().and_then(role_of);
        let (from, to) = text[..text.len() - usize::from(promotion.is_some())].split_last_chunk::<2>()?;
        let file = from.first().and_then(|&letter| File::from_char(letter.into()));
        let rank = from.last().and_then(|&digit| Rank::from_char(digit.into()));
        let is_whole = from.len() == usize::from(file.is_some()) + usize::from(rank.is_some());
        let role = role.or((from.len() < 2).then_some(Role::Pawn));
        is_whole.then_some(Self { role, file, rank, to: Square::from_ascii(to).ok()?, promotion })
    }

    fn fits(&self, played: Move) -> bool {
        let UciMove::Normal { from, to, promotion } = played.to_uci(CastlingMode::Standard) else {
            return false;
        };
        let is_named_castling = played.is_castle() && self.file.is_some() && self.rank.is_some();
        // A pawn's capture always names its file.
        let file = self.file.or((self.role == Some(Role::Pawn)).then_some(self.to.file()));
        (if played.is_castle() {
            is_named_castling && [to, played.to()].contains(&self.to)
        } else {
            to == self.to
        }) && self.role.is_none_or(|role| role == played.role())
            && file.is_none_or(|file| file == from.file())
            && self.rank.is_none_or(|rank| rank == from.rank())
            && self.promotion.is_none_or(|role| Some(role) == promotion)
    }
}
