//! A final position in the making. The men about which nothing is decided stand at home.

use shakmaty::{Bitboard, ByColor, Color, Role, Square, attacks};

use super::cast::{Cast, Man, Way};
use crate::board::geometry;

#[derive(Clone, Copy)]
pub(super) struct Sketch {
    pub(super) sides: ByColor<Bitboard>,
    pub(super) pawns: Bitboard,
    pub(super) knights: Bitboard,
    /// Bishops and queens.
    pub(super) diagonal: Bitboard,
    /// Rooks and queens.
    pub(super) straight: Bitboard,
    /// The squares that must be empty.
    pub(super) clear: Bitboard,
    /// The homes of the men that may yet stay or go.
    pub(super) loose: Bitboard,
    /// The homes of the men that must go, and have no place yet. They are off the board.
    pub(super) away: Bitboard,
    /// The homes of the men that must be captured.
    pub(super) fallen: Bitboard,
    /// The moves that the placed men have not used.
    pub(super) spare: ByColor<u8>,
    /// How many of a side's men the other side's pawns must take to change files.
    pub(super) sacrifices: ByColor<u8>,
    /// Where they may take them.
    pub(super) sacrifice_squares: ByColor<Bitboard>,
}

impl Sketch {
    pub(super) fn new(cast: &Cast) -> Self {
        let none = Bitboard::EMPTY;
        let mut sketch = Self {
            sides: ByColor::default(),
            pawns: none,
            knights: none,
            diagonal: none,
            straight: none,
            clear: none,
            loose: cast.homes.white | cast.homes.black,
            away: none,
            fallen: none,
            spare: cast.moves,
            sacrifices: ByColor::default(),
            sacrifice_squares: ByColor::default(),
        };
        cast.men.iter().for_each(|man| sketch.put(man.color, man.role, man.home));
        sketch
    }

    #[inline(always)]
    pub(super) fn occupied(&self) -> Bitboard {
        self.sides.white | self.sides.black
    }

    /// The squares of the men whose place is decided.
    #[inline(always)]
    pub(super) fn placed(&self) -> Bitboard {
        self.occupied() & !self.loose
    }

    /// The homes of the men that may still be placed.
    #[inline(always)]
    pub(super) fn free(&self) -> Bitboard {
        self.loose | self.away
    }

    /// The squares on which a man may still be placed.
    #[inline(always)]
    pub(super) fn open(&self) -> Bitboard {
        !(self.placed() | self.clear)
    }

    #[inline(always)]
    pub(super) fn king(&self, color: Color) -> Option<Square> {
        (self.sides[color] & !(self.pawns | self.knights | self.diagonal | self.straight)).first()
    }

    #[inline(always)]
    pub(super) fn role_at(&self, square: Square) -> Role {
        match [self.diagonal, self.straight].map(|men| men.contains(square)) {
            [true, true] => Role::Queen,
            [true, false] => Role::Bishop,
            [false, true] => Role::Rook,
            _ if self.pawns.contains(square) => Role::Pawn,
            _ if self.knights.contains(square) => Role::Knight,
            _ => Role::King,
        }
    }

    /// The men of a side, but for its king, that attack a square.
    #[inline(always)]
    pub(super) fn attackers(&self, square: Square, color: Color, occupied: Bitboard) -> Bitboard {
        self.sides[color]
            & (attacks::pawn_attacks(!color, square) & self.pawns
                | attacks::knight_attacks(square) & self.knights
                | attacks::bishop_attacks(square, occupied) & self.diagonal
                | attacks::rook_attacks(square, occupied) & self.straight)
    }

    /// What a side attacks: with each of two sets of squares occupied.
    #[inline(always)]
    pub(super) fn guarded(&self, color: Color, occupied: [Bitboard; 2]) -> [Bitboard; 2] {
        let men = self.sides[color];
        let mut near = geometry::pawn_attacks(color, men & self.pawns);
        near |= self.king(color).map_or(Bitboard::EMPTY, attacks::king_attacks);
        (men & self.knights).for_each(|from| near |= attacks::knight_attacks(from));
        let mut guarded = [near; 2];
        for from in men & self.diagonal {
            guarded = [0, 1].map(|at| guarded[at] | attacks::bishop_attacks(from, occupied[at]));
        }
        for from in men & self.straight {
            guarded = [0, 1].map(|at| guarded[at] | attacks::rook_attacks(from, occupied[at]));
        }
        guarded
    }

    /// Sends a man along a way. A loose man that stands there must go.
    #[inline(always)]
    pub(super) fn place(&mut self, man: &Man, way: &Way, to: Square) {
        self.send_away(Bitboard::from(man.home).with(to));
        self.away.discard(man.home);
        self.put(man.color, way.role, to);
        self.spare[man.color] -= way.moves(to);
        if way.captures > 0 {
            self.sacrifices[!man.color] += way.captures;
            self.sacrifice_squares[!man.color] |= man.side_files;
        }
    }

    /// Keeps these squares empty. No placed man may be on them.
    #[inline(always)]
    pub(super) fn keep_clear(&mut self, squares: Bitboard) {
        self.send_away(squares);
        self.clear |= squares;
    }

    /// Has a free man captured.
    #[inline(always)]
    pub(super) fn fell(&mut self, home: Square) {
        self.send_away(home.into());
        self.away.discard(home);
        self.fallen.add(home);
    }

    /// Lifts the loose men among `squares`.
    #[inline(always)]
    pub(super) fn send_away(&mut self, squares: Bitboard) {
        let lifted = squares & self.loose;
        self.away |= lifted;
        let Self { sides: ByColor { black, white }, pawns, knights, diagonal, straight, loose, .. } = self;
        for men in [black, white, pawns, knights, diagonal, straight, loose] {
            *men &= !lifted;
        }
    }

    #[inline(always)]
    fn put(&mut self, color: Color, role: Role, square: Square) {
        let bit = |is_one: bool| Bitboard(u64::from(is_one) << square as u32);
        self.sides[color].add(square);
        self.pawns |= bit(role == Role::Pawn);
        self.knights |= bit(role == Role::Knight);
        self.diagonal |= bit(matches!(role, Role::Bishop | Role::Queen));
        self.straight |= bit(matches!(role, Role::Rook | Role::Queen));
    }
}
