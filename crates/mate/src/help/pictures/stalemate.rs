//! Tries every way in which one man of the stalemated side could end without a move.

use shakmaty::{Bitboard, File, Role, Square, attacks};

use super::sketch::Sketch;
use super::{Drawn, Painter, Placement};
use crate::board::geometry;

impl Painter<'_> {
    /// A free man is captured, or ends where it might be stopped. Only a pin or its own men can stop an officer.
    pub(super) fn immobilise(&mut self, sketch: &Sketch, home: Square) -> Drawn {
        let color = !self.finisher;
        // Each capture is a move.
        if sketch.fallen.count() < usize::from(self.cast.moves[self.finisher]) {
            let mut without = *sketch;
            without.fell(home);
            self.mend(&without)?;
        }
        let man = self.cast.man(home);
        let [on_diagonal, on_straight] = self.pinnable(sketch);
        let own = sketch.sides[color] & !(sketch.loose & home);
        let walls = own | self.fillable(sketch, color);
        let others = (sketch.free() & self.cast.homes[color]).count() - 1;
        let free_rides = usize::from(self.cast.castling_rooks.any());
        for way in &man.ways {
            // A slider can still move along a line of its own kind.
            let stoppable = match way.role {
                Role::Pawn => Bitboard::FULL,
                Role::Knight => on_diagonal | on_straight,
                Role::Bishop => on_straight,
                Role::Rook => on_diagonal,
                Role::Queen | Role::King => Bitboard::EMPTY,
            };
            for square in self.squares_for(sketch, man, way) & (stoppable | walled_in(way.role, walls)) {
                let gaps = geometry::reach(color, way.role, square, Bitboard::FULL) & !own;
                let moves = usize::from(sketch.spare[color] - way.moves(square)) + free_rides;
                if stoppable.contains(square) || gaps.count() <= others.min(moves) {
                    self.place(sketch, Placement { man, way, square }, Bitboard::EMPTY)?;
                }
            }
        }
        Ok(())
    }

    /// The squares on which a man could be pinned: on a diagonal, and on a rank or a file.
    fn pinnable(&self, sketch: &Sketch) -> [Bitboard; 2] {
        let placed = sketch.placed();
        let pins = |sliders: Bitboard, role: Role, lines: Bitboard| {
            let mut pinners = sliders & sketch.sides[self.finisher] & placed;
            for man in self.cast.men_of(self.finisher, sketch.free()) {
                for way in man.ways.iter().filter(|way| way.role == role || way.role == Role::Queen) {
                    pinners |= self.squares_for(sketch, man, way);
                }
            }
            let behind = (pinners & lines).into_iter().map(|pinner| geometry::between(self.king, pinner));
            behind.fold(Bitboard::EMPTY, |pins, line| pins | line)
        };
        [
            pins(sketch.diagonal, Role::Bishop, attacks::bishop_attacks(self.king, placed)),
            pins(sketch.straight, Role::Rook, attacks::rook_attacks(self.king, placed)),
        ]
    }
}

/// The squares on which an officer has only `walls` one step away.
fn walled_in(role: Role, walls: Bitboard) -> Bitboard {
    let west = |squares: Bitboard| Bitboard((squares & !Bitboard::from(File::A)).0 >> 1);
    let east = |squares: Bitboard| Bitboard((squares & !Bitboard::from(File::H)).0 << 1);
    let up_and_down =
        |squares: Bitboard, ranks: u32| Bitboard(squares.0 << (8 * ranks) | squares.0 >> (8 * ranks));
    let gaps = !walls;
    let beside = west(gaps) | east(gaps);
    let (diagonal, straight) = (up_and_down(beside, 1), beside | up_and_down(gaps, 1));
    !match role {
        Role::Knight => up_and_down(beside, 2) | up_and_down(west(west(gaps)) | east(east(gaps)), 1),
        Role::Bishop => diagonal,
        Role::Rook => straight,
        _ => diagonal | straight,
    }
}
