//! The lean position that the search copies and plays moves on.

mod checks;
pub(crate) mod cpu;
mod crossfire;
pub(crate) mod geometry;
mod mate_in_one;
mod mobility;
mod movegen;
mod moves;
mod outlook;
mod reflexmate_in_one;
mod selfmate_in_one;
mod selfmate_sieve;
mod shifts;
mod sieve;
mod stalemate;
#[cfg(test)]
mod tests;
mod zobrist;

use shakmaty::{Bitboard, Chess, Color, EnPassantMode, Position as _, Role, Square, attacks};

pub(crate) use checks::Checks;
pub(crate) use moves::{Move, MoveSet, MoveSets, Targets};

/// A position with at most 16 men a side, seen from the side to move ("us").
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Board {
    us: Bitboard,
    them: Bitboard,
    pawns: Bitboard,
    knights: Bitboard,
    /// Bishops and queens.
    diagonal: Bitboard,
    /// Rooks and queens.
    straight: Bitboard,
    checkers: Bitboard,
    /// The rooks that may still castle.
    castling: Bitboard,
    hash: u64,
    our_king: Square,
    their_king: Square,
    /// Set only while one of our pawns attacks the square.
    en_passant: Option<Square>,
    turn: Color,
}

impl Board {
    pub(crate) fn new(position: &Chess) -> Board {
        let men = position.board();
        let turn = position.turn();
        let king = |color| men.king_of(color).expect("a valid position has both kings");
        let castling = position.castles().castling_rights();
        let en_passant = position.ep_square(EnPassantMode::PseudoLegal);
        let mut hash = zobrist::castling(castling) ^ zobrist::en_passant(en_passant);
        hash ^= turn.fold_wb(zobrist::TURN, 0);
        for (square, piece) in men {
            hash ^= zobrist::piece(piece.color, piece.role, square);
        }
        Board {
            us: position.us(),
            them: position.them(),
            pawns: men.pawns(),
            knights: men.knights(),
            diagonal: men.bishops_and_queens(),
            straight: men.rooks_and_queens(),
            checkers: position.checkers(),
            castling,
            hash,
            our_king: king(turn),
            their_king: king(!turn),
            en_passant,
            turn,
        }
    }

    pub(crate) fn hash(&self) -> u64 {
        self.hash
    }

    pub(crate) fn hash_without_pawns_of(&self, color: Color) -> u64 {
        let pawns = self.pawns & if color == self.turn { self.us } else { self.them };
        pawns.into_iter().fold(self.hash, |hash, pawn| hash ^ zobrist::piece(color, Role::Pawn, pawn))
    }

    /// The waiting side's men other than its king and pawns.
    pub(crate) fn their_pieces(&self) -> Bitboard {
        self.them & (self.knights | self.diagonal | self.straight)
    }

    pub(crate) fn in_check(&self) -> bool {
        self.checkers.any()
    }

    pub(crate) fn has_en_passant(&self) -> bool {
        self.en_passant.is_some()
    }

    /// Whether a move is no castling, promotion or en passant.
    #[inline(always)]
    pub(crate) fn is_plain(&self, m: Move) -> bool {
        m.becomes == m.role && !m.is_castling() && (m.role != Role::Pawn || Some(m.to) != self.en_passant)
    }

    pub(crate) fn has_bare_king(&self) -> bool {
        !self.us.more_than_one()
    }

    /// The squares of the waiting side's men.
    pub(crate) fn them(&self) -> Bitboard {
        self.them
    }

    pub(crate) fn us(&self) -> Bitboard {
        self.us
    }

    pub(crate) fn turn(&self) -> Color {
        self.turn
    }

    /// The rooks that may still castle.
    pub(crate) fn castling_rooks(&self) -> Bitboard {
        self.castling
    }

    pub(crate) fn our_king(&self) -> Square {
        self.our_king
    }

    pub(crate) fn occupied(&self) -> Bitboard {
        self.us | self.them
    }

    /// The role of the man on an occupied square.
    #[inline]
    pub(crate) fn role_at(&self, square: Square) -> Role {
        use Role::{Bishop, King, Knight, Pawn, Queen, Rook};
        let bit = |set: Bitboard| usize::from(set.contains(square));
        let low = bit(self.pawns | self.diagonal);
        let middle = bit(self.knights | self.straight);
        let slides = bit(self.diagonal | self.straight);
        [King, Pawn, Knight, King, King, Bishop, Rook, Queen][low | middle << 1 | slides << 2]
    }

    /// The pawns, knights and sliders of `color`, among `men`, that attack `square`.
    #[inline(always)]
    fn attackers(&self, square: Square, color: Color, men: Bitboard, occupied: Bitboard) -> Bitboard {
        men & (attacks::pawn_attacks(!color, square) & self.pawns
            | attacks::knight_attacks(square) & self.knights
            | attacks::bishop_attacks(square, occupied) & self.diagonal
            | attacks::rook_attacks(square, occupied) & self.straight)
    }

    /// Whether the waiting side attacks `square` when the board is filled as in `occupied`.
    #[inline(always)]
    fn they_attack(&self, square: Square, occupied: Bitboard) -> bool {
        let king = attacks::king_attacks(square) & self.their_king;
        (self.attackers(square, !self.turn, self.them, occupied) | king).any()
    }

    /// The sliders among `men` that would attack `square` on an empty board.
    #[inline(always)]
    fn snipers(&self, square: Square, men: Bitboard) -> Bitboard {
        men & (geometry::diagonals(square) & self.diagonal | geometry::straights(square) & self.straight)
    }

    /// The men of either side that stand alone between `square` and a slider among `men`.
    #[inline(always)]
    fn screens(&self, square: Square, men: Bitboard, occupied: Bitboard) -> Bitboard {
        let mut screens = Bitboard::EMPTY;
        for sniper in self.snipers(square, men) {
            let between = geometry::between(square, sniper) & occupied;
            if !between.more_than_one() {
                screens |= between;
            }
        }
        screens
    }

    /// The position after a move. If the move exposes its own king, `is_valid` says so.
    #[inline(always)]
    pub(crate) fn play(&self, m: Move) -> Board {
        let mut next = *self;
        next.hash ^= zobrist::en_passant(next.en_passant.take());
        if self.them.contains(m.to) {
            next.hash ^= zobrist::piece(!self.turn, self.role_at(m.to), m.to);
        }
        next.hash ^= zobrist::piece(self.turn, m.role, m.from);
        next.clear(Bitboard::from(m.from).with(m.to));
        next.put(m.becomes, m.to);

        let mut lost_rights = Bitboard::from(m.from).with(m.to);
        if m.role == Role::Pawn {
            if Some(m.to) == self.en_passant {
                next.remove(!self.turn, Role::Pawn, Square::from_coords(m.to.file(), m.from.rank()));
            } else if m.is_double_step() {
                let passed = m.midpoint();
                if (attacks::pawn_attacks(self.turn, passed) & self.pawns & self.them).any() {
                    next.en_passant = Some(passed);
                    next.hash ^= zobrist::en_passant(next.en_passant);
                }
            }
        } else if m.role == Role::King {
            next.our_king = m.to;
            lost_rights |= Bitboard::from(self.turn.backrank());
            if m.is_castling() {
                next.remove(self.turn, Role::Rook, m.castling_rook());
                next.put(Role::Rook, m.midpoint());
            }
        }
        if (self.castling & lost_rights).any() {
            next.castling &= !lost_rights;
            next.hash ^= zobrist::castling(self.castling & lost_rights);
        }
        next.hand_over()
    }

    /// As `play`, but without the work of hashing, so it is only for positions that go to no table.
    #[inline(always)]
    pub(crate) fn peek(&self, m: Move) -> Board {
        Board { hash: 0, ..self.play(m) }
    }

    /// The same position with the other side to move. We must not be in check.
    #[inline(always)]
    pub(crate) fn pass(&self) -> Board {
        Board { en_passant: None, hash: self.hash ^ zobrist::en_passant(self.en_passant), ..*self }
            .hand_over()
    }

    /// The position after a man other than the king has gone to any square, as if by several moves.
    #[inline(always)]
    fn leap(&self, m: Move) -> Board {
        let mut next = *self;
        next.remove(self.turn, m.role, m.from);
        next.remove(self.turn, m.role, m.to);
        next.put(m.role, m.to);
        next.hand_over()
    }

    /// Whether the waiting side is out of check.
    #[inline]
    fn is_valid(&self) -> bool {
        let king = attacks::king_attacks(self.their_king) & self.our_king;
        (self.attackers(self.their_king, self.turn, self.us, self.occupied()) | king).is_empty()
    }

    #[inline(always)]
    fn hand_over(self) -> Board {
        Board {
            us: self.them,
            them: self.us,
            our_king: self.their_king,
            their_king: self.our_king,
            checkers: self.attackers(self.their_king, self.turn, self.us, self.occupied()),
            hash: self.hash ^ zobrist::TURN,
            turn: !self.turn,
            ..self
        }
    }

    #[inline(always)]
    fn remove(&mut self, color: Color, role: Role, square: Square) {
        self.clear(square.into());
        self.hash ^= zobrist::piece(color, role, square);
    }

    #[inline(always)]
    fn clear(&mut self, squares: Bitboard) {
        let rest = !squares;
        self.us &= rest;
        self.them &= rest;
        self.pawns &= rest;
        self.knights &= rest;
        self.diagonal &= rest;
        self.straight &= rest;
    }

    /// Puts a man of ours on an empty square.
    #[inline(always)]
    fn put(&mut self, role: Role, square: Square) {
        // By role, the sets that it belongs in, so that no branch depends on the role.
        const ALL: u64 = u64::MAX;
        static SETS: [[u64; 4]; 6] =
            [[ALL, 0, 0, 0], [0, ALL, 0, 0], [0, 0, ALL, 0], [0, 0, 0, ALL], [0, 0, ALL, ALL], [0; 4]];
        let [pawn, knight, diagonal, straight] = SETS[role as usize - 1].map(|set| Bitboard(set) & square);
        self.us.add(square);
        self.pawns |= pawn;
        self.knights |= knight;
        self.diagonal |= diagonal;
        self.straight |= straight;
        self.hash ^= zobrist::piece(self.turn, role, square);
    }

    /// The same move as shakmaty describes it.
    pub(crate) fn export(&self, m: Move) -> shakmaty::Move {
        let Move { from, to, role, becomes } = m;
        if m.is_castling() {
            shakmaty::Move::Castle { king: from, rook: m.castling_rook() }
        } else if role == Role::Pawn && Some(to) == self.en_passant {
            shakmaty::Move::EnPassant { from, to }
        } else {
            let capture = self.them.contains(to).then(|| self.role_at(to));
            shakmaty::Move::Normal {
                role,
                from,
                capture,
                to,
                promotion: (becomes != role).then_some(becomes),
            }
        }
    }
}
