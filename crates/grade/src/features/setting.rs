//! Measures the position that the solver is shown, and the mate that has to be foreseen.

use plymill_chess::after;
use shakmaty::attacks::king_attacks;
use shakmaty::{Bitboard, Chess, Position, Square};

use super::{Row, record};
use crate::line::{Line, Turn, king_of};
use crate::men::{advance, guarded, material};
use crate::patterns::patterns;
use crate::tactics::material_given;

pub(super) fn measure(line: &Line) -> Row {
    let mut row = Row::with_capacity(64);
    diagram(line.first(), &mut row);
    counterplay(&line.first().before, &mut row);
    mate(line, &mut row);
    row.extend(patterns(line.last()).map(|(theme, shown)| (theme.name(), shown.into())));
    row
}

fn diagram(first: &Turn, row: &mut Row) {
    let (position, board, king) = (&first.before, first.before.board(), first.king());
    let (ours, theirs) = (position.us(), position.them());
    let pieces = !board.pawns() & !board.kings();
    let near = |men: Bitboard, reach| men.into_iter().filter(|man| man.distance(king) <= reach).count();
    let attacked = guarded(board, !first.attacker());
    record!(row, {
        attacking_pieces: (ours & pieces).count(),
        defending_pieces: (theirs & pieces).count(),
        pawns: board.pawns().count(),
        attacking_queen: ours.intersects(board.queens()),
        defending_queen: theirs.intersects(board.queens()),
        attacking_rooks: (ours & board.rooks()).count(),
        attacking_bishops: (ours & board.bishops()).count(),
        attacking_knights: (ours & board.knights()).count(),
        lead: (material(board, ours) - material(board, theirs)).clamp(-15, 15),
        attackers_near_king: near(ours, 2),
        attacking_pieces_around_king: near(ours & pieces, 3),
        defenders_near_king: near(theirs & pieces, 2),
        pawn_shield: near(theirs & board.pawns(), 1),
        king_from_side: from_side(king),
        attacked_material: material(board, ours & pieces & attacked).min(20),
        own_king_rank: advance(king_of(position, first.attacker()), first.attacker()),
    });
}

/// What the defender would do with the move.
fn counterplay(position: &Chess, row: &mut Row) {
    let (mut checks, mut mates) = (0, false);
    if let Ok(passed) = position.clone().swap_turn() {
        for next in passed.legal_moves().into_iter().map(|threat| after(&passed, threat)) {
            checks += i32::from(next.is_check());
            mates |= next.is_checkmate();
        }
    }
    record!(row, { checks_threatened: checks.min(8), mate_threatened: mates });
}

fn mate(line: &Line, row: &mut Row) {
    let (last, board, king) = (line.last(), line.last().after.board(), line.last().king());
    let occupied = board.occupied().without(king);
    let mut needed = Bitboard::EMPTY;
    for square in king_attacks(king) & !last.after.us() {
        let guards = board.attacks_to(square, last.attacker(), occupied);
        if !guards.more_than_one() {
            needed |= guards;
        }
    }
    // A man that stands still is easily overlooked.
    let moved = Bitboard::from_iter(line.turns().iter().map(Turn::to));
    let bystanders = needed & !moved;
    let moves = line.turns().len();
    record!(row, {
        mate_in_1: moves == 1,
        mate_in_2: moves == 2,
        mate_in_3: moves == 3,
        mate_in: moves.min(6),
        material_given: material_given(line).min(15),
        men_needed: needed.with(last.to()).count(),
        bystanders: bystanders.count(),
        bystanding_pawns: (bystanders & board.pawns()).count(),
        bystanding_knights: (bystanders & board.knights()).count(),
        bystanding_bishops: (bystanders & board.bishops()).count(),
        bystanding_queen: bystanders.intersects(board.queens()),
        bystanding_king: bystanders.intersects(board.kings()),
        farthest_bystander: bystanders.into_iter().map(|man| man.distance(king)).max().unwrap_or(0),
        king_travel: line.first().king().distance(king),
        mated_from_side: from_side(king),
        new_blocks: (king_attacks(king) & last.after.us() & !line.first().before.them()).count(),
    });
}

fn from_side(square: Square) -> u32 {
    square.file().min(square.file().flip_horizontal()).into()
}
