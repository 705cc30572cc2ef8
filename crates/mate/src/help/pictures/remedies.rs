//! Tries every way in which a flaw of a sketch could be absent from the final position.

use plymill_chess::Aim;
use shakmaty::{Bitboard, Color, Role, Square};

use super::sketch::Sketch;
use super::{Drawn, Painter, Placement};
use crate::board::geometry;

impl<'a> Painter<'a> {
    /// One of the finisher's men attacks a square, which may be the king's own.
    pub(super) fn guard(&mut self, sketch: &Sketch, target: Square) -> Drawn {
        let solid = sketch.placed().without(self.king);
        self.attack(sketch, target, solid, self.king.into(), |_, _, _| true)
    }

    /// A move is not legal: its man is elsewhere, it has nothing to take, its path is closed, or it leaves a check.
    pub(super) fn stop(&mut self, sketch: &Sketch, from: Square, to: Square) -> Drawn {
        let (finisher, king, aim) = (self.finisher, self.king, self.cast.aim);
        if sketch.loose.contains(from) {
            return match aim {
                Aim::Mate => self.go_or_stay(sketch, from),
                Aim::Stalemate => self.immobilise(sketch, from),
            };
        }
        let is_pawn = sketch.pawns.contains(from);
        let is_push = is_pawn && from.file() == to.file();
        if is_pawn && !is_push && sketch.loose.contains(to) {
            return self.go_or_stay(sketch, to);
        }
        let path = geometry::between(from, to);
        self.fill(sketch, !finisher, path.with(to))?;
        self.fill(sketch, finisher, if is_push { path.with(to) } else { path })?;

        let solid = sketch.placed().without(from).with(to);
        self.attack(sketch, king, solid, from.into(), |painter, role, square| {
            let pins = geometry::between(square, king).contains(from);
            square != to && (pins || aim == Aim::Mate && painter.may_check_too(sketch, role, square))
        })
    }

    /// A check is not there: one of the two men is elsewhere, or a third stands between them.
    pub(super) fn end_check(&mut self, sketch: &Sketch, checker: Square, king: Square) -> Drawn {
        if let Some(loose) = (sketch.loose & Bitboard::from(checker).with(king)).first() {
            return self.go_or_stay(sketch, loose);
        }
        Color::ALL
            .into_iter()
            .try_for_each(|color| self.fill(sketch, color, geometry::between(checker, king)))
    }

    /// A loose man is elsewhere, or is placed at home.
    pub(super) fn go_or_stay(&mut self, sketch: &Sketch, home: Square) -> Drawn {
        let mut gone = *sketch;
        gone.send_away(home.into());
        self.mend(&gone)?;
        let man = self.cast.man(home);
        self.place(sketch, Placement { man, way: &man.ways[0], square: home }, Bitboard::EMPTY)
    }

    /// A free man of a side stands on one of `squares`.
    pub(super) fn fill(&mut self, sketch: &Sketch, color: Color, squares: Bitboard) -> Drawn {
        if (squares & sketch.open()).is_empty() {
            return Ok(());
        }
        for man in self.cast.men_of(color, sketch.free()) {
            for way in &man.ways {
                for square in self.squares_for(sketch, man, way) & squares {
                    self.place(sketch, Placement { man, way, square }, Bitboard::EMPTY)?;
                }
            }
        }
        Ok(())
    }

    /// A man of the finisher's that `suits` attacks `target`, past every loose man and the man on `through`.
    /// Only `solid` can close its line.
    #[inline(always)]
    fn attack(
        &mut self,
        sketch: &Sketch,
        target: Square,
        solid: Bitboard,
        through: Bitboard,
        suits: impl Fn(&Self, Role, Square) -> bool,
    ) -> Drawn {
        let line_from = |square| geometry::between(square, target) & !through;
        for square in sketch.attackers(target, self.finisher, solid) & !sketch.loose {
            if suits(self, sketch.role_at(square), square) {
                let mut cleared = *sketch;
                cleared.keep_clear(line_from(square));
                self.mend(&cleared)?;
            }
        }
        let origins = geometry::origins(self.finisher, target, solid);
        for man in self.cast.men_of(self.finisher, sketch.free()) {
            for way in &man.ways {
                for square in self.squares_for(sketch, man, way) & origins[way.role] {
                    if suits(self, way.role, square) {
                        self.place(sketch, Placement { man, way, square }, line_from(square))?;
                    }
                }
            }
        }
        Ok(())
    }

    #[inline(always)]
    pub(super) fn place(&mut self, sketch: &Sketch, placement: Placement<'a>, line: Bitboard) -> Drawn {
        let mut next = *sketch;
        next.place(placement.man, placement.way, placement.square);
        next.keep_clear(line);
        self.placed.push(placement);
        self.mend(&next)?;
        self.placed.pop();
        Ok(())
    }
}
