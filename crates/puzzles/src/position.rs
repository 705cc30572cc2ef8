//! Decides whether a FEN is a position that can be searched, and repairs what can be repaired.

use shakmaty::uci::UciMove;
use shakmaty::{
    Bitboard, Board, CastlingMode, Chess, Color, FromSetup, Move, Position, PositionErrorKinds, Setup, Square,
};

use crate::fen::{CASTLING_RIGHTS, parse_setup};
use crate::{Finding, FindingKind};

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

/// Parses a FEN of four to six fields. The findings say what was repaired or is unreachable.
pub fn parse_position(fen: &str) -> Result<(Chess, Vec<Finding>), PositionError> {
    let setup = parse_setup(fen)?;
    check_men(&setup.board)?;
    let (mut position, mut faults) = build(setup.clone())?;
    let mut findings = Vec::new();
    let mut report = |kind, message| findings.push(Finding::new(kind, message));

    let dropped = setup.castling_rights & !position.castles().castling_rights();
    if dropped.any() {
        let rights = CASTLING_RIGHTS.iter().filter(|(_, rook)| dropped.contains(*rook));
        let letters: String = rights.map(|(letter, _)| letter).collect();
        report(FindingKind::Repaired, format!("dropped the impossible castling rights {letters}"));
    }
    // A check that the double step cannot explain shows that it was not the last move.
    if let Some(square) = setup.ep_square
        && faults.intersects(PositionErrorKinds::INVALID_EP_SQUARE | PositionErrorKinds::IMPOSSIBLE_CHECK)
    {
        (position, faults) = build(Setup { ep_square: None, ..setup })?;
        report(FindingKind::Repaired, format!("dropped the impossible en passant square {square}"));
    }
    if faults.contains(PositionErrorKinds::TOO_MUCH_MATERIAL) {
        report(FindingKind::Unreachable, "the material could not arise in a game".to_owned());
    }
    if faults.contains(PositionErrorKinds::IMPOSSIBLE_CHECK) {
        report(FindingKind::Unreachable, "the check could not arise in a game".to_owned());
    }
    Ok((position, findings))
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

/// The move that `uci` names, if it is legal in `position`.
pub(crate) fn legal_move(position: &Chess, uci: &str) -> Option<Move> {
    uci.parse::<UciMove>().ok()?.to_move(position).ok()
}
