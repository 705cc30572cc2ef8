//! Fills in the fields of a FEN that has only its board, or its board and side, by the composers' conventions.

use plymill_chess::{CASTLING_RIGHTS, Mover, parse_position};
use shakmaty::{Board, Color, Piece, Square};

use super::ReadOptions;
use super::claims::Claims;
use crate::{Puzzle, StoredLine};

/// It stays faulty unless a task is given, since a FEN may also have been cut short.
pub(super) fn complete(puzzle: &mut Puzzle, claims: [&Claims; 2], options: &ReadOptions) {
    let mut fields = puzzle.fen.split_ascii_whitespace();
    let (Some(board), side, None) = (fields.next(), fields.next(), fields.next()) else { return };
    let Ok(board) = board.parse::<Board>() else { return };
    let has_task = options.mate.is_some() || claims.iter().any(|claims| claims.says_task());
    let fen = |turn| fen_of(&board, turn, &[], None);
    let turn = match side {
        Some(side) => side.to_ascii_lowercase().parse().ok().and_then(Color::from_char),
        None => {
            let named =
                claims.iter().find_map(|claims| claims.side()).map(|side| side ^ options.opponent_first);
            let usual = |mover| Color::from_white((mover == Mover::Attacks) != options.opponent_first);
            named.or_else(|| Some(likelier_turn(usual(options.mate?.mover), fen, &puzzle.solution)))
        }
    };
    if let Some(turn) = turn.filter(|_| has_task) {
        puzzle.fen = fen(turn);
    }
}

/// White mates, unless a check or the stored first move shows that the other side is to move.
fn likelier_turn(usual: Color, fen: impl Fn(Color) -> String, solution: &[Vec<String>]) -> Color {
    let fit = |turn| {
        let (position, _) = parse_position(&fen(turn)).ok()?;
        Some(StoredLine::replay_all(&position, solution).first().map_or(0, |main| main.moves.len()))
    };
    if fit(!usual) > fit(usual) { !usual } else { usual }
}

/// A king and rook at home may castle, unless one of them has `moved`.
pub fn fen_of(board: &Board, turn: Color, moved: &[Square], en_passant: Option<Square>) -> String {
    let is_home = |square, piece: Piece| board.piece_at(square) == Some(piece) && !moved.contains(&square);
    let may_castle = |&&(letter, rook): &&(char, Square)| {
        let color = Color::from_white(letter.is_uppercase());
        is_home(rook, color.rook()) && is_home(color.fold_wb(Square::E1, Square::E8), color.king())
    };
    let castling: String = CASTLING_RIGHTS.iter().filter(may_castle).map(|right| right.0).collect();
    let en_passant = en_passant.map_or("-".to_owned(), |square| square.to_string());
    format!("{board} {} {} {en_passant}", turn.char(), if castling.is_empty() { "-" } else { &castling })
}
