//! Pawn structures and king placements, in a view that stays the same from move to move.

use shakmaty::Color;

use crate::Position;
use crate::rules::{Side as Men, beside, columns, mirrored, row, squares};

/// The near side's pawns advance to lower bits. It is the side with more pawns where solving begins, so both colours
/// share the slices.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Side {
    Near,
    Far,
}

impl Side {
    pub(super) const BOTH: [Self; 2] = [Self::Near, Self::Far];

    pub(super) fn to_move_in(position: &Position) -> Self {
        // Files seldom change, so the choice between equal sides seldom does in a game.
        let rank = |pawns: u64| (pawns.count_ones(), columns(pawns));
        if rank(position.pawns) >= rank(position.enemy_pawns) { Self::Near } else { Self::Far }
    }

    pub(super) fn other(self) -> Self {
        match self {
            Self::Near => Self::Far,
            Self::Far => Self::Near,
        }
    }

    pub(super) fn ahead(self, squares: u64) -> u64 {
        match self {
            Self::Near => squares >> 8,
            Self::Far => squares << 8,
        }
    }

    pub(super) fn attacks(self, pawns: u64) -> u64 {
        self.ahead(beside(pawns))
    }

    /// Counted from its own side, from 0.
    fn rank(self, rank: u32) -> u64 {
        match self {
            Self::Near => row(7 - rank),
            Self::Far => row(rank),
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Kings {
    pub near: u8,
    pub far: u8,
}

impl Kings {
    pub(super) fn all() -> impl Iterator<Item = Self> {
        (0..64).flat_map(|near| (0..64).map(move |far| Self { near, far }))
    }

    pub(super) fn of(position: &Position, to_move: Side) -> Self {
        match to_move {
            Side::Near => Self { near: position.king, far: position.enemy_king },
            Side::Far => Self { near: position.enemy_king ^ 56, far: position.king ^ 56 },
        }
    }

    pub(super) fn mirrored(self) -> Self {
        Self { near: self.near ^ 7, far: self.far ^ 7 }
    }
}

/// Each side's pawns.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Structure([u64; 2]);

/// A pawn's move, as far as the other pawns allow it.
pub(super) enum PawnMove {
    Promotion { target: u64 },
    Step { after: Structure },
    DoublePush { over: u64, after: Structure },
}

impl Structure {
    pub(super) fn of(position: &Position, to_move: Side) -> Self {
        let near = if to_move == Side::Near { *position } else { position.turned() };
        Self([near.pawns, near.enemy_pawns])
    }

    /// With so many pawns, of which the near side has most. Some come more than once.
    pub(super) fn all(pawns: u32) -> impl Iterator<Item = Self> {
        let with_pawn = |side| {
            move |structure: Self| {
                let free = !(structure.occupied() | row(0) | row(7));
                squares(free).map(move |square| structure.with_move(side, 0, 1 << square))
            }
        };
        (0..=pawns / 2).flat_map(move |far| {
            let sides = (0..pawns).map(move |pawn| if pawn < far { Side::Far } else { Side::Near });
            sides.fold(vec![Self([0; 2])], |some, side| some.into_iter().flat_map(with_pawn(side)).collect())
        })
    }

    /// The caller sees to it that the position is legal.
    pub(super) fn position(self, kings: Kings, to_move: Side) -> Position {
        let near = Men { pawns: self.0[0], king: kings.near };
        let far = Men { pawns: self.0[1].swap_bytes(), king: kings.far ^ 56 };
        let position = Position::of_sides(near, far, Color::White);
        if to_move == Side::Near { position } else { position.turned() }
    }

    pub(super) fn pawns(self, side: Side) -> u64 {
        self.0[side as usize]
    }

    pub(super) fn occupied(self) -> u64 {
        self.0[0] | self.0[1]
    }

    pub(super) fn canonical(self) -> Self {
        self.min(Self(self.0.map(mirrored)))
    }

    pub(super) fn without(self, squares: u64) -> Self {
        Self(self.0.map(|pawns| pawns & !squares))
    }

    pub(super) fn with_move(self, side: Side, origin: u64, target: u64) -> Self {
        let mut after = self.without(origin | target);
        after.0[side as usize] |= target;
        after
    }

    /// En passant is left out: it leaves the same pawns as a capture after a single push.
    pub(super) fn pawn_moves(self, side: Side) -> impl Iterator<Item = PawnMove> {
        squares(self.pawns(side)).map(|origin| 1 << origin).flat_map(move |origin| {
            let push = side.ahead(origin) & !self.occupied();
            let double_push = side.ahead(push & side.rank(2)) & !self.occupied();
            let captures = side.attacks(origin) & self.pawns(side.other());
            squares(push | double_push | captures).map(|target| 1 << target).map(move |target| {
                let after = self.with_move(side, origin, target);
                match target {
                    _ if target & side.rank(7) != 0 => PawnMove::Promotion { target },
                    _ if target == double_push => PawnMove::DoublePush { over: push, after },
                    _ => PawnMove::Step { after },
                }
            })
        })
    }

    /// The structures that one move may reach.
    pub(super) fn successors(self) -> impl Iterator<Item = Self> {
        let moves = Side::BOTH.into_iter().flat_map(move |side| self.pawn_moves(side));
        let by_pawns = moves.filter_map(|played| match played {
            PawnMove::Promotion { .. } => None,
            PawnMove::Step { after } | PawnMove::DoublePush { after, .. } => Some(after),
        });
        by_pawns.chain(squares(self.occupied()).map(move |victim| self.without(1 << victim)))
    }
}
