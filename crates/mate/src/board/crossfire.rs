//! What the waiting side could do to our king, wherever our other men go.
//!
//! Our men are looked through, so all of this stays true after any move but our king's or en passant. A man
//! that captures stands in the way just as its victim did.

use shakmaty::{Bitboard, Rank, Role, Square, attacks};

use super::{Board, Targets, geometry};

pub(super) struct Crossfire {
    /// By role, the squares from which a man of theirs might check.
    sights: Targets,
    /// Their men that might uncover a check.
    pub(super) masks: Bitboard,
    /// The squares on which a man of theirs might land with a direct check.
    pub(super) crossings: Bitboard,
}

/// The quiet moves of ours that might leave the other side nothing but checks.
pub(super) struct Zugzwang {
    /// Where a man other than the king must land.
    pub(super) onto: Bitboard,
    /// Where the king must step.
    pub(super) steps: Bitboard,
}

impl Crossfire {
    /// It holds while at most `movers` of our men leave their squares.
    #[inline(always)]
    pub(super) fn new(board: &Board, movers: usize) -> Crossfire {
        let Board { us, them, our_king: king, turn, .. } = *board;
        let sights = geometry::origins(!turn, king, them);
        let mut masks = Bitboard::EMPTY;
        for sniper in board.snipers(king, them) {
            let line = geometry::between(king, sniper);
            if !(line & them).more_than_one() && (line & us).count() <= movers {
                masks |= line & them;
            }
        }

        let pawns = board.pawns & them;
        let single = geometry::ahead(!turn, pawns) & !them;
        let double = geometry::ahead(!turn, single & turn.relative_rank(Rank::Sixth));
        let steps = single | double | geometry::pawn_attacks(!turn, pawns);
        // A promoted man may look back through the square that the pawn has left.
        let promoted = geometry::diagonals(king) | geometry::straights(king) | sights[Role::Knight];
        let mut crossings = steps & (sights[Role::Pawn] | promoted & turn.backrank());
        for from in them & board.knights {
            crossings |= attacks::knight_attacks(from) & sights[Role::Knight];
        }
        let checking =
            |from, role, other: Bitboard| sights[if other.contains(from) { Role::Queen } else { role }];
        for from in them & board.diagonal {
            crossings |= attacks::bishop_attacks(from, them) & checking(from, Role::Bishop, board.straight);
        }
        for from in them & board.straight {
            crossings |= attacks::rook_attacks(from, them) & checking(from, Role::Rook, board.diagonal);
        }
        Crossfire { sights, masks, crossings }
    }

    /// The squares from which a direct check of ours might be answered by a check, en passant aside.
    ///
    /// Unless it uncovers a check, the answer lands on a crossing, and there it takes our man or blocks its line.
    #[inline(always)]
    pub(super) fn answerable(&self, board: &Board) -> Bitboard {
        if self.masks.any() {
            return Bitboard::FULL;
        }
        let king = board.their_king;
        self.crossings
            | (geometry::diagonals(king) | geometry::straights(king))
                & !attacks::queen_attacks(king, self.crossings)
    }

    /// Looks for spare moves: single steps that give no check. A quiet move of ours must spoil every one of them,
    /// so two that have nothing in common leave none.
    #[inline(always)]
    pub(super) fn zugzwang(&self, board: &Board) -> Zugzwang {
        let Board { us, them, turn, their_king, .. } = *board;
        let can_check = (self.masks | self.crossings).any();
        let mut left = Zugzwang {
            onto: if can_check { Bitboard::FULL } else { Bitboard::EMPTY },
            steps: attacks::king_attacks(board.our_king) & !us & !attacks::king_attacks(their_king),
        };
        // A man that has one of our sliders behind it might be pinned by a move from anywhere.
        let free = them.without(their_king) & !self.masks & !board.screens(their_king, us, them);
        let pushable =
            geometry::ahead(turn, !board.occupied() & !Bitboard::BACKRANKS & !self.sights[Role::Pawn]);
        for from in free & !board.pawns {
            let role = board.role_at(from);
            let steps = match role {
                Role::Knight => attacks::knight_attacks(from),
                _ => geometry::reach(turn, role, from, Bitboard::FULL),
            };
            let targets = steps & !them & !self.sights[role];
            if let (Some(first), Some(last)) = (targets.first(), targets.last()) {
                left.onto &= board.pin_squares(from);
                if left.steps.any() {
                    let reach = |to| geometry::reach(turn, role, to, them.without(from));
                    left.steps &= reach(first) & reach(last) | board.uncovered_by(from);
                }
                if (left.onto | left.steps).is_empty() {
                    return left;
                }
            }
        }
        for from in free & board.pawns & pushable {
            let to = geometry::ahead(!turn, from.into());
            left.onto &= board.pin_squares(from) | to;
            left.steps &= to | geometry::pawn_attacks(!turn, to) | board.uncovered_by(from);
            if (left.onto | left.steps).is_empty() {
                break;
            }
        }
        left
    }
}

impl Board {
    /// Where a man of ours would take or might pin their man on `square`.
    #[inline(always)]
    fn pin_squares(&self, square: Square) -> Bitboard {
        attacks::ray(self.their_king, square).with(square)
    }

    /// Their man's square, and those that its sliders might come to attack when it leaves.
    #[inline(always)]
    pub(super) fn uncovered_by(&self, square: Square) -> Bitboard {
        self.snipers(square, self.them)
            .into_iter()
            .fold(square.into(), |lines, sniper| lines | attacks::ray(square, sniper))
    }
}

impl Board {
    /// Whether the waiting side is sure to give no check in the next `moves` moves of each side.
    #[inline(always)]
    pub(crate) fn cannot_be_checked(&self, moves: u8) -> bool {
        let men = self.them.without(self.their_king);
        if (men & !self.pawns).any() {
            return false;
        }
        // Pawns alone check only by promoting, or from next to the king. Each side closes one file a move at most.
        men.into_iter().all(|pawn| {
            let rank = self.turn.relative_rank(pawn.rank()) as u32;
            let advance = u32::from(moves) + u32::from(rank == Rank::Seventh as u32);
            let king = self.turn.relative_rank(self.our_king.rank()) as u32;
            let moves = u32::from(moves);
            advance < rank
                && (rank > king + moves + advance + 1
                    || rank + moves < king + 1
                    || pawn.file().distance(self.our_king.file()) > 2 * moves + 2)
        })
    }
}
