//! What follows from this: before the mating move, the king is not in check.

use shakmaty::{Bitboard, Rank, Role, Square, attacks};

use super::cast::Man;
use super::distance::Duty;
use super::sketch::Sketch;
use super::{Drawn, Painter, Picture, Placement};
use crate::board::geometry;

impl Painter<'_> {
    /// Keeps a mate once for each way in which its check could be given. Either the checking man arrives last, or
    /// another leaves its line last, or a pawn on that line is taken en passant.
    pub(super) fn keep_with_last_moves(&mut self, sketch: &Sketch, picture: Picture) -> Drawn {
        let Placement { man: checker, way, square } = self.placed[1];
        let line = geometry::between(square, self.king);
        if self.may_open_en_passant(sketch, line) {
            return self.keep(picture);
        }
        let spare = sketch.spare[self.finisher];
        let cast = self.cast;
        let with = |man: &Man, duty, fires| {
            let mut duties = picture.duties;
            duties[cast.place(man.home)] = duty;
            Picture { duties, fires }
        };
        let arrival = Duty::arrive(way.role, square);
        if checker.distances[arrival] <= way.moves(square) + spare {
            self.keep(with(checker, arrival, false))?;
        }

        // A man that moves as the line runs would check from there itself.
        let slider = if geometry::diagonals(square).contains(self.king) { Role::Bishop } else { Role::Rook };
        let may_screen = |man: &Man| man.role != slider && man.role != Role::Queen;
        let fire = |painter: &mut Self, man: &Man, role, squares: Bitboard, moves: u8| {
            let duties = (squares & line).into_iter().map(|square| Duty::stand(role, square));
            let mut near = duties.filter(|&duty| may_screen(man) && man.distances[duty] < moves);
            near.try_for_each(|duty| painter.keep(with(man, duty, true)))
        };
        for place in 2..self.placed.len() {
            let Placement { man, way, square } = self.placed[place];
            for role in [man.role, way.role].into_iter().filter(|_| man.color == cast.finisher) {
                fire(self, man, role, self.origins(sketch, role, square), way.moves(square) + spare)?;
            }
        }
        for man in cast.men_of(self.finisher, sketch.free()) {
            for way in &man.ways {
                fire(self, man, way.role, way.within.at(spare), spare)?;
            }
        }
        Ok(())
    }

    /// Whether one move could give the sketch's check together with one by such a man.
    pub(super) fn may_check_too(&self, sketch: &Sketch, role: Role, square: Square) -> bool {
        let first = self.placed[1];
        let came_from = |role, square: Square| {
            let may_be_new = square.rank() == (!self.finisher).backrank();
            let as_pawn = if may_be_new { self.origins(sketch, Role::Pawn, square) } else { Bitboard::EMPTY };
            self.origins(sketch, role, square) | as_pawn
        };
        let lines = [first.square, square].map(|checker| geometry::between(checker, self.king));
        // Taking en passant empties two squares of the fifth rank.
        lines.iter().all(|&line| (line & self.finisher.relative_rank(Rank::Fifth)).any())
            || (came_from(first.way.role, first.square) & lines[1] | came_from(role, square) & lines[0]).any()
    }

    /// The squares from which a man of the finisher's could have come in one move. Castling opens no line.
    fn origins(&self, sketch: &Sketch, role: Role, square: Square) -> Bitboard {
        if role != Role::Pawn {
            return geometry::reach(self.finisher, role, square, sketch.placed());
        }
        let behind = geometry::ahead(!self.finisher, square.into());
        behind | geometry::ahead(!self.finisher, behind) | attacks::pawn_attacks(!self.finisher, square)
    }

    /// Whether a pawn could make its double step onto the line, and be taken there.
    fn may_open_en_passant(&self, sketch: &Sketch, line: Bitboard) -> bool {
        let (cast, finisher) = (self.cast, self.finisher);
        let passed = geometry::ahead(finisher, line & finisher.relative_rank(Rank::Fifth));
        let is_pawn = |man: &&Man| man.role == Role::Pawn;
        let mut victims = cast.men_of(!finisher, geometry::ahead(finisher, passed) & sketch.free());
        let mut captors = cast.men_of(finisher, Bitboard::FULL).filter(is_pawn);
        victims.any(|man| is_pawn(&man))
            && captors.any(|man| (man.captures_within.at(cast.moves[finisher]) & passed).any())
    }
}
