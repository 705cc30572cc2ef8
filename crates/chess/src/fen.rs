//! Writes a FEN, and parses its fields strictly: shakmaty's parser fills in missing fields and accepts variants.

use std::num::NonZeroU32;

use shakmaty::fen::Fen;
use shakmaty::{Bitboard, Board, Chess, Color, EnPassantMode, Setup, Square};

use crate::{PositionError, excerpt};

/// Each castling letter with the square of its rook.
pub const CASTLING_RIGHTS: [(char, Square); 4] =
    [('K', Square::H1), ('Q', Square::A1), ('k', Square::H8), ('q', Square::A8)];

/// Six fields, with an en passant square only if the capture is legal.
pub fn fen_text(position: &Chess) -> String {
    let mut text = String::with_capacity(96);
    Fen::from_position(position, EnPassantMode::Legal).append_to_string(&mut text);
    text
}

pub(crate) fn parse_setup(fen: &str) -> Result<Setup, PositionError> {
    let mut fields = fen.split_whitespace();
    let mut required = |name| fields.next().ok_or(PositionError::MissingField(name));
    let setup = Setup {
        board: board(required("board")?)?,
        turn: turn(required("side to move (w or b)")?)?,
        castling_rights: castling(required("castling field (- for none)")?)?,
        ep_square: en_passant(required("en passant field (- for none)")?)?,
        halfmoves: counter("halfmove clock", fields.next())?,
        fullmoves: NonZeroU32::new(counter("move number", fields.next())?).unwrap_or(NonZeroU32::MIN),
        ..Setup::empty()
    };
    match fields.next() {
        Some(extra) => Err(PositionError::ExtraField(excerpt(extra))),
        None => Ok(setup),
    }
}

fn board(field: &str) -> Result<Board, PositionError> {
    let is_crazyhouse = field.contains('[') || field.contains('~');
    if !is_crazyhouse && let Ok(board) = Board::from_ascii_board_fen(field.as_bytes()) {
        return Ok(board);
    }
    let ranks = field.split('/').count();
    let fault = if is_crazyhouse {
        "has crazyhouse pockets or promotion marks; only standard chess is supported".to_owned()
    } else if let Some(stray) = field.matches(|c| !"KQRBNPkqrbnp12345678/".contains(c)).next() {
        format!("has {}, which is neither a piece (KQRBNP) nor a count from 1 to 8", excerpt(stray))
    } else if ranks != 8 {
        format!("needs 8 ranks but has {ranks}")
    } else {
        let squares = |rank: &str| rank.chars().map(|c| c.to_digit(10).map_or(1, u64::from)).sum::<u64>();
        let rank = field.split('/').find(|rank| squares(rank) != 8).unwrap_or(field);
        format!("has a rank of {} squares, {}", squares(rank), excerpt(rank))
    };
    Err(PositionError::Board(fault))
}

fn turn(field: &str) -> Result<Color, PositionError> {
    match field {
        "w" | "W" => Ok(Color::White),
        "b" | "B" => Ok(Color::Black),
        _ => Err(malformed("side to move", "w or b", field)),
    }
}

fn castling(field: &str) -> Result<Bitboard, PositionError> {
    if is_dash(field) {
        return Ok(Bitboard::EMPTY);
    }
    let rook = |letter| CASTLING_RIGHTS.iter().find(|right| right.0 == letter).map(|right| right.1);
    field.chars().map(rook).collect::<Option<Bitboard>>().ok_or_else(|| {
        let names_files = field.chars().all(|c| "KQkqABCDEFGHabcdefgh".contains(c));
        let expected = if names_files {
            "- or letters of KQkq (Chess960 is not supported)"
        } else {
            "- or letters of KQkq"
        };
        malformed("castling field", expected, field)
    })
}

fn en_passant(field: &str) -> Result<Option<Square>, PositionError> {
    if is_dash(field) {
        return Ok(None);
    }
    let square = field.to_ascii_lowercase().parse();
    square.map(Some).map_err(|_| malformed("en passant field", "- or a square", field))
}

fn counter(name: &'static str, field: Option<&str>) -> Result<u32, PositionError> {
    let Some(field) = field else { return Ok(0) };
    field.parse().map_err(|_| malformed(name, "a number from 0 to 4294967295", field))
}

/// Word processors turn a lone hyphen into a longer dash.
fn is_dash(field: &str) -> bool {
    matches!(field, "-" | "–" | "—" | "−")
}

fn malformed(field: &'static str, expected: &'static str, found: &str) -> PositionError {
    PositionError::Field { field, expected, found: excerpt(found) }
}
