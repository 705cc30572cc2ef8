//! Measures the position that the solver is shown, and the mate that has to be foreseen.

use shakmaty::attacks::king_attacks;
use shakmaty::{Bitboard, Position};

use super::{MOST_TURNS, Row, record};
use crate::Theme;
use crate::line::{Line, Turn};
use crate::patterns::patterns;
use crate::tactics::material_given;

pub(super) fn measure(line: &Line) -> Row {
    let (start, first_square, last_square) = (&line.first().before, line.first().king(), line.last().king());
    let pieces = !start.board().pawns() & !start.board().kings();
    let around_king = (start.us() & pieces).into_iter().filter(|piece| piece.distance(first_square) <= 3);
    let bystanders = bystanders(line);
    let mut row = Row::new();
    record!(row, {
        defending_pieces: (start.them() & pieces).count(),
        pawns: start.board().pawns().count(),
        attacking_pieces_around_king: around_king.count(),
        mate_in: line.turns().len().min(MOST_TURNS),
        material_given: material_given(line).min(15),
        bystanding_pawns: (bystanders & line.last().after.board().pawns()).count(),
        farthest_bystander: bystanders.into_iter().map(|man| man.distance(last_square)).max().unwrap_or(0),
        king_travel: first_square.distance(last_square),
        smothered: patterns(line.last()).contains(&(Theme::SmotheredMate, true)),
    });
    row
}

/// The men that never move and yet are the only guard of a flight in the mate. They are easily overlooked.
fn bystanders(line: &Line) -> Bitboard {
    let (last, board, king) = (line.last(), line.last().after.board(), line.last().king());
    let guards = |flight| board.attacks_to(flight, last.attacker(), board.occupied().without(king));
    let flights = king_attacks(king) & !last.after.us();
    let needed = Bitboard::from_iter(flights.into_iter().filter_map(|flight| guards(flight).single_square()));
    needed & !Bitboard::from_iter(line.turns().iter().map(Turn::to))
}
