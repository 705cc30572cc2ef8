//! Bounds on the moves that a sketch takes beyond those that bring its placed men to their squares.

use arrayvec::ArrayVec;
use shakmaty::{Bitboard, Color, Role};

use super::distance::{Distances, Duty, MOST_CAPTURES};
use super::sketch::Sketch;
use super::{Painter, Placement};

impl Painter<'_> {
    /// False only if the king's own men cannot fill the `bare` flights, which no man guards even through loose ones.
    ///
    /// One move may guard many flights, so they are counted only once the finisher has none to spare. Each block
    /// is then another man's move, unless a castling brings the rook along.
    #[inline(always)]
    pub(super) fn may_block(&self, sketch: &Sketch, bare: Bitboard) -> bool {
        sketch.spare[self.finisher] > 0
            || self.cast.castling_rooks.any()
            || bare.count() <= usize::from(sketch.spare[!self.finisher])
    }

    /// Whether there are moves enough for none of the king's men among `homes` to stay at home.
    /// Each must move or be captured, and no move does either for two, but for a castling rook.
    #[inline(always)]
    pub(super) fn may_dispose_of(&self, sketch: &Sketch, homes: Bitboard) -> bool {
        let men = homes & self.cast.homes[!self.finisher] & !self.cast.castling_rooks | sketch.fallen;
        men.count() <= usize::from(self.cast.moves[self.finisher]) + usize::from(sketch.spare[!self.finisher])
    }

    /// The bounds are not added up, since one move may serve two of them.
    #[inline(always)]
    pub(super) fn is_affordable(&self, sketch: &Sketch) -> bool {
        Color::ALL.into_iter().all(|color| {
            let fits = |men: Bitboard| men.count() <= usize::from(sketch.spare[color]);
            (fits(sketch.away & self.cast.homes[color]) || fits(self.leavers(sketch, color)))
                && (sketch.sacrifices[color] == 0 || self.can_sacrifice(sketch, color))
        })
    }

    /// The men that are away and must spend a move on it, since nothing could come and take them at home.
    pub(super) fn leavers(&self, sketch: &Sketch, color: Color) -> Bitboard {
        let spare = sketch.spare[!color];
        let mut leavers = sketch.away & self.cast.homes[color] & !self.cast.castling_rooks;
        let king = leavers & self.cast.kings[color];
        for man in self.cast.men_of(!color, sketch.free() | sketch.fallen) {
            leavers &= !man.captures_within.at(spare);
        }
        for &Placement { man, way, square } in self.placed.iter().filter(|placed| placed.man.color != color) {
            let moves = way.moves(square) + spare;
            for home in leavers & man.captures_within.at(moves) {
                let comes_by_as = |role| {
                    let there = man.distances[Duty::stand(role, home)];
                    let onward =
                        || Distances::of(!color, role, home, MOST_CAPTURES)[Duty::stand(way.role, square)];
                    there <= moves && onward() <= moves - there
                };
                if comes_by_as(man.role) || comes_by_as(way.role) {
                    leavers.discard(home);
                }
            }
        }
        leavers | king
    }

    /// Whether enough men of a side can reach the squares where the other side's pawns are to take them.
    fn can_sacrifice(&self, sketch: &Sketch, color: Color) -> bool {
        let men = self.cast.men_of(color, sketch.free() | sketch.fallen).filter(|man| man.role != Role::King);
        let nearest = men.filter_map(|man| man.stands_within.nearest(sketch.sacrifice_squares[color]));
        let mut moves: ArrayVec<u8, 16> = nearest.collect();
        moves.sort_unstable();
        let fewest = moves.get(..usize::from(sketch.sacrifices[color]));
        fewest.is_some_and(|moves| moves.iter().sum::<u8>() <= sketch.spare[color])
    }
}
