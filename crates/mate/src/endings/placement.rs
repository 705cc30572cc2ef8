//! Where every man but Black's king stands. One word then holds a fact for each of that king's 64 squares.

use arrayvec::ArrayVec;
use shakmaty::{Bitboard, Color, Piece, Role, Square, attacks};

use super::material::{MOST_MEN, Material, code};
use crate::board::geometry;

#[derive(Clone, Copy, Debug)]
pub(super) struct Man {
    pub piece: Piece,
    pub square: Square,
}

impl Man {
    #[inline]
    pub(super) fn reach(self, occupied: Bitboard) -> Bitboard {
        geometry::reach(self.piece.color, self.piece.role, self.square, occupied)
    }
}

#[derive(Clone, Debug)]
pub(super) struct Placement {
    /// White's.
    pub king: Square,
    /// In the order of their material.
    pub men: ArrayVec<Man, MOST_MEN>,
}

impl Placement {
    pub(super) fn new(king: Square, men: impl IntoIterator<Item = Man>) -> Self {
        let mut men: ArrayVec<_, MOST_MEN> = men.into_iter().collect();
        men.sort_unstable_by_key(|man| code(man.piece));
        Self { king, men }
    }

    pub(super) fn material(&self) -> Material {
        Material::new(self.men.iter().map(|man| man.piece))
    }

    #[inline]
    pub(super) fn occupied(&self) -> Bitboard {
        self.men.iter().fold(self.king.into(), |occupied, man| occupied.with(man.square))
    }

    #[inline]
    pub(super) fn men_of(&self, color: Color) -> Bitboard {
        self.men.iter().filter(|man| man.piece.color == color).map(|man| man.square).collect()
    }

    pub(super) fn without(&self, square: Square) -> Self {
        Self { king: self.king, men: self.men.iter().copied().filter(|man| man.square != square).collect() }
    }

    /// After the man on `from` has taken whatever stands on its new square.
    pub(super) fn after(&self, from: Square, moved: Man) -> Self {
        let others = self.without(from).without(moved.square);
        Self::new(self.king, others.men.into_iter().chain([moved]))
    }

    /// Where Black's king may stand while White is to move.
    pub(super) fn unattacked(&self) -> Bitboard {
        let occupied = self.occupied();
        let white = self.men.iter().filter(|man| man.piece.color == Color::White);
        !white.fold(occupied | attacks::king_attacks(self.king), |barred, man| barred | man.reach(occupied))
    }

    /// Where Black's king may stand while Black is to move. It may be what shields White's from a check.
    pub(super) fn unchecking(&self) -> Bitboard {
        let occupied = self.occupied();
        let checks = |man: &&Man| man.piece.color == Color::Black && man.reach(occupied).contains(self.king);
        let free = !(occupied | attacks::king_attacks(self.king));
        self.men.iter().filter(checks).fold(free, |free, man| free & geometry::between(man.square, self.king))
    }
}

/// Numbers the placements of one material. Of those that mirror each other, it takes the ones whose king is on the
/// queen's side. Without pawns, the king is also on or below the long diagonal, in White's half.
pub(super) struct Layout {
    material: Material,
    kings: ArrayVec<Square, 32>,
    /// The placements for each of them.
    king_stride: usize,
    /// By the king's square: how to mirror the board, and the king's place in `kings` then.
    views: [(Mirror, u8); 64],
}

impl Layout {
    pub(super) fn new(material: Material) -> Self {
        let has_pawns = material.has_pawns();
        let mirrors = Square::ALL.map(|king| Mirror::for_king(king, has_pawns));
        let kings: ArrayVec<_, _> =
            Square::ALL.into_iter().filter(|&king| mirrors[king as usize].square(king) == king).collect();
        let views = Square::ALL.map(|king| {
            let mirror = mirrors[king as usize];
            (mirror, kings.partition_point(|&other| other < mirror.square(king)) as u8)
        });
        Self { king_stride: Self::count_for(&material) / kings.len(), material, kings, views }
    }

    pub(super) fn count_for(material: &Material) -> usize {
        let kings = if material.has_pawns() { 32 } else { 10 };
        material.pieces().iter().fold(kings, |count, piece| count * squares_of(piece.role).len())
    }

    pub(super) fn material(&self) -> &Material {
        &self.material
    }

    pub(super) fn count(&self) -> usize {
        self.kings.len() * self.king_stride
    }

    /// The number of the placement's mirror image.
    #[inline]
    pub(super) fn index(&self, king: Square, men: &[Man]) -> (usize, Mirror) {
        let (mirror, place) = self.views[king as usize];
        let index = men.iter().fold(usize::from(place), |index, man| {
            let squares = squares_of(man.piece.role);
            index * squares.len() + mirror.square(man.square) as usize - squares.start
        });
        (index, mirror)
    }

    /// As `index`, after a step of the king from the placement with this number. Most steps need no mirror.
    #[inline]
    pub(super) fn index_after_step(
        &self,
        index: usize,
        placement: &Placement,
        king: Square,
    ) -> (usize, Mirror) {
        let (mirror, place) = self.views[king as usize];
        if mirror != Mirror::NONE {
            return self.index(king, &placement.men);
        }
        let (_, before) = self.views[placement.king as usize];
        (index + usize::from(place) * self.king_stride - usize::from(before) * self.king_stride, mirror)
    }

    /// How far the number moves when this man goes on by one square.
    #[inline]
    pub(super) fn stride(&self, man: usize) -> usize {
        self.material.pieces().get(man + 1).map_or(1, |last| squares_of(last.role).len())
    }

    /// `None` if two men share a square.
    #[inline(always)]
    pub(super) fn placement(&self, mut index: usize) -> Option<Placement> {
        let mut next_man = |piece: Piece| {
            // Dividing by a constant is far quicker.
            let square;
            (index, square) = if piece.role == Role::Pawn {
                (index / 48, 8 + index % 48)
            } else {
                (index / 64, index % 64)
            };
            Man { piece, square: Square::ALL[square] }
        };
        let mut men = ArrayVec::new();
        if let [first, rest @ ..] = self.material.pieces() {
            let last = rest.first().map(|&piece| next_man(piece));
            men.push(next_man(*first));
            men.extend(last);
        }
        let placement = Placement { king: self.kings[index], men };
        (placement.occupied().count() == placement.men.len() + 1).then_some(placement)
    }
}

#[inline]
fn squares_of(role: Role) -> std::ops::Range<usize> {
    if role == Role::Pawn { 8..56 } else { 0..64 }
}

/// One of the board's eight symmetries. The diagonal is flipped last.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Mirror {
    files: bool,
    ranks: bool,
    diagonal: bool,
}

impl Mirror {
    const NONE: Self = Self { files: false, ranks: false, diagonal: false };

    fn for_king(king: Square, has_pawns: bool) -> Self {
        let (files, ranks) = (king.file() as u8 > 3, !has_pawns && king.rank() as u8 > 3);
        let cornered = Self { files, ranks, diagonal: false }.square(king);
        Self { files, ranks, diagonal: !has_pawns && cornered.rank() as u8 > cornered.file() as u8 }
    }

    #[inline]
    pub(super) fn square(self, square: Square) -> Square {
        let square =
            Square::ALL[square as usize ^ (7 * usize::from(self.files) + 56 * usize::from(self.ranks))];
        if self.diagonal { square.flip_diagonal() } else { square }
    }

    /// From the mirror image back to the board.
    #[inline]
    pub(super) fn undo(self, squares: Bitboard) -> Bitboard {
        let squares = if self.diagonal { squares.flip_diagonal() } else { squares };
        let squares = if self.ranks { squares.flip_vertical() } else { squares };
        if self.files { squares.flip_horizontal() } else { squares }
    }
}
