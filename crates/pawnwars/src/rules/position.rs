//! A position and its legal moves. With no sliding piece there are no pins, and only a pawn gives check.

use arrayvec::ArrayVec;
use plymill_net::MOST_MOVES;
use shakmaty::Color;

use super::geometry::{around, beside, east, mirrored, row, squares, west};
use super::moves::{DOUBLE_PUSH, Move, MoveIndex, NORTH, NORTH_EAST, NORTH_WEST};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Position {
    pub(crate) pawns: u64,
    /// One on the last row has been promoted.
    pub(crate) enemy_pawns: u64,
    pub(crate) king: u8,
    pub(crate) enemy_king: u8,
    /// Where a pawn can legally capture en passant, or 0.
    pub(crate) en_passant: u8,
    pub(super) turn: Color,
    pub(crate) halfmoves: u8,
    pub(super) fullmoves: u16,
}

/// One side's men, in its own view.
#[derive(Clone, Copy)]
pub(crate) struct Side {
    pub pawns: u64,
    pub king: u8,
}

/// The legal moves: the pawns that can go each way, and where the king can go.
pub(super) struct MoveSets {
    pushers: u64,
    double_pushers: u64,
    pub west_capturers: u64,
    pub east_capturers: u64,
    pub king_targets: u64,
}

impl MoveSets {
    pub(super) fn count(&self) -> u32 {
        let sets =
            [self.pushers, self.double_pushers, self.west_capturers, self.east_capturers, self.king_targets];
        sets.into_iter().map(u64::count_ones).sum()
    }

    fn pawn_movers(&self) -> u64 {
        self.pushers | self.west_capturers | self.east_capturers
    }

    pub(super) fn is_empty(&self) -> bool {
        self.pawn_movers() | self.king_targets == 0
    }
}

impl Default for Position {
    fn default() -> Self {
        let side = Side { pawns: row(6), king: 60 };
        Self::of_sides(side, side, Color::White)
    }
}

impl Position {
    /// The caller sees to it that the position is legal.
    pub(crate) fn of_sides(mover: Side, waiter: Side, turn: Color) -> Self {
        Self {
            pawns: mover.pawns,
            enemy_pawns: waiter.pawns.swap_bytes(),
            king: mover.king,
            enemy_king: waiter.king ^ 56,
            en_passant: 0,
            turn,
            halfmoves: 0,
            fullmoves: 1,
        }
    }

    pub fn turn(&self) -> Color {
        self.turn
    }

    pub fn fullmoves(&self) -> u32 {
        self.fullmoves.into()
    }

    /// As if a pawn had just moved.
    pub fn with_fresh_clock(&self) -> Self {
        Self { halfmoves: 0, ..*self }
    }

    /// Of both colours.
    pub(crate) fn pawn_count(&self) -> u32 {
        (self.pawns | self.enemy_pawns).count_ones()
    }

    /// With the files in the opposite order.
    pub fn mirrored(&self) -> Self {
        Self {
            pawns: mirrored(self.pawns),
            enemy_pawns: mirrored(self.enemy_pawns),
            king: self.king ^ 7,
            enemy_king: self.enemy_king ^ 7,
            en_passant: if self.en_passant == 0 { 0 } else { self.en_passant ^ 7 },
            ..*self
        }
    }

    /// The same men, as if the other side were to move.
    #[inline(always)]
    pub(crate) fn turned(&self) -> Self {
        Self {
            pawns: self.enemy_pawns.swap_bytes(),
            enemy_pawns: self.pawns.swap_bytes(),
            king: self.enemy_king ^ 56,
            enemy_king: self.king ^ 56,
            en_passant: 0,
            turn: !self.turn,
            ..*self
        }
    }

    /// The enemy's men that attack the king.
    #[inline(always)]
    pub(crate) fn checkers(&self) -> u64 {
        beside(1 << self.king) >> 8 & self.enemy_pawns | around(self.king) & 1 << self.enemy_king
    }

    pub fn is_check(&self) -> bool {
        self.checkers() != 0
    }

    pub(super) fn enemy_has_promoted(&self) -> bool {
        self.enemy_pawns & row(7) != 0
    }

    #[inline(always)]
    pub(super) fn move_sets(&self) -> MoveSets {
        let checkers = self.checkers();
        let empty = !(self.pawns | self.enemy_pawns | 1 << self.king | 1 << self.enemy_king);
        let (pushers, victims) = match checkers {
            0 => (self.pawns & empty << 8, self.enemy_pawns),
            one if one & (one - 1) == 0 => (0, one),
            _ => (0, 0),
        };
        let targets = victims | 1 << self.en_passant & !1;
        let attacked = beside(self.enemy_pawns) << 8 | around(self.enemy_king);
        MoveSets {
            pushers,
            double_pushers: pushers & row(6) & empty << 16,
            west_capturers: self.pawns & east(targets) << 8,
            east_capturers: self.pawns & west(targets) << 8,
            king_targets: around(self.king) & !(self.pawns | 1 << self.king | attacked),
        }
    }

    /// Game records rely on this order.
    #[inline(always)]
    pub(crate) fn for_each_move(&self, mut visit: impl FnMut(MoveIndex)) {
        if self.enemy_has_promoted() {
            return;
        }
        let move_sets = self.move_sets();
        let mut pawns =
            |direction, origins| squares(origins).for_each(|origin| visit(MoveIndex::new(direction, origin)));
        pawns(NORTH, move_sets.pushers);
        pawns(DOUBLE_PUSH, move_sets.double_pushers);
        pawns(NORTH_WEST, move_sets.west_capturers);
        pawns(NORTH_EAST, move_sets.east_capturers);
        squares(move_sets.king_targets)
            .for_each(|target| visit(MoveIndex::between_neighbours(self.king, target)));
    }

    /// Draws are ignored, but there are no moves after a promotion.
    pub fn moves(&self) -> ArrayVec<Move, MOST_MOVES> {
        let mut moves = ArrayVec::new();
        self.for_each_move(|index| moves.push(self.move_of(index)));
        moves
    }

    #[inline(always)]
    pub(crate) fn move_of(&self, index: MoveIndex) -> Move {
        Move { index, mover: self.turn, by_king: index.origin() == self.king }
    }

    #[inline(always)]
    pub(crate) fn can_promote(&self) -> bool {
        self.pawns & row(1) != 0 && self.move_sets().pawn_movers() & row(1) != 0
    }

    #[inline(always)]
    pub(crate) fn is_en_passant(&self, played: Move) -> bool {
        !played.by_king && self.en_passant != 0 && played.index.target() == self.en_passant
    }

    /// `played` must be one of this position's moves.
    #[inline(always)]
    pub fn play(&self, played: Move) -> Self {
        let (origin, target) = (played.index.origin(), played.index.target());
        let mut after = *self;
        after.enemy_pawns &= !(1 << target);
        if played.by_king {
            after.king = target;
        } else {
            after.pawns ^= 1 << origin | 1 << target;
            if self.is_en_passant(played) {
                after.enemy_pawns ^= 1 << (target + 8);
            }
        }
        let is_quiet = played.by_king && after.enemy_pawns == self.enemy_pawns;
        after.halfmoves = if is_quiet { self.halfmoves.saturating_add(1) } else { 0 };
        after.fullmoves = self.fullmoves.saturating_add(self.turn.fold_wb(0, 1));
        let mut after = after.turned();
        // No other pawn can be giving check, so the capture is legal if a pawn stands ready.
        if played.index.direction() == DOUBLE_PUSH && beside(1 << target) & self.enemy_pawns != 0 {
            after.en_passant = (target + 8) ^ 56;
        }
        after
    }

    /// Counts the lines of `depth` plies.
    pub fn perft(&self, depth: u32) -> u64 {
        match depth {
            0 => 1,
            1 if !self.enemy_has_promoted() => self.move_sets().count().into(),
            _ => {
                let mut lines = 0;
                self.for_each_move(|index| lines += self.play(self.move_of(index)).perft(depth - 1));
                lines
            }
        }
    }
}
