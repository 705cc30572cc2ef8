//! The men of an ending besides the kings. In a table, White attacks.

use arrayvec::ArrayVec;
use shakmaty::{Color, Piece, Role};

pub(super) const MOST_MEN: usize = 2;
pub(super) const PROMOTIONS: [Role; 4] = [Role::Queen, Role::Rook, Role::Bishop, Role::Knight];

/// No man, or one of five roles in either colour.
const CODES: usize = 11;

/// White's men come first.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Material(ArrayVec<Piece, MOST_MEN>);

/// Orders the men.
pub(super) fn code(piece: Piece) -> usize {
    piece.role as usize + piece.color.fold_wb(0, 5)
}

impl Material {
    pub(super) const COUNT: usize = CODES * CODES;

    pub(super) fn new(pieces: impl IntoIterator<Item = Piece>) -> Self {
        let mut pieces: ArrayVec<_, MOST_MEN> = pieces.into_iter().collect();
        pieces.sort_unstable_by_key(|&piece| code(piece));
        Self(pieces)
    }

    pub(super) fn pieces(&self) -> &[Piece] {
        &self.0
    }

    /// Below [`COUNT`](Self::COUNT).
    pub(super) fn number(&self) -> usize {
        self.0.iter().fold(0, |number, &piece| number * CODES + code(piece))
    }

    /// A king alone gives no check, so such an ending needs no table.
    pub(super) fn can_mate(&self) -> bool {
        self.0.iter().any(|piece| piece.color == Color::White)
    }

    pub(super) fn has_pawns(&self) -> bool {
        self.0.iter().any(|piece| piece.role == Role::Pawn)
    }

    /// Itself and every ending that it can turn into, each after those that it can turn into.
    pub(super) fn with_lesser(&self) -> Vec<Self> {
        let mut all = Vec::new();
        self.add_with_lesser(&mut all);
        all
    }

    fn add_with_lesser(&self, all: &mut Vec<Self>) {
        if !self.can_mate() || all.contains(self) {
            return;
        }
        for (index, piece) in self.0.iter().enumerate() {
            let mut others = self.0.clone();
            others.remove(index);
            Self(others.clone()).add_with_lesser(all);
            for role in PROMOTIONS.into_iter().filter(|_| piece.role == Role::Pawn) {
                Self::new(others.iter().copied().chain([role.of(piece.color)])).add_with_lesser(all);
            }
        }
        all.push(self.clone());
    }
}
