//! FEN and SAN, which are those of chess.

use std::fmt;
use std::num::NonZeroU32;
use std::str::FromStr;

use shakmaty::fen::{Fen, ParseFenError};
use shakmaty::san::SanPlus;
use shakmaty::uci::UciMove;
use shakmaty::{
    Bitboard, Board, CastlingMode, Chess, Color, EnPassantMode, Position as _, PositionError, Role, Setup,
};

use super::geometry::squares;
use super::moves::square_of;
use super::{Ending, Move, Position, Side};

#[derive(Clone, Debug, thiserror::Error)]
pub enum FenError {
    #[error("not a FEN: {0}")]
    Syntax(#[from] ParseFenError),
    #[error("the FEN does not say who is to move")]
    NoTurn,
    #[error("Pawn Wars has only kings and pawns")]
    OtherPieces,
    #[error("each side needs one king, and at most eight pawns")]
    Material,
    #[error("a pawn stands on the first or last rank")]
    PawnOnBackRank,
    #[error("the side that is not to move is in check")]
    WaiterInCheck,
    #[error("the game is already over ({})", .0.name().replace('_', " "))]
    Over(Ending),
}

impl FromStr for Position {
    type Err = FenError;

    /// Castling rights are ignored, and so is an en passant square without a legal capture.
    fn from_str(text: &str) -> Result<Self, FenError> {
        let setup = text.trim().parse::<Fen>()?.into_setup();
        let board = &setup.board;
        let turn = setup.turn;
        if text.split_whitespace().count() < 2 {
            return Err(FenError::NoTurn);
        } else if board.occupied() != board.pawns() | board.kings() {
            return Err(FenError::OtherPieces);
        } else if board.pawns().intersects(Bitboard::BACKRANKS) {
            return Err(FenError::PawnOnBackRank);
        }
        let side = |color: Color| {
            let pawns = board.by_piece(color.pawn());
            let king = board.by_piece(color.king()).single_square();
            let king = king.filter(|_| pawns.count() <= 8).ok_or(FenError::Material)?;
            let pawns = color.fold_wb(pawns.flip_vertical(), pawns).0;
            Ok::<_, FenError>(Side { pawns, king: u8::from(king) ^ color.fold_wb(56, 0) })
        };
        let mut position = Self::of_sides(side(turn)?, side(!turn)?, turn);
        if position.turned().checkers() != 0 {
            return Err(FenError::WaiterInCheck);
        }
        position.halfmoves = setup.halfmoves.try_into().unwrap_or(u8::MAX);
        position.fullmoves = setup.fullmoves.get().try_into().unwrap_or(u16::MAX);
        let en_passant = chess(setup).and_then(|chess| chess.ep_square(EnPassantMode::Legal));
        position.en_passant = en_passant.map_or(0, |square| u8::from(square) ^ turn.fold_wb(56, 0));
        Ok(position)
    }
}

fn chess(setup: Setup) -> Option<Chess> {
    (setup.position(CastlingMode::Standard))
        .or_else(PositionError::ignore_invalid_castling_rights)
        .or_else(PositionError::ignore_invalid_ep_square)
        .or_else(PositionError::ignore_impossible_check)
        .ok()
}

impl Position {
    /// A position that a game can start from.
    pub fn parse_opening(fen: &str) -> Result<Self, FenError> {
        let position: Self = fen.parse()?;
        position.ending().map_or(Ok(position), |ending| Err(FenError::Over(ending)))
    }

    /// A pawn that has been promoted is a queen.
    pub fn board(&self) -> Board {
        let mut board = Board::empty();
        for side in [*self, self.turned()] {
            board.set_piece_at(square_of(side.king, side.turn), side.turn.king());
            for pawn in squares(side.pawns) {
                let role = if pawn < 8 { Role::Queen } else { Role::Pawn };
                board.set_piece_at(square_of(pawn, side.turn), role.of(side.turn));
            }
        }
        board
    }

    pub(super) fn setup(&self) -> Setup {
        Setup {
            board: self.board(),
            turn: self.turn,
            ep_square: (self.en_passant != 0).then(|| square_of(self.en_passant, self.turn)),
            halfmoves: self.halfmoves.into(),
            fullmoves: NonZeroU32::new(self.fullmoves()).unwrap_or(NonZeroU32::MIN),
            ..Setup::empty()
        }
    }

    /// A legal move in UCI or SAN, with any promotion piece or none. Letter case is ignored: no piece but the
    /// king moves, so `B` can only be a file.
    pub fn parse_move(&self, text: &str) -> Option<Move> {
        let text = text.trim().trim_end_matches(['+', '#', '!', '?']).to_ascii_lowercase();
        let unpromoted =
            text.strip_suffix(['q', 'r', 'b', 'n']).map(|rest| rest.strip_suffix('=').unwrap_or(rest));
        let written = unpromoted.unwrap_or(&text).replacen(['x', '-'], "", 1);
        self.moves().into_iter().find(|candidate| {
            let (from, to) = (candidate.from(), candidate.to());
            let short = match candidate.by_king {
                true => format!("k{to}"),
                false if from.file() == to.file() => to.to_string(),
                false => format!("{}{to}", from.file()),
            };
            (written == short || written == format!("{from}{to}"))
                && (unpromoted.is_none() || candidate.is_promotion())
        })
    }

    /// `played` must be one of this position's moves.
    pub fn san(&self, played: Move) -> String {
        let chess = chess(self.setup()).expect("a position of Pawn Wars is one of chess");
        let promotion = played.is_promotion().then_some(Role::Queen);
        let uci = UciMove::Normal { from: played.from(), to: played.to(), promotion };
        let played = uci.to_move(&chess).expect("a move of Pawn Wars is one of chess");
        SanPlus::from_move(chess, played).to_string()
    }
}

impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Fen::try_from_setup(self.setup()).map_err(|_| fmt::Error)?.fmt(f)
    }
}
