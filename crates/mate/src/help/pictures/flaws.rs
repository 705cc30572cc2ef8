//! Finds what keeps a sketch from being a mate or a stalemate.

use plymill_chess::Aim;
use shakmaty::{Bitboard, Rank, Role, Square, attacks};

use super::sketch::Sketch;
use super::{Drawn, Painter};
use crate::board::geometry;

impl Painter<'_> {
    /// Finds one flaw, and tries every remedy for it.
    pub(super) fn mend(&mut self, sketch: &Sketch) -> Drawn {
        self.spend(1)?;
        let (finisher, king) = (self.finisher, self.king);
        let occupied = sketch.occupied();
        let [guarded, guarded_if_cleared] =
            sketch.guarded(finisher, [occupied, sketch.placed()].map(|men| men.without(king)));
        let flights = attacks::king_attacks(king) & !sketch.sides[!finisher] & !guarded;
        let bare = flights & !guarded_if_cleared;
        let is_stalemate = self.cast.aim == Aim::Stalemate;
        if !self.may_block(sketch, bare)
            || is_stalemate && !self.may_dispose_of(sketch, sketch.away)
            || !self.is_affordable(sketch)
        {
            return Ok(());
        }
        if is_stalemate && guarded.contains(king) {
            let checkers = sketch.attackers(king, finisher, occupied);
            let checker = (checkers & !sketch.loose).first().or(checkers.first());
            return self.end_check(sketch, checker.expect("the kings are apart"), king);
        }
        // The flaw with the fewest remedies makes the smallest tree.
        let way_out = (is_stalemate || flights.is_empty()).then(|| self.way_out(sketch)).flatten();
        if let Some((from, to)) = way_out
            && (flights.is_empty()
                || !sketch.loose.contains(from)
                || !self.may_dispose_of(sketch, sketch.free()))
        {
            return self.stop(sketch, from, to);
        }
        if let Some(any) = flights.first() {
            let flight = (bare & !self.fillable(sketch, !finisher)).first().or(bare.first()).unwrap_or(any);
            self.guard(sketch, flight)?;
            return self.fill(sketch, !finisher, flight.into());
        }
        if is_stalemate && let Some(home) = (sketch.away & self.cast.homes[!finisher]).first() {
            return self.immobilise(sketch, home);
        }
        if let Some(own) = sketch.king(finisher)
            && let Some(checker) = sketch.attackers(own, !finisher, occupied).first()
        {
            return self.end_check(sketch, checker, own);
        }
        if let Some(home) = self.loose_guard(sketch) {
            return self.go_or_stay(sketch, home);
        }
        self.finish(sketch)
    }

    /// A guard of a flight that only loose men guard. That is no flaw, but without a duty it could be lost unnoticed.
    fn loose_guard(&self, sketch: &Sketch) -> Option<Square> {
        let occupied = sketch.occupied().without(self.king);
        let own_king = Bitboard::from_iter(sketch.king(self.finisher));
        (attacks::king_attacks(self.king) & !sketch.sides[!self.finisher]).into_iter().find_map(|flight| {
            let guards =
                sketch.attackers(flight, self.finisher, occupied) | attacks::king_attacks(flight) & own_king;
            guards.first().filter(|_| guards.is_subset(sketch.loose))
        })
    }

    /// A legal move, not by the king, of the side that is to have none. En passant is overlooked.
    fn way_out(&self, sketch: &Sketch) -> Option<(Square, Square)> {
        let (finisher, king) = (self.finisher, self.king);
        let occupied = sketch.occupied();
        let checkers = sketch.attackers(king, finisher, occupied);
        let landing = match checkers.single_square() {
            Some(checker) => geometry::between(king, checker).with(checker),
            None if checkers.any() => return None,
            None => !sketch.sides[!finisher],
        };
        let men = sketch.sides[!finisher].without(king);
        let mut found = None;
        // The hardest to stop is a placed man's move that crosses no square.
        for from in (men & !sketch.loose).into_iter().chain(men & sketch.loose) {
            let targets = match sketch.role_at(from) {
                Role::Pawn => {
                    let step = geometry::ahead(!finisher, from.into()) & !occupied;
                    let double = geometry::ahead(!finisher, step & (!finisher).relative_rank(Rank::Third));
                    step | double & !occupied
                        | attacks::pawn_attacks(!finisher, from) & sketch.sides[finisher]
                }
                role => geometry::reach(!finisher, role, from, occupied),
            };
            for to in targets & landing {
                if sketch.attackers(king, finisher, occupied.without(from).with(to)).without(to).is_empty() {
                    if geometry::between(from, to).is_empty() {
                        return Some((from, to));
                    }
                    found = found.or(Some((from, to)));
                }
            }
        }
        found
    }
}
