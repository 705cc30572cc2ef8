//! Reads one move, in any notation that people write.

use plymill_chess::legal_move;
use shakmaty::uci::UciMove;
use shakmaty::{CastlingMode, CastlingSide, Chess, File, Move, Position, Rank, Role, Square};

/// Each text ends a sentence about the move.
#[derive(Debug, thiserror::Error)]
pub(crate) enum MoveError {
    #[error("cannot be read as a move in SAN or UCI")]
    Unreadable,
    #[error("is not legal")]
    Illegal,
    #[error("could be more than one move")]
    Ambiguous,
    #[error("comes after the mate")]
    AfterMate,
}

/// Reads SAN, UCI or long algebraic notation, in any letter case.
pub(crate) fn read_move(position: &Chess, text: &str) -> Result<Move, MoveError> {
    if let Some(played) = legal_move(position, text) {
        return Ok(played);
    }
    let letters: Vec<u8> = text.chars().filter_map(plain_letter).collect();
    let mut lower = letters.to_ascii_lowercase();
    let suffix = ["ep", "mate", "matt", "mat"].into_iter().find(|suffix| lower.ends_with(suffix.as_bytes()));
    lower.truncate(lower.len() - suffix.map_or(0, str::len));
    let castling = match &lower[..] {
        b"oo" | b"00" => Some(CastlingSide::KingSide),
        b"ooo" | b"000" => Some(CastlingSide::QueenSide),
        _ => None,
    };
    if let Some(side) = castling {
        return position.castling_moves(side).first().copied().ok_or(MoveError::Illegal);
    }
    // A small b names a file sooner than a bishop.
    let mut readings = [MovePattern::parse(&lower, true), MovePattern::parse(&lower, false)];
    if letters.first() == Some(&b'b') {
        readings.reverse();
    }
    let mut fault = MoveError::Unreadable;
    for pattern in readings.into_iter().flatten() {
        let mut fitting = position.legal_moves();
        fitting.retain(|&mut played| pattern.fits(played));
        match fitting[..] {
            [only] => return Ok(only),
            [] => fault = MoveError::Illegal,
            _ => return Err(MoveError::Ambiguous),
        }
    }
    Err(fault)
}

/// A pass, which shows a threat.
pub(crate) fn is_null_move(text: &str) -> bool {
    matches!(text, "--" | "Z0" | "z0" | "0000" | "@@@@")
}

/// Russian writers type the Cyrillic letters that look the same.
pub(crate) fn latin_file(c: char) -> char {
    match c {
        'а' => 'a',
        'с' => 'c',
        'е' => 'e',
        _ => c,
    }
}

/// Problemists write S for the knight.
fn plain_letter(c: char) -> Option<u8> {
    let c = latin_file(c);
    match c {
        '♔' | '♚' => Some(b'K'),
        '♕' | '♛' => Some(b'Q'),
        '♖' | '♜' => Some(b'R'),
        '♗' | '♝' => Some(b'B'),
        '♘' | '♞' | 'S' | 's' => Some(b'N'),
        'x' | 'X' | 'х' => None,
        _ if c.is_ascii() => c.is_alphanumeric().then_some(c as u8),
        _ => c.is_alphabetic().then_some(b'?'),
    }
}

/// What the text of a move says.
struct MovePattern {
    role: Option<Role>,
    file: Option<File>,
    rank: Option<Rank>,
    to: Square,
    promotion: Option<Role>,
}

impl MovePattern {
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
