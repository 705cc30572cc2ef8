//! Decides whether a FEN is a position that can be searched, and repairs what can be repaired.

use std::fmt;

use shakmaty::{
    Bitboard, Board, CastlingMode, Chess, Color, FromSetup, Position, PositionErrorKinds, Setup, Square,
};

use crate::fen::{CASTLING_RIGHTS, parse_setup};

/// More men could overflow shakmaty's list of moves.
const MOST_MEN: usize = 16;

/// Why a FEN is not a position that can be searched.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum PositionError {
    #[error("the FEN has no {0}")]
    MissingField(&'static str),
    #[error("the FEN goes on after its sixth field, with {0}")]
    ExtraField(String),
    #[error("the board {0}")]
    Board(String),
    #[error("the {field} must be {expected}, not {found}")]
    Field { field: &'static str, expected: &'static str, found: String },
    #[error("{0} has no king")]
    NoKing(Color),
    #[error("{0} has more than one king")]
    SeveralKings(Color),
    #[error("{0} has more than {MOST_MEN} men")]
    TooManyMen(Color),
    #[error("a pawn stands on {0}, on the first or last rank")]
    PawnOnBackRank(Square),
    #[error("{0} is in check but is not to move")]
    WaitingSideInCheck(Color),
}

/// A fault of a position that can be searched all the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Irregularity {
    /// With the squares of their rooks.
    DroppedCastlingRights(Bitboard),
    DroppedEnPassantSquare(Square),
    UnreachableMaterial,
    UnreachableCheck,
}

impl fmt::Display for Irregularity {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::DroppedCastlingRights(rooks) => {
                let rights = CASTLING_RIGHTS.iter().filter(|(_, rook)| rooks.contains(*rook));
                let letters: String = rights.map(|(letter, _)| letter).collect();
                write!(out, "dropped the impossible castling rights {letters}")
            }
            Self::DroppedEnPassantSquare(square) => {
                write!(out, "dropped the impossible en passant square {square}")
            }
            Self::UnreachableMaterial => out.write_str("the material could not arise in a game"),
            Self::UnreachableCheck => out.write_str("the check could not arise in a game"),
        }
    }
}

/// Parses a FEN of four to six fields.
pub fn parse_position(fen: &str) -> Result<(Chess, Vec<Irregularity>), PositionError> {
    let setup = parse_setup(fen)?;
    check_men(&setup.board)?;
    let (mut position, mut faults) = build(setup.clone())?;
    let mut irregularities = Vec::new();

    let dropped = setup.castling_rights & !position.castles().castling_rights();
    if dropped.any() {
        irregularities.push(Irregularity::DroppedCastlingRights(dropped));
    }
    // A check that the double step cannot explain shows that it was not the last move.
    if let Some(square) = setup.ep_square
        && faults.intersects(PositionErrorKinds::INVALID_EP_SQUARE | PositionErrorKinds::IMPOSSIBLE_CHECK)
    {
        (position, faults) = build(Setup { ep_square: None, ..setup })?;
        irregularities.push(Irregularity::DroppedEnPassantSquare(square));
    }
    if faults.contains(PositionErrorKinds::TOO_MUCH_MATERIAL) {
        irregularities.push(Irregularity::UnreachableMaterial);
    }
    if faults.contains(PositionErrorKinds::IMPOSSIBLE_CHECK) {
        irregularities.push(Irregularity::UnreachableCheck);
    }
    Ok((position, irregularities))
}

fn check_men(board: &Board) -> Result<(), PositionError> {
    for color in Color::ALL {
        let men = board.by_color(color);
        match (men & board.kings()).count() {
            0 => return Err(PositionError::NoKing(color)),
            1 if men.count() > MOST_MEN => return Err(PositionError::TooManyMen(color)),
            1 => {}
            _ => return Err(PositionError::SeveralKings(color)),
        }
    }
    match (board.pawns() & Bitboard::BACKRANKS).first() {
        Some(square) => Err(PositionError::PawnOnBackRank(square)),
        None => Ok(()),
    }
}

/// Builds the position of a setup that passed `check_men`, with the faults that were tolerated.
#[expect(clippy::result_large_err, reason = "shakmaty keeps the position in its error")]
fn build(setup: Setup) -> Result<(Chess, PositionErrorKinds), PositionError> {
    let waiting = !setup.turn;
    let error = match Chess::from_setup(setup, CastlingMode::Standard) {
        Ok(position) => return Ok((position, PositionErrorKinds::empty())),
        Err(error) => error,
    };
    let faults = error.kinds();
    error
        .ignore_invalid_castling_rights()
        .or_else(|error| error.ignore_invalid_ep_square())
        .or_else(|error| error.ignore_too_much_material())
        .or_else(|error| error.ignore_impossible_check())
        .map(|position| (position, faults))
        .map_err(|_| PositionError::WaitingSideInCheck(waiting))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn irregularities_say_what_was_tolerated() {
        for (fen, message) in [
            ("4k3/8/8/8/8/8/8/R3K3 w KQkq -", "dropped the impossible castling rights Kkq"),
            ("4k3/8/8/8/8/8/8/R3K3 w - e6", "dropped the impossible en passant square e6"),
            ("4k3/8/8/3pP3/8/8/8/r3K3 w - d6", "dropped the impossible en passant square d6"),
            ("4k3/8/8/8/8/8/PPPPPPPP/QQ2K3 w - -", "the material could not arise in a game"),
            ("4k3/8/8/8/8/8/8/r3K2r w - -", "the check could not arise in a game"),
        ] {
            let (_, irregularities) = parse_position(fen).unwrap();
            assert_eq!(Vec::from_iter(irregularities.iter().map(Irregularity::to_string)), [message]);
        }
    }

    #[test]
    fn unsound_positions_name_their_fault() {
        for (fen, cause) in [
            ("", "no board"),
            ("k7/8/8/8/8/8/8/K7 w", "no castling field"),
            ("k7/8/8/8/8/8/K7 w - -", "needs 8 ranks but has 7"),
            ("k7/8/8/8/8/8/8/K6 w - -", "rank of 7 squares, 'K6'"),
            ("k7/8/8/8/8/8/8/KS6 w - -", "has 'S'"),
            ("k7/8/8/8/8/8/8/K7[Qq] w - -", "crazyhouse"),
            ("k7/8/8/8/8/8/8/KR6 w B -", "Chess960"),
            ("k7/8/8/8/8/8/8/K7 w - e9", "en passant"),
            ("k7/8/8/8/8/8/8/K7 w - - 0 1 +0+0", "sixth field"),
            ("k7/8/8/8/8/8/8/8 w - -", "white has no king"),
            ("kk6/8/8/8/8/8/8/K7 w - -", "black has more than one king"),
            ("k6P/8/8/8/8/8/8/K7 w - -", "pawn stands on h8"),
            ("k6R/8/8/8/8/8/8/K7 w - -", "black is in check"),
            ("k7/8/8/8/8/NNNNNNNN/NNNNNNNN/K7 w - -", "white has more than 16 men"),
        ] {
            let message = parse_position(fen).unwrap_err().to_string();
            assert!(message.contains(cause), "{message:?} lacks {cause:?}");
        }
    }
}
