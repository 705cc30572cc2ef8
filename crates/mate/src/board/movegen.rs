//! Finds, counts and recognises legal moves.

use shakmaty::{Bitboard, Rank, Role, Square, attacks};

use super::{Board, Checks, Move, MoveSet, MoveSets, Targets, geometry};

impl Board {
    #[inline(always)]
    pub(crate) fn legal_moves(&self) -> MoveSets {
        self.legal_moves_onto(&Targets::ALL)
    }

    /// The legal moves that end on the squares given for their role. Fewer squares cost less.
    #[inline(always)]
    pub(crate) fn legal_moves_onto(&self, wanted: &Targets) -> MoveSets {
        let mut sets = MoveSets::new();
        self.collect_moves(wanted, &mut sets);
        sets
    }

    #[inline(never)]
    fn collect_moves(&self, wanted: &Targets, sets: &mut MoveSets) {
        if wanted[Role::King].any() {
            sets.push(self.king_moves().onto(wanted[Role::King]));
        }
        self.visit_other_moves(wanted, |set| sets.push(set));
    }

    /// The legal moves onto the squares that `wanted` gives for each man's own: the checks, and the others.
    #[inline(always)]
    pub(crate) fn collect_checks_and_others(
        &self,
        wanted: impl Fn(Square) -> Bitboard,
        checking: &mut MoveSets,
        others: &mut MoveSets,
    ) {
        let checks = Checks::new(self);
        self.visit_moves(
            #[inline(always)]
            |set| {
                let set = set.onto(wanted(set.from));
                let targets = checks.targets(set.role, set.from);
                if (set.targets & targets).any() {
                    checking.push(set.onto(targets));
                }
                others.push(set.onto(!targets));
            },
        );
    }

    #[inline(always)]
    fn visit_moves(&self, mut visit: impl FnMut(MoveSet)) {
        visit(self.king_moves());
        self.visit_other_moves(&Targets::ALL, visit);
    }

    pub(crate) fn count_moves(&self) -> usize {
        let mut count = self.king_moves().size();
        self.visit_other_moves(&Targets::ALL, |set| count += set.size());
        count
    }

    #[inline(always)]
    pub(crate) fn is_checkmate(&self) -> bool {
        if !self.in_check() {
            return false;
        }
        let occupied = self.occupied().without(self.our_king);
        let steps = attacks::king_attacks(self.our_king) & !self.us;
        if steps.into_iter().any(|to| !self.they_attack(to, occupied)) {
            return false;
        }
        self.parry().is_none()
    }

    /// A legal move that ends the check, and a parry if there is one.
    #[inline(always)]
    pub(crate) fn some_evasion(&self) -> Option<Move> {
        match self.parry() {
            None => self.king_moves().next(),
            parry => parry,
        }
    }

    /// A legal move that ends the check by a capture or a block, not made by the king.
    #[inline]
    pub(crate) fn parry(&self) -> Option<Move> {
        let checker = self.checkers.single_square()?;
        let occupied = self.occupied();
        // A pinned man cannot leave its line, and that meets the checking line only at the king.
        let free = self.us & !self.screens(self.our_king, self.them, occupied);
        if let Some(from) = self.attackers(checker, self.turn, free, occupied).first() {
            return MoveSet::new(self.role_at(from), from, checker.into()).next();
        }
        for to in geometry::between(self.our_king, checker) {
            let pushers = self.pawns & self.pawn_origins(to.into());
            if let Some(from) =
                (self.attackers(to, self.turn, free & !self.pawns, occupied) | free & pushers).first()
            {
                return MoveSet::new(self.role_at(from), from, to.into()).next();
            }
        }
        let to = self.en_passant?;
        let capturers = self.us & self.pawns & attacks::pawn_attacks(!self.turn, to);
        capturers.into_iter().map(|from| Move::plain(Role::Pawn, from, to)).find(|&m| self.play(m).is_valid())
    }

    /// Whether a move remembered from another position can be played here.
    /// Castling is never recognised, nor is en passant.
    #[inline(always)]
    pub(crate) fn allows(&self, m: Move) -> bool {
        if !self.us.contains(m.from) || self.us.contains(m.to) || self.role_at(m.from) != m.role {
            return false;
        }
        let occupied = self.occupied();
        if m.role == Role::King {
            return !m.is_castling() && !self.they_attack(m.to, occupied.without(m.from));
        }
        let reaches = if m.role == Role::Pawn {
            self.pawn_targets(m.from).contains(m.to)
        } else {
            (geometry::between(m.from, m.to) & occupied).is_empty()
        };
        if !reaches {
            return false;
        }
        let survivors = self.them.without(m.to);
        let may_be_pinned = self.snipers(self.our_king, survivors) & attacks::ray(self.our_king, m.from);
        (self.checkers | may_be_pinned).is_empty()
            || self
                .attackers(self.our_king, !self.turn, survivors, occupied.without(m.from).with(m.to))
                .is_empty()
    }

    #[inline(always)]
    pub(crate) fn king_moves(&self) -> MoveSet {
        self.king_moves_with(self.flights())
    }

    #[inline(always)]
    pub(super) fn king_moves_with(&self, flights: Bitboard) -> MoveSet {
        let mut targets = flights;
        if (self.castling & self.us).any() && !self.in_check() {
            targets |= self.castling_targets();
        }
        MoveSet::new(Role::King, self.our_king, targets)
    }

    /// The neighbouring squares to which our king may step.
    #[inline(always)]
    pub(crate) fn flights(&self) -> Bitboard {
        let occupied = self.occupied().without(self.our_king);
        let ring = attacks::king_attacks(self.our_king) & !self.us;
        let mut guarded = attacks::king_attacks(self.their_king)
            | geometry::pawn_attacks(!self.turn, self.pawns & self.them);
        let [jumps, diagonals, straights] = geometry::ring_origins(self.our_king);
        for from in self.them & self.knights & jumps {
            guarded |= attacks::knight_attacks(from);
        }
        for from in self.them & self.diagonal & diagonals {
            guarded |= attacks::bishop_attacks(from, occupied);
        }
        for from in self.them & self.straight & straights {
            guarded |= attacks::rook_attacks(from, occupied);
        }
        ring & !guarded
    }

    /// Where our king, which is not in check, may go by castling.
    #[inline]
    pub(super) fn castling_targets(&self) -> Bitboard {
        let king = self.our_king;
        let occupied = self.occupied();
        let mut targets = Bitboard::EMPTY;
        for rook in self.castling & self.us {
            if (geometry::between(king, rook) & occupied).any() {
                continue;
            }
            let to = Square::new(if rook > king { king as u32 + 2 } else { king as u32 - 2 });
            if geometry::between(king, to).with(to).into_iter().all(|s| !self.they_attack(s, occupied)) {
                targets.add(to);
            }
        }
        targets
    }

    /// Where a man other than the king must land to leave us out of check, pins and en passant aside.
    #[inline(always)]
    pub(super) fn landing_squares(&self) -> Bitboard {
        match self.checkers.first() {
            None => !self.us,
            Some(_) if self.checkers.more_than_one() => Bitboard::EMPTY,
            Some(checker) => geometry::between(self.our_king, checker) | self.checkers,
        }
    }

    /// A pawn's pushes and captures, checks, pins and en passant aside.
    #[inline(always)]
    pub(super) fn pawn_targets(&self, from: Square) -> Bitboard {
        self.pushes(from.into(), self.occupied()) | attacks::pawn_attacks(self.turn, from) & self.them
    }

    #[inline(always)]
    pub(super) fn pushes(&self, pawns: Bitboard, occupied: Bitboard) -> Bitboard {
        let single = geometry::ahead(self.turn, pawns) & !occupied;
        single | geometry::ahead(self.turn, single & self.turn.relative_rank(Rank::Third)) & !occupied
    }

    /// Shows `visit` the legal moves of each man but the king, once at most. A set may be empty.
    #[inline(always)]
    pub(super) fn visit_other_moves(&self, wanted: &Targets, mut visit: impl FnMut(MoveSet)) {
        let occupied = self.occupied();
        let landing = self.landing_squares();
        let pinned = self.screens(self.our_king, self.them, occupied);
        let mut offer = |role, from, targets: Bitboard, extra: Bitboard| {
            let line = if pinned.contains(from) { attacks::ray(self.our_king, from) } else { Bitboard::FULL };
            visit(MoveSet::new(role, from, (targets & landing & line | extra) & wanted[role]));
        };
        let none = Bitboard::EMPTY;
        for from in self.us & self.diagonal & self.straight {
            offer(Role::Queen, from, geometry::reach(self.turn, Role::Queen, from, occupied), none);
        }
        for from in self.us & self.straight & !self.diagonal {
            offer(Role::Rook, from, attacks::rook_attacks(from, occupied), none);
        }
        for from in self.us & self.diagonal & !self.straight {
            offer(Role::Bishop, from, attacks::bishop_attacks(from, occupied), none);
        }
        for from in self.us & self.knights {
            offer(Role::Knight, from, attacks::knight_attacks(from), none);
        }

        let mut pawns = self.us & self.pawns;
        if let Some(to) = self.en_passant {
            for from in pawns & attacks::pawn_attacks(!self.turn, to) {
                if self.play(Move::plain(Role::Pawn, from, to)).is_valid() {
                    offer(Role::Pawn, from, self.pawn_targets(from), to.into());
                    pawns.discard(from);
                }
            }
        }
        for from in pawns & self.pawn_origins(landing & wanted[Role::Pawn]) {
            offer(Role::Pawn, from, self.pawn_targets(from), none);
        }
    }

    /// The squares from which a pawn of ours could move to one of `targets`, pins and en passant aside.
    #[inline(always)]
    pub(super) fn pawn_origins(&self, targets: Bitboard) -> Bitboard {
        let empty = !self.occupied();
        let single = geometry::ahead(!self.turn, targets & empty);
        let double = geometry::ahead(!self.turn, single & empty & self.turn.relative_rank(Rank::Third));
        single | double | geometry::pawn_attacks(!self.turn, targets & self.them)
    }

    /// Every square that the waiting side attacks.
    #[inline(always)]
    pub(crate) fn danger(&self) -> Bitboard {
        self.reach_of_theirs(self.them) | attacks::king_attacks(self.their_king)
    }

    /// Every square that these men of the waiting side attack, its king aside.
    #[inline(always)]
    pub(super) fn reach_of_theirs(&self, men: Bitboard) -> Bitboard {
        let occupied = self.occupied();
        let mut reach = geometry::pawn_attacks(!self.turn, self.pawns & men);
        for from in men & self.knights {
            reach |= attacks::knight_attacks(from);
        }
        for from in men & self.diagonal {
            reach |= attacks::bishop_attacks(from, occupied);
        }
        for from in men & self.straight {
            reach |= attacks::rook_attacks(from, occupied);
        }
        reach
    }
}
