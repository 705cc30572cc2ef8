//! Moves, one at a time and as a set of target squares for each man.

use std::ops::{BitAnd, BitOr, Deref, Index, IndexMut, Not};

use shakmaty::uci::UciMove;
use shakmaty::{Bitboard, File, Role, Square};

use super::geometry;

/// Castling is the king's step of two files, and en passant a pawn's step to the passed square.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[repr(align(4))]
pub(crate) struct Move {
    pub(crate) from: Square,
    pub(crate) to: Square,
    pub(crate) role: Role,
    /// Differs from `role` only in a promotion.
    pub(crate) becomes: Role,
}

impl Move {
    #[inline(always)]
    pub(super) fn plain(role: Role, from: Square, to: Square) -> Move {
        Move { from, to, role, becomes: role }
    }

    #[inline(always)]
    pub(crate) fn is_castling(self) -> bool {
        self.role == Role::King && (self.from as u8).abs_diff(self.to as u8) == 2
    }

    #[inline(always)]
    pub(crate) fn is_double_step(self) -> bool {
        self.role == Role::Pawn && self.from as u8 ^ self.to as u8 == 16
    }

    pub(crate) fn uci(self) -> UciMove {
        let promotion = Some(self.becomes).filter(|&role| role != self.role);
        UciMove::Normal { from: self.from, to: self.to, promotion }
    }

    /// The squares that the man crosses.
    #[inline(always)]
    pub(crate) fn path(self) -> Bitboard {
        geometry::between(self.from, self.to)
    }

    /// The square that a double step or a castling king passes.
    #[inline(always)]
    pub(crate) fn midpoint(self) -> Square {
        Square::new((self.from as u32 + self.to as u32) / 2)
    }

    pub(crate) fn castling_rook(self) -> Square {
        Square::from_coords(if self.to > self.from { File::H } else { File::A }, self.from.rank())
    }
}

/// Some squares for each role.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Targets(pub(super) [Bitboard; 6]);

impl Targets {
    pub(crate) const ALL: Targets = Targets::every_role(Bitboard::FULL);

    #[inline(always)]
    pub(crate) const fn every_role(squares: Bitboard) -> Targets {
        Targets([squares; 6])
    }

    /// The squares of any role.
    #[inline(always)]
    pub(super) fn union(self) -> Bitboard {
        self.0.into_iter().fold(Bitboard::EMPTY, BitOr::bitor)
    }
}

impl Index<Role> for Targets {
    type Output = Bitboard;

    #[inline(always)]
    fn index(&self, role: Role) -> &Bitboard {
        &self.0[role as usize - 1]
    }
}

impl IndexMut<Role> for Targets {
    #[inline(always)]
    fn index_mut(&mut self, role: Role) -> &mut Bitboard {
        &mut self.0[role as usize - 1]
    }
}

impl BitOr for Targets {
    type Output = Targets;

    #[inline(always)]
    fn bitor(self, other: Targets) -> Targets {
        Targets(std::array::from_fn(|role| self.0[role] | other.0[role]))
    }
}

impl BitAnd for Targets {
    type Output = Targets;

    #[inline(always)]
    fn bitand(self, other: Targets) -> Targets {
        Targets(std::array::from_fn(|role| self.0[role] & other.0[role]))
    }
}

impl Not for Targets {
    type Output = Targets;

    #[inline(always)]
    fn not(self) -> Targets {
        Targets(std::array::from_fn(|role| !self.0[role]))
    }
}

/// Some moves of one man. Iterating yields them, with four for each promotion.
#[derive(Debug, Clone, Copy)]
pub(crate) struct MoveSet {
    pub(crate) targets: Bitboard,
    pub(crate) from: Square,
    pub(crate) role: Role,
    /// How many promotions on the first target have been yielded.
    promoted: u8,
}

impl MoveSet {
    #[inline(always)]
    pub(super) fn new(role: Role, from: Square, targets: Bitboard) -> MoveSet {
        MoveSet { targets, from, role, promoted: 0 }
    }

    /// The moves that end on one of `squares`.
    #[inline(always)]
    pub(crate) fn onto(&self, squares: Bitboard) -> MoveSet {
        MoveSet::new(self.role, self.from, self.targets & squares)
    }

    #[inline(always)]
    pub(super) fn promotes(&self) -> bool {
        (self.role == Role::Pawn) & (self.targets & Bitboard::BACKRANKS).any()
    }

    #[inline(always)]
    pub(crate) fn size(&self) -> usize {
        self.targets.count() << (2 * usize::from(self.promotes()))
    }
}

impl Iterator for MoveSet {
    type Item = Move;

    #[inline(always)]
    fn next(&mut self) -> Option<Move> {
        let mut m = Move::plain(self.role, self.from, self.targets.first()?);
        if self.promotes() {
            m.becomes = [Role::Queen, Role::Knight, Role::Rook, Role::Bishop][usize::from(self.promoted % 4)];
            self.promoted = (self.promoted + 1) % 4;
            if self.promoted != 0 {
                return Some(m);
            }
        }
        self.targets.discard_first();
        Some(m)
    }
}

/// The moves of one side, as one set for each man that can move, so that no count of moves overflows it.
#[derive(Debug, Clone)]
pub(crate) struct MoveSets {
    sets: [MoveSet; MoveSets::MAX_MEN + 1],
    len: usize,
}

impl MoveSets {
    pub(super) const MAX_MEN: usize = 16;

    #[inline(always)]
    pub(crate) fn new() -> MoveSets {
        MoveSets { sets: [MoveSet::new(Role::Pawn, Square::A1, Bitboard::EMPTY); _], len: 0 }
    }

    #[inline(always)]
    pub(super) fn push(&mut self, set: MoveSet) {
        // An empty set is written and then overwritten, which is cheaper than a branch.
        self.sets[self.len] = set;
        self.len += usize::from(set.targets.any());
    }

    /// Narrows each set, and drops those that are left empty.
    #[inline(always)]
    pub(crate) fn narrow(&mut self, mut kept: impl FnMut(usize, &MoveSet) -> Bitboard) {
        for index in 0..std::mem::take(&mut self.len) {
            let set = self.sets[index];
            self.push(set.onto(kept(index, &set)));
        }
    }

    /// Takes away the moves of `part`, which was narrowed from these.
    #[inline(always)]
    pub(super) fn remove(&mut self, part: &MoveSets) {
        let mut part = part.iter().peekable();
        self.narrow(|_, set| {
            part.next_if(|its| its.from == set.from).map_or(Bitboard::FULL, |its| !its.targets)
        });
    }

    #[inline(always)]
    pub(crate) fn size(&self) -> usize {
        self.iter().map(MoveSet::size).sum()
    }

    #[inline(always)]
    pub(crate) fn moves(&self) -> impl Iterator<Item = Move> {
        let mut sets = self.iter();
        let mut current = MoveSet::new(Role::Pawn, Square::A1, Bitboard::EMPTY);
        std::iter::from_fn(
            #[inline(always)]
            move || {
                while current.targets.is_empty() {
                    current = *sets.next()?;
                }
                current.next()
            },
        )
    }
}

impl Deref for MoveSets {
    type Target = [MoveSet];

    #[inline(always)]
    fn deref(&self) -> &[MoveSet] {
        &self.sets[..self.len]
    }
}
