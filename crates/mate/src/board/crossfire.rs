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
    /// Where an earlier move of ours, and not the king's, would make all this untrue.
    pub(super) spoiling: Bitboard,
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
    /// so two that have nothing in common leave none. `steps` are those of our king that are in question.
    #[inline(always)]
    pub(super) fn zugzwang(&self, board: &Board, steps: Bitboard) -> Zugzwang {
        let Board { them, turn, their_king, .. } = *board;
        let can_check = (self.masks | self.crossings).any();
        let mut left = Zugzwang {
            onto: if can_check { Bitboard::FULL } else { Bitboard::EMPTY },
            steps: steps & !attacks::king_attacks(their_king),
            spoiling: Bitboard::EMPTY,
        };
        let pushable =
            geometry::ahead(turn, !(board.occupied() | Bitboard::BACKRANKS | self.sights[Role::Pawn]));
        for from in them.without(their_king) & !self.masks & (pushable | !board.pawns) {
            if (left.onto | left.steps).is_empty() {
                break;
            }
            let role = board.role_at(from);
            let (targets, blocks) = match role {
                Role::Pawn => (geometry::ahead(!turn, from.into()), Bitboard::FULL),
                _ => (
                    geometry::reach(turn, role, from, Bitboard::FULL) & !them & !self.sights[role],
                    Bitboard::EMPTY,
                ),
            };
            let spoiling = board.pinning_squares(from).with(from) | targets & blocks;
            if spoiling != Bitboard::FULL
                && let (Some(first), Some(last)) = (targets.first(), targets.last())
            {
                left.onto &= spoiling;
                left.spoiling |= spoiling;
                if left.steps.any() {
                    let reach = |to| geometry::reach(!turn, role, to, them.without(from));
                    left.steps &= reach(first) & reach(last) | targets & blocks | board.uncovered_by(from);
                }
            }
        }
        left
    }
}

impl Board {
    /// Their man's square, and those that its sliders might come to attack when it leaves.
    #[inline(always)]
    pub(super) fn uncovered_by(&self, square: Square) -> Bitboard {
        self.snipers(square, self.them)
            .into_iter()
            .fold(square.into(), |lines, sniper| lines | attacks::ray(square, sniper))
    }

    /// An estimate of the ways that the waiting side has to check, in which a battery counts for five.
    pub(crate) fn exposure(&self) -> usize {
        let fire = Crossfire::new(self, 1);
        5 * fire.masks.count() + fire.crossings.count()
    }

    /// True only if the waiting side can give no check within so many moves of each side.
    ///
    /// A king gives none, and pawns alone uncover none. So a pawn must promote, or come to stand diagonally before our
    /// king. A move gains one rank and one file at most, but for one double step and one castling.
    #[inline(always)]
    pub(crate) fn cannot_be_checked(&self, moves: u8) -> bool {
        let men = self.them.without(self.their_king);
        let moves = u32::from(moves);
        let height = |square: Square| self.turn.relative_rank(square.rank()) as u32;
        let king = self.our_king;
        (men & !self.pawns).is_empty()
            && men.into_iter().all(|pawn| {
                let advance = moves + u32::from(height(pawn) == Rank::Seventh as u32);
                let stays_away = height(pawn) > height(king) + moves + advance + 1
                    || height(pawn) + moves <= height(king)
                    || pawn.file().distance(king.file()) > 2 * moves + 2;
                advance < height(pawn) && stays_away
            })
    }
}
